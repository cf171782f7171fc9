//! What the calls of one process share.

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;
use warpwise_emulator::Launch;

use crate::device::gpu::Gpu;
use crate::device::handle;
use crate::order::clock::Clock;
use crate::status::Status;

#[derive(Default)]
pub struct Thread {
    pub last_error: Status,
    /// The current one is last.
    pub contexts: Vec<u64>,
    /// What stands between `<<<` and `>>>`, while the arguments are evaluated.
    pub configurations: Vec<(Launch, u64)>,
    /// Its own default stream, once it has used one.
    pub stream: Option<u64>,
    pub capture_mode: u32,
    pub runs_callbacks: bool,
}

/// A value that a program may set and read back, and that changes nothing here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Setting {
    Limit(u32),
    Flags,
    Cache,
    SharedBanks,
    /// The device's current one.
    Pool,
    /// Of a pool.
    PoolAttribute(u64, u32),
}

pub struct State {
    pub gpu: Gpu,
    pub threads: FxHashMap<u64, Thread>,
    /// They all share one device, with its memory and its streams. The primary one is first.
    pub contexts: Vec<u64>,
    pub retained: u32,
    /// The default one is first.
    pub pools: Vec<u64>,
    pub settings: FxHashMap<Setting, u64>,
    /// The PTX that each linker has been given.
    pub linkers: FxHashMap<u64, Option<String>>,
    /// The addresses of bytes that the program has been given to keep.
    pub kept: FxHashMap<Vec<u8>, u64>,
    /// The tasks that a query has called unfinished.
    pub queried: Clock,
    /// What nearly every call returns from now on.
    pub sticky: Option<Status>,
    pub is_initialized: bool,
    /// Whether the thread that runs callbacks has been started.
    pub is_served: bool,
    pub has_ended: bool,
}

pub struct Process {
    pub state: Mutex<State>,
    /// Signalled when tasks are issued or done.
    pub changed: Condvar,
}

impl Process {
    pub fn new(gpu: Gpu, sticky: Option<Status>) -> Self {
        let (threads, settings, linkers, kept, queried) = Default::default();
        let state = State {
            gpu,
            threads,
            contexts: vec![handle::new()],
            retained: 0,
            pools: vec![handle::new()],
            settings,
            linkers,
            kept,
            queried,
            sticky,
            is_initialized: false,
            is_served: false,
            has_ended: false,
        };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }
}
