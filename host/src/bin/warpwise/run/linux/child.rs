//! Waiting for a child, and outliving the signal that interrupts it.

use std::io;
use std::process::{Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::signals::is_ignored;

pub struct Supervisor(SignalsInfo<WithRawSiginfo>);

impl Supervisor {
    pub fn new() -> io::Result<Self> {
        let heeded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&it| !is_ignored(it));
        SignalsInfo::new(heeded.chain([SIGCHLD])).map(Self)
    }

    /// The first interruption is passed on, and a second one kills.
    pub fn run(&mut self, command: &mut Command) -> io::Result<ExitStatus> {
        let (mut child, mut is_interrupted) = (command.spawn()?, false);
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            for info in self.0.wait().filter(|info| info.si_signo != SIGCHLD) {
                let signal = match std::mem::replace(&mut is_interrupted, true) {
                    true => Some(Signal::KILL),
                    // A terminal has sent it to the child too.
                    false if info.si_code == libc::SI_KERNEL => None,
                    false => Signal::from_named_raw(info.si_signo),
                };
                signal.map_or(Ok(()), |signal| kill_process(Pid::from_child(&child), signal))?;
            }
        }
    }
}
