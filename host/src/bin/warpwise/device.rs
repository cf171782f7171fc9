//! Choosing where a command runs.

use std::io::{self, Write};
use std::str::FromStr;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use warpwise::Device;
use warpwise::emulator::{Config, Emulator, Event};

use crate::tell;

/// Work that is shorter than this shows no progress.
const SHORT_WORK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub enum DeviceChoice {
    Auto,
    Cuda(usize),
    Emulator,
}

impl DeviceChoice {
    pub fn open(self) -> warpwise::Result<Device> {
        let emulated = || {
            let mut emulator = Emulator::new(Config::default());
            emulator.listen(listener());
            Ok(Device::from_emulator(emulator))
        };
        match self {
            Self::Auto => match Device::gpu() {
                Err(lack) if lack.is_lack_of_gpu() => {
                    tell(format_args!("{lack}; running on the emulator"));
                    emulated()
                }
                opened => opened,
            },
            Self::Cuda(index) => Device::cuda(index),
            Self::Emulator => emulated(),
        }
    }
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
        Event::Progress { kernel, done, blocks, .. } if start.elapsed() >= SHORT_WORK => {
            let title = || format!("launch {}: {kernel}", launches + 1);
            bar.get_or_insert_with(|| progress_bar(title(), blocks)).set_position(done as u64);
        }
        Event::Ended { .. } => (bar, launches) = (None, launches + 1),
        Event::Printed(text) => {
            bar = None;
            _ = io::stderr().write_all(text.as_bytes());
        }
        _ => {}
    }
}

fn progress_bar(title: String, blocks: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} blocks {elapsed}");
    ProgressBar::new(blocks as u64)
        .with_style(style.expect("the template is valid"))
        .with_message(title)
        .with_finish(ProgressFinish::AndClear)
}
