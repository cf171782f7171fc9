//! Choosing a segment's splitters from a sample, and finding a key's part among them.

use super::{ITEMS_PER_COUNT, Segment};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared, dynamic_shared_mem, field};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::kernels::key::Key;
use crate::kernels::sample;
use crate::kernels::sort::finish::Schedule;
use crate::kernels::sort::tuning::{
    FINISH_THREADS as THREADS, MAX_SPLITTER_SAMPLES, PARTITION_MIN_TILE, PARTS_PER_WINDOW, RADIX,
    SAMPLES_PER_SPLITTER, SPANS_PER_BLOCK,
};
use crate::kernels::sort::{Control, Params};
use crate::warp::tile::Tile;
use crate::{Block, static_shared};

/// The fewest parts that give a segment's only sampled key one to itself.
const MIN_PARTS: u32 = 4;
/// A span is counted in 32 bits.
const MAX_SPAN_LEN: u64 = 1 << 31;

/// Writes the splitters and the spans of the segment at `entry`: number `index` of `segments`.
///
/// Some sampled keys end up in different parts, or in a part of equal keys. So every round makes
/// progress.
///
/// # Safety
/// The whole block calls this, and alone uses the segment. Its shared memory is free.
#[inline(always)]
pub(in super::super) unsafe fn choose<K: Key>(
    block: Block,
    params: &Params,
    entry: Global<Segment>,
    index: u32,
    segments: u32,
) {
    let (mut segment, thread) = (entry.read(), thread_idx_x());
    let wanted =
        segment.len * u64::from(PARTS_PER_WINDOW) / u64::from(params.window_capacity.max(1));
    let parts = (wanted.min(RADIX as u64) as u32).max(MIN_PARTS).next_power_of_two();
    let samples = (parts * SAMPLES_PER_SPLITTER).min(MAX_SPLITTER_SAMPLES);
    let (keys, _) = segment.items(params).at::<K, ()>(segment.start);
    let sorted = dynamic_shared_mem::<K>();
    let mut number = thread;
    while number < samples {
        sorted.at(number).write(sample::draw(keys, segment.len, number).encode(params.recoding));
        number += opaque(THREADS);
    }
    block.sort_shared_by((sorted, samples), K::cmp);

    let is_one_key = sorted.read() == sorted.at(samples - 1).read();
    segment.parts = if is_one_key { MIN_PARTS } else { parts };
    if thread < segment.parts {
        let quantile =
            |part: u32| sorted.at(part * (samples >> segment.parts.trailing_zeros())).read();
        let key = if thread == 0 { K::FIRST } else { quantile(thread) };
        // The part before then has this key alone.
        let repeats = thread > 1 && key == quantile(thread - 1) && key != K::LAST;
        segment
            .splitters(params)
            .at(thread.into())
            .write(K::narrow(key.widen() + u64::from(repeats)));
    }

    segment.span_len = span_len(params, segment, segments);
    segment.spans = segment.len.div_ceil(segment.span_len.max(1).into()) as u32;
    let first = block.broadcast(static_shared!(first_span: u32), || {
        entry.write(segment);
        Schedule::add_spans(field!(params.control, Control, schedule), segment.spans)
    });
    let mut number = thread;
    while number < segment.spans {
        params.lists.spans.at((first + number).into()).write_vector([index, number]);
        number += opaque(THREADS);
    }
}

/// Spans are as long as leaves every block some, since each reads the counts of all the others.
#[inline(always)]
fn span_len(params: &Params, segment: Segment, segments: u32) -> u32 {
    let (len, blocks) = (segment.len as f32, params.finishers as f32);
    let share = (len / params.len as f32).max(0.5 / segments as f32);
    let wanted = (share * blocks * SPANS_PER_BLOCK).min(blocks) as u64;
    // Then those counts are fewer bytes than the span's keys.
    let square_root = 1 << ((segment.len / RADIX as u64).max(1).ilog2() / 2);
    let with_room = (segment.len / ITEMS_PER_COUNT) >> segment.parts.trailing_zeros();
    let spans = wanted.min(square_root).min(with_room).max(1);
    let tile = 2 * PARTITION_MIN_TILE as u64;
    segment.len.div_ceil(spans).next_multiple_of(tile).min(MAX_SPAN_LEN) as u32
}

/// A segment's splitters as a search tree in shared memory. Node `n` has the children `2n` and
/// `2n + 1`, so those of one depth are in different banks.
#[derive(Clone, Copy)]
pub(super) struct Tree<K> {
    nodes: Shared<[K; RADIX]>,
    parts: u32,
}

impl<K: Key> Tree<K> {
    /// # Safety
    /// The whole block calls this, and passes a barrier before it searches. `nodes` is free.
    #[inline(always)]
    pub unsafe fn load(params: &Params, segment: Segment, nodes: Shared<[K; RADIX]>) -> Self {
        let (part, parts) = (thread_idx_x(), segment.parts);
        if (1..parts).contains(&part) {
            let node = (parts + part) >> (part.trailing_zeros() + 1);
            nodes.item(node).write(segment.splitters(params).at(part.into()).read());
        }
        Self { nodes, parts }
    }

    /// The part of each key.
    ///
    /// # Safety
    /// See [`Self::load`].
    #[inline(always)]
    pub unsafe fn search<const ROWS: usize>(self, keys: &Tile<K, ROWS, 1>) -> [u32; ROWS] {
        let mut nodes = [1; ROWS];
        for _ in 0..opaque(self.parts.trailing_zeros()) {
            no_unroll();
            for row in 0..ROWS {
                let is_right = self.nodes.item(nodes[row]).read() <= keys[row][0];
                nodes[row] = 2 * nodes[row] + u32::from(is_right);
            }
        }
        nodes.map(|leaf| leaf - self.parts)
    }
}
