//! What shows on standard error while the program runs.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use warpwise::emulator::printable;
use warpwise_cuda::{Actor, Event};

use crate::message::tell;
use crate::progress::{self, SHORT_WORK};

/// The program prints between launches, so short ones get no bar but a line this often.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

struct State {
    start: Instant,
    last_shown: Instant,
    bar: Option<ProgressBar>,
    is_terminal: bool,
    is_closed: bool,
}

#[derive(Clone)]
pub struct Display(Arc<Mutex<State>>);

impl Default for Display {
    fn default() -> Self {
        let (start, is_terminal) = (Instant::now(), io::stderr().is_terminal());
        let state = State { start, last_shown: start, bar: None, is_terminal, is_closed: false };
        Self(Arc::new(Mutex::new(state)))
    }
}

impl Display {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn show(&self, event: Event<'_>) {
        let mut state = self.lock();
        match event {
            Event::Progress { launch, done, blocks } => return state.advance(launch, done, blocks),
            _ => state.bar = None,
        }
        match event {
            _ if state.is_closed => {}
            Event::Found(finding) => {
                _ = io::stderr().write_all(format!("{finding}\n\n").as_bytes())
            }
            Event::Remark(remark) => tell(printable(remark)),
            Event::Started(launch)
                if state.is_terminal && state.last_shown.elapsed() >= LINE_INTERVAL =>
            {
                state.last_shown = Instant::now();
                tell(printable(&format!(
                    "at {launch}, after {} s",
                    state.start.elapsed().as_secs()
                )));
            }
            Event::Started(_) | Event::Progress { .. } | Event::Ended => {}
        }
    }

    /// A launch may still be running when the program has been killed, and the summary must come last.
    pub fn close(&self) {
        let mut state = self.lock();
        (state.bar, state.is_terminal, state.is_closed) = (None, false, true);
    }
}

impl State {
    fn advance(&mut self, launch: &Actor, done: usize, blocks: usize) {
        if self.is_terminal && self.start.elapsed() >= SHORT_WORK {
            let title = || printable(&launch.to_string()).into_owned();
            let new = || progress::bar(title(), "{pos}/{len} blocks", blocks as u64);
            self.bar.get_or_insert_with(new).set_position(done as u64);
            self.last_shown = Instant::now();
        }
    }
}
