//! What a stream or a graph can be given to do.

use std::sync::Arc;
use std::time::Instant;

use warpwise_emulator::Launch;

use super::allocations::Deed;
use super::modules::Code;
use super::transfer::Transfer;
use crate::order::clock::{Prerequisites, Stamp, Trigger};
use crate::peer::symbols::Origin;
use crate::report::finding::Actor;

/// The first architecture with `griddepcontrol`.
const FIRST_DEPENDENT_TARGET: u32 = 90;

#[derive(Clone)]
pub struct KernelWork {
    /// As the program knows it.
    pub function: u64,
    pub code: Arc<Code>,
    pub launch: Launch,
    pub arguments: Vec<Vec<u8>>,
}

#[derive(Clone, Copy)]
pub struct Callback {
    pub function: u64,
    pub data: u64,
    /// For the older form, which also takes its stream and a status.
    pub stream: Option<u64>,
}

#[derive(Clone)]
pub enum Work {
    Kernel(KernelWork),
    Transfer(Transfer),
    Callback(Callback),
    /// Begins the life of the pooled memory at this address.
    Allocate(Arc<u64>),
    Free(u64),
    Nothing,
}

impl Work {
    /// Older code has no way to wait, and CUB asks for programmatic launches of it all the same.
    pub fn can_start_early(&self) -> bool {
        matches!(self, Self::Kernel(work) if work.code.attributes.target >= FIRST_DEPENDENT_TARGET)
    }
}

/// What a report tells of work that has been issued.
pub struct Task {
    pub actor: Actor,
    pub origin: Arc<Origin>,
    pub code: Option<Arc<Code>>,
    pub stamp: Stamp,
    pub is_in_graph: bool,
}

impl Task {
    pub fn deed(&self) -> Deed {
        Deed { actor: self.actor.clone(), origin: self.origin.clone(), stamp: self.stamp }
    }
}

/// A task that has not ended.
pub struct Pending {
    pub task: Arc<Task>,
    pub work: Work,
    pub after: Prerequisites,
    pub trigger: Trigger,
    /// Whether the host waits for it at once, so that no later work can race with it.
    pub is_awaited: bool,
    /// Since when a kernel has been waiting for memory to change.
    pub stuck_since: Option<Instant>,
}
