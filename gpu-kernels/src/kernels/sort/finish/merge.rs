//! Sorting any window, by a stable merge sort in shared memory.
//!
//! Each thread sorts a run of items in registers. Each round then merges pairs of sorted lists, and
//! each thread finds its part of the result by a search along the merge path (Green, McColl and
//! Bader, 2012). A thread whose items would stay where they are sits the round out, so short
//! buckets and nearly sorted windows cost little.

use bytemuck::Pod;

use super::window::{Window, for_each_item};
use crate::Block;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::kernels::key::Key;
use crate::kernels::sort::Params;
use crate::kernels::sort::tuning::FINISH_THREADS as THREADS;
use crate::network::comparators;

/// A key, and its index in the window if it has a value.
type Entry<K> = (K, u32);

/// The entries of a window. Values stay where they are, and are gathered at the end.
#[derive(Clone, Copy)]
struct Entries<K, const RUN: usize> {
    keys: Shared<K>,
    indices: Shared<u16>,
    has_values: bool,
}

/// # Safety
/// As for [`super::window::sort`], and the window has at most `RUN` items for each thread.
#[inline(always)]
pub unsafe fn sort<K: Key, V: Pod, const RUN: usize>(
    block: Block,
    params: &Params,
    window: impl Fn() -> Window,
) {
    let (len, thread) = (window().len, thread_idx_x());
    // Padding fills the last run. A merge looks at one more key, and does not take it.
    let padded_len = len.next_multiple_of(RUN as u32);
    let room = (padded_len + 1).next_multiple_of(8);
    let keys = dynamic_shared_mem::<K>();
    let values = keys.at(room).cast::<V>();
    let entries = Entries::<K, RUN> {
        keys,
        indices: values.at(room).cast(),
        has_values: size_of::<V>() != 0,
    };
    for_each_item(window().items(params), len, params.recoding, |index, key, value| {
        keys.at(index).write(key);
        values.at(index).write(value);
    });
    if len + thread <= padded_len {
        keys.at(len + thread).write(K::LAST);
    }
    block.sync();

    let first = thread * RUN as u32;
    if first < padded_len {
        entries.sort_run(first);
    }
    block.sync();
    let mut list_threads = opaque(1);
    while list_threads * (RUN as u32) < padded_len {
        no_unroll();
        let start = (thread & !(2 * list_threads - 1)) * RUN as u32;
        let [middle, end] =
            [1, 2].map(|lists| (start + lists * list_threads * RUN as u32).min(padded_len));
        let moves = first < padded_len && middle < end && entries.is_displaced(first, middle);
        let mut run = [(K::FIRST, 0); RUN];
        if moves {
            run = entries.merge_run(first, [start, middle, end]);
        }
        block.sync();
        if moves {
            entries.write_run(first, run);
        }
        block.sync();
        list_threads *= 2;
    }

    let (keys_out, values_out) = params.output.at::<K, V>(window().start);
    let mut rank = thread;
    while rank < len {
        if !entries.has_values || params.wants_keys != 0 {
            keys_out.at(rank.into()).write(keys.at(rank).read().decode(params.recoding));
        }
        values_out.at(rank.into()).write(values.at(entries.index_at(rank)).read());
        rank += opaque(THREADS);
    }
}

#[allow(clippy::missing_safety_doc, reason = "each touches only what `sort` lets it")]
impl<K: Key, const RUN: usize> Entries<K, RUN> {
    #[inline(always)]
    unsafe fn sort_run(self, first: u32) {
        let mut run: [Entry<K>; RUN] = core::array::from_fn(|item| {
            let index = first + item as u32;
            (self.keys.at(index).read(), if self.has_values { index } else { 0 })
        });
        if !(1..RUN).fold(true, |is_sorted, item| is_sorted & (run[item - 1].0 <= run[item].0)) {
            let (pairs, count) = const { comparators(RUN) };
            for pair in 0..count {
                let [low, high] = pairs[pair].map(usize::from);
                let (a, b) = (run[low], run[high]);
                let swaps = (b.0 < a.0) | (b.0 == a.0) & (b.1 < a.1);
                (run[low], run[high]) = if swaps { (b, a) } else { (a, b) };
            }
        }
        self.write_run(first, run);
    }

    /// Whether the run at `first` changes when the lists either side of `middle` are merged.
    #[inline(always)]
    unsafe fn is_displaced(self, first: u32, middle: u32) -> bool {
        let (left, right) =
            if first < middle { (first + RUN as u32 - 1, middle) } else { (middle - 1, first) };
        self.keys.at(left).read() > self.keys.at(right).read()
    }

    /// The run at `first` of the merge of `start..middle` and `middle..end`.
    #[inline(always)]
    unsafe fn merge_run(self, first: u32, [start, middle, end]: [u32; 3]) -> [Entry<K>; RUN] {
        // The two cursors add up to `diagonal`.
        let diagonal = first + middle;
        let (mut left, mut limit) = (diagonal.saturating_sub(end).max(start), first.min(middle));
        while left < limit {
            let probe = (left + limit) / 2;
            match self.keys.at(probe).read() <= self.keys.at(diagonal - 1 - probe).read() {
                true => left = probe + 1,
                false => limit = probe,
            }
        }

        let mut right = diagonal - left;
        let (mut left_key, mut right_key) = (self.keys.at(left).read(), self.keys.at(right).read());
        core::array::from_fn(|_| {
            let takes_right = (right < end) & ((left >= middle) | (right_key < left_key));
            let (key, taken) = if takes_right { (right_key, right) } else { (left_key, left) };
            let next = self.keys.at(taken + 1).read();
            (left, left_key) = if takes_right { (left, left_key) } else { (taken + 1, next) };
            (right, right_key) = if takes_right { (taken + 1, next) } else { (right, right_key) };
            (key, self.index_at(taken))
        })
    }

    #[inline(always)]
    unsafe fn write_run(self, first: u32, run: [Entry<K>; RUN]) {
        for item in 0..RUN {
            self.keys.at(first + item as u32).write(run[item].0);
            if self.has_values {
                self.indices.at(first + item as u32).write(run[item].1 as u16);
            }
        }
    }

    #[inline(always)]
    unsafe fn index_at(self, rank: u32) -> u32 {
        if self.has_values { self.indices.at(rank).read().into() } else { 0 }
    }
}
