//! Choosing where a command runs.

use std::io::{self, Write};
use std::panic::resume_unwind;
use std::str::FromStr;
use std::thread;
use std::time::Instant;

use anyhow::Result;
use indicatif::ProgressBar;
use warpwise::Device;
use warpwise::emulator::{Config, Emulator, Event, printable};

use crate::message::tell;
use crate::progress::{self, SHORT_WORK};

#[derive(Clone, Copy)]
pub enum DeviceChoice {
    Auto,
    Cuda(usize),
    Emulator,
}

impl DeviceChoice {
    /// Does `work` while the driver starts, which takes a fifth of a second. If the work fails,
    /// nothing is said of the device.
    pub fn open_during<T>(self, work: impl FnOnce() -> Result<T>) -> Result<(Device, T)> {
        let gpu = thread::spawn(move || match self {
            Self::Auto => Some(Device::gpu()),
            Self::Cuda(index) => Some(Device::cuda(index)),
            Self::Emulator => None,
        });
        let (done, gpu) = (work(), gpu.join().unwrap_or_else(|panic| resume_unwind(panic)));
        let done = done?;
        let device = match gpu {
            Some(Err(lack)) if matches!(self, Self::Auto) && lack.is_lack_of_gpu() => {
                tell(format_args!("{lack}; running on the emulator"));
                emulator()
            }
            Some(gpu) => gpu?,
            None => emulator(),
        };
        Ok((device, done))
    }
}

fn emulator() -> Device {
    let mut emulator = Emulator::new(Config::default());
    emulator.listen(listener());
    Device::from_emulator(emulator)
}

impl FromStr for DeviceChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "auto" => Ok(Self::Auto),
            "cuda" => Ok(Self::Cuda(0)),
            "emulator" => Ok(Self::Emulator),
            _ => text
                .strip_prefix("cuda:")
                .and_then(|index| index.parse().ok())
                .map(Self::Cuda)
                .ok_or("expected auto, cuda, cuda:N or emulator"),
        }
    }
}

/// Sends what kernels print to standard error, and shows their progress there if it is a terminal.
pub fn listener() -> impl FnMut(Event<'_>) + Send {
    let start = Instant::now();
    let mut bar: Option<ProgressBar> = None;
    let mut launches = 0;
    move |event| match event {
        Event::Progress { .. } if progress::is_in_pieces() => {}
        Event::Progress { kernel, done, blocks, .. } if start.elapsed() >= SHORT_WORK => {
            let title = || format!("launch {}: {}", launches + 1, printable(kernel));
            let new = || progress::bar(title(), "{pos}/{len} blocks", blocks as u64);
            bar.get_or_insert_with(new).set_position(done as u64);
        }
        Event::Ended { .. } => (bar, launches) = (None, launches + 1),
        Event::Printed(text) => {
            bar = None;
            _ = io::stderr().write_all(printable(text).as_bytes());
        }
        _ => {}
    }
}
