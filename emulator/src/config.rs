//! How an emulator behaves, and what it tells while it runs.

use crate::error::Error;
use crate::finding::Finding;

/// How an [`Emulator`](crate::Emulator) behaves. Start from the default, and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The same seed and the same calls give the same schedules. The default is 0.
    pub seed: u64,
    /// Whether launches are also checked for races, divergent barriers and the use of unwritten
    /// memory, and go on after a finding where they can. The default is false.
    pub checks: bool,
    /// What becomes of findings that cannot change a launch's results. The default is to fail.
    pub harmless: Harmless,
    /// How much global memory there is. Only what is allocated takes room. The default is 4 GiB.
    pub memory_bytes: usize,
    /// The most shared memory of a block, up to
    /// [`limits::SHARED_BYTES`](crate::limits::SHARED_BYTES). The default is an H100's 227 KiB.
    pub shared_bytes_per_block: usize,
    /// A kernel has run away when its warps execute this many instructions, and one more for each
    /// allocated byte, and no thread ends. Matrix products and copies count by their size, and with
    /// `checks` so do all accesses. The default is 2^27.
    pub patience: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            seed: 0,
            checks: false,
            harmless: Harmless::Fail,
            memory_bytes: 4 << 30,
            shared_bytes_per_block: 227 << 10,
            patience: 1 << 27,
        }
    }
}

/// What becomes of a finding that [is harmless](Finding::is_harmless).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Harmless {
    /// It fails the launch, as any other does.
    #[default]
    Fail,
    /// It comes as an [`Event::Warning`].
    Warn,
    /// It is left out.
    Hide,
}

/// Something that happens during a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A thread called `printf`.
    Printed(&'a str),
    /// A harmless finding, under [`Harmless::Warn`]. Comes when the launch has run.
    Warning(&'a Finding),
    /// Comes many times a second.
    #[non_exhaustive]
    Progress {
        /// The kernel's name.
        kernel: &'a str,
        /// The blocks that have ended.
        done: usize,
        /// The blocks of the launch.
        blocks: usize,
    },
    /// A launch has ended, well or not.
    #[non_exhaustive]
    Ended {
        /// PTX instructions, once for each thread that executed one. A false guard does not count.
        thread_instructions: u64,
        /// The limit that cut it short. If there are findings, the launch's error has only those.
        limit: Option<&'a Error>,
    },
}

pub type Listener = Box<dyn FnMut(Event<'_>) + Send>;
