//! All that the device keeps for one process.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use warpwise_emulator as emulator;
use warpwise_emulator::__private::Hosted;

use super::allocations::Allocations;
use super::graph::Graphs;
use super::modules::Modules;
use super::streams::Streams;
use super::transfer::Mover;
use super::work::{Pending, Task};
use crate::order::clock::{Clock, Stamp};
use crate::order::history::History;
use crate::peer::arena::{Arena, Protection};
use crate::peer::memory::Memory;
use crate::peer::symbols::Symbols;
use crate::report::finding::Actor;
use crate::report::log::{Event, Log, Mistake};
use crate::status::Status;

/// Sets of tasks, each within the one before.
#[derive(Default)]
pub struct Progress {
    pub issued: Clock,
    pub done: Clock,
    /// The host may know of these by a callback or a flag, and so may touch their memory.
    pub seen: Clock,
    /// It has waited for these, so all that it issues comes after them. Its threads count as one.
    pub awaited: Clock,
}

/// What the emulator's listener shares with the device.
#[derive(Default)]
pub struct Running {
    pub launch: Option<Actor>,
    /// What kernels have printed since the program last waited.
    pub printed: String,
}

/// The pages of shared memory that the host must not touch until it has waited.
#[derive(Default)]
pub struct Guards {
    pub pages: BTreeMap<u64, Protection>,
    /// Those that tasks have touched since the last update.
    pub touched: Vec<u64>,
    /// What the host had seen then.
    pub seen: Clock,
}

/// A wait that would have cured a race. The other races that it cures are the same mistake.
pub struct MissingWait {
    pub from: Stamp,
    pub to: Stamp,
    pub mistake: Mistake,
}

pub struct Gpu {
    pub log: Arc<Log>,
    pub host: Memory,
    pub symbols: Symbols,
    pub memory: Allocations,
    pub mover: Mover,
    pub modules: Modules,
    pub streams: Streams,
    pub graphs: Graphs,
    pub progress: Progress,
    /// In the order of issue.
    pub pending: VecDeque<Pending>,
    pub history: History<Task>,
    /// The latest few.
    pub missing_waits: VecDeque<MissingWait>,
    pub guards: Guards,
    pub running: Arc<Mutex<Running>>,
    /// What a kernel died of. Nothing runs after it, and the next wait tells the program.
    pub failure: Option<Status>,
}

impl Gpu {
    pub fn new(log: Arc<Log>, pid: u32, host: Memory, arena: Arena, modules: Modules) -> Self {
        let running = Arc::new(Mutex::new(Running::default()));
        let (mut emulator, shared, listener) =
            (Hosted::new(log.config.clone()), running.clone(), log.clone());
        emulator.listen(move |event| match (event, &mut *shared.lock()) {
            (emulator::Event::Printed(text), running) => running.printed += text,
            (
                emulator::Event::Progress { done, blocks, .. },
                Running { launch: Some(launch), .. },
            ) => listener.tell(Event::Progress { launch, done, blocks }),
            _ => {}
        });
        let (mover, streams, graphs, progress, pending, history, guards) = Default::default();
        Self {
            log,
            host,
            symbols: Symbols::new(pid),
            memory: Allocations::new(emulator, arena),
            mover,
            modules,
            streams,
            graphs,
            progress,
            pending,
            history,
            missing_waits: VecDeque::new(),
            guards,
            running,
            failure: None,
        }
    }

    /// The host has waited for some tasks, which are done.
    pub fn note_awaited(&mut self, clock: &Clock) {
        let Progress { issued, seen, awaited, .. } = &mut self.progress;
        seen.join(clock);
        awaited.join(clock);
        self.history.sweep(awaited, issued);
    }

    /// Call this when the host has waited for all.
    pub fn reset(&mut self) {
        self.memory.of_program().into_iter().for_each(|address| self.memory.free(address, None));
        self.modules.reset(&mut self.memory);
        (self.streams, self.graphs, self.failure) = Default::default();
    }
}
