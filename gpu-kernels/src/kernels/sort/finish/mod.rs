//! The sort's last launch: sorts windows in shared memory, and partitions what is too long for one.
//!
//! A window is sorted by `interpolation` if its keys are spread evenly enough, and else by `merge`,
//! which takes any. Unless the plan expects even keys, a `survey` comes first.

mod check;
mod dispatch;
mod interpolation;
mod merge;
mod schedule;
mod survey;
mod window;

use bytemuck::{Pod, Zeroable};
use dispatch::{Assignment, Dispatcher};
pub(super) use schedule::Schedule;
use schedule::Task;
pub(super) use window::{Window, copy_to_output};

use super::segments::{self, partition, splitters};
use super::{Control, Params};
use crate::intrinsics::bits::{map_words, opaque};
use crate::intrinsics::memory::{Shared, field};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::kernels::key::Key;
use crate::kernels::sort::tuning::{FINISH_BLOCKS, FINISH_CAPACITY, FINISH_THREADS, merge_run};
use crate::{Block, static_shared};

/// A way in which the finish dealt with some items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A window was empty.
    Skipped = 0,
    /// A window was in order already.
    Sorted = 1,
    /// A window was sorted by interpolation between its extremes.
    Interpolated = 1 << 1,
    /// A window was sorted by interpolation within each bucket.
    InterpolatedByBucket = 1 << 2,
    /// A window was sorted by merging.
    Merged = 1 << 3,
    /// A segment had only equal keys.
    EqualSegment = 1 << 4,
    /// A segment was partitioned.
    Partitioned = 1 << 5,
    /// A part of a segment was a segment in turn.
    Repartitioned = 1 << 6,
    /// A stretch of a long bucket was in order.
    SortedStretch = 1 << 7,
    /// A stretch of a long bucket was not.
    DisorderedStretch = 1 << 8,
}

impl Method {
    /// Every method that does something.
    pub const ALL: [Self; 9] = [
        Self::Sorted,
        Self::Interpolated,
        Self::InterpolatedByBucket,
        Self::Merged,
        Self::EqualSegment,
        Self::Partitioned,
        Self::Repartitioned,
        Self::SortedStretch,
        Self::DisorderedStretch,
    ];
}

/// What a block keeps in shared memory between its jobs.
#[repr(C)]
struct Variables {
    dispatcher: Dispatcher,
    assignment: Assignment,
}

/// The most items that a block with this much shared memory holds.
pub fn capacity(shared_bytes: usize, key_bytes: usize, value_bytes: usize) -> u32 {
    let merged = merge_run(key_bytes, value_bytes) as u32 * FINISH_THREADS;
    interpolation::capacity(shared_bytes, key_bytes, value_bytes).min(merged).min(FINISH_CAPACITY)
}

/// The shared memory of a block whose windows have up to `len` items.
pub fn shared_bytes(len: u32, key_bytes: usize, value_bytes: usize) -> usize {
    interpolation::shared_bytes(len, key_bytes, value_bytes)
        .max(partition::shared_bytes(key_bytes, value_bytes))
}

/// Does what the passes have left. A thread merges runs of `RUN` items, and partitions `ROWS`.
///
/// # Safety
/// The passes have run with these `params`. Blocks have `FINISH_THREADS`, and [`shared_bytes`] for
/// their `window_capacity`.
#[inline(always)]
pub unsafe fn finish<K: Key, V: Pod, const RUN: usize, const ROWS: usize>(params: Params) {
    let block = Block::of::<FINISH_THREADS, FINISH_BLOCKS>();
    // Each use takes the address anew, or LLVM would keep those of all fields in registers.
    let variables = || Shared::new(opaque(static_shared!(variables: Variables).address()));
    let dispatcher = || field!(variables(), Variables, dispatcher);
    let assignment = || field!(variables(), Variables, assignment);
    let plan = field!(params.control, Control, plan).read();
    if plan.jobs == 0 {
        return;
    }
    if thread_idx_x() == 0 {
        dispatcher().write(Dispatcher::new(&params, plan));
        assignment().write(Assignment::zeroed());
    }
    loop {
        no_unroll();
        let params = map_words(params, opaque);
        // The ticket is on its way while the other warps end their job.
        let ticket = if thread_idx_x() == 0 { dispatcher().read().take_ticket(&params) } else { 0 };
        block.sync();
        if thread_idx_x() == 0 {
            let mut state = dispatcher().read();
            let job = field!(assignment(), Assignment, job).read();
            assignment().write(state.assign(&params.counted(), ticket, job));
            dispatcher().write(state);
        }
        block.sync();

        let job = field!(assignment(), Assignment, job).read();
        let segment = |index: u32| params.lists.segment(job.round, index);
        let span = || segments::Span::read(&params, job.index, segment);
        let method = match job.task() {
            Task::ChooseSplitters => {
                splitters::choose::<K>(block, &params, segment(job.index), job.index, job.segments);
                continue;
            }
            Task::CountSpan => {
                partition::count::<K, ROWS>(block, &params, span());
                continue;
            }
            Task::ScatterSpan => {
                partition::scatter::<K, V, ROWS>(block, &params, span(), job.round)
            }
            Task::SortWindow => {
                let window = || field!(assignment(), Assignment, window).read();
                let hints = || field!(assignment(), Assignment, hints).read();
                window::sort::<K, V, RUN>(block, &params, window, hints)
            }
            Task::End => break,
        };
        if thread_idx_x() == 0 {
            Dispatcher::record(dispatcher(), method);
        }
    }
    if thread_idx_x() == 0 {
        dispatcher().read().publish_methods(&params);
    }
}
