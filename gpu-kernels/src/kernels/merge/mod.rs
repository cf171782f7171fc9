//! Stable merge along the merge path (Green, McColl and Bader, 2012): one launch finds where each
//! tile of the output starts in both inputs, and one merges the tiles in shared memory.

pub mod entry;
pub(super) mod path;
pub mod tuning;

use bytemuck::{Pod, Zeroable};

use self::path::{merge_path, merge_run};
use self::tuning::{BLOCKS, MAX_RUN, SHARE_MARGIN, SPLIT_THREADS, THREADS, run, tile_len};
use super::key::{Key, Recoding};
use super::permute::{Pieces, with_piece};
use crate::Block;
use crate::intrinsics::memory::{Global, Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{block_idx_x, launch_bounds, no_unroll, thread_idx_x};

/// Pieces of values that a thread moves at once.
const VALUE_BATCH: usize = 4;

/// The arguments of both kernels.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// Each input's keys, in order.
    pub keys: [Global<()>; 2],
    /// A value for each, if there is an output for them.
    pub values: [Global<()>; 2],
    /// The items of each input.
    pub lens: [u64; 2],
    /// Room for all keys.
    pub merged_keys: Global<()>,
    /// Room for all values, or null.
    pub merged_values: Global<()>,
    /// Those of a value.
    pub pieces: Pieces,
    /// Turns numbers into keys, and back.
    pub recoding: Recoding,
    /// For each tile and one more, the items of the first input in earlier tiles.
    pub splits: Global<u64>,
    /// The number of tiles.
    pub tiles: u64,
}

/// The shared memory of a block. A merge looks at one more key than it takes.
pub const fn shared_bytes(key_bytes: usize) -> usize {
    (tile_len(key_bytes) as usize + 1)
        * if key_bytes < size_of::<u16>() { size_of::<u16>() } else { key_bytes }
}

/// # Safety
/// Blocks of `SPLIT_THREADS` cover the splits, which are apart from all else.
#[inline(always)]
pub unsafe fn split<K: Key>(params: Params) {
    launch_bounds::<SPLIT_THREADS, 1>();
    let tile = u64::from(block_idx_x()) * u64::from(SPLIT_THREADS) + u64::from(thread_idx_x());
    if tile <= params.tiles {
        let diagonal =
            (tile * u64::from(tile_len(size_of::<K>()))).min(params.lens[0] + params.lens[1]);
        let key = |keys: Global<()>| {
            move |at: u64| keys.cast::<K>().at(at).read().encode(params.recoding)
        };
        let (first, second, [len, other_len]) =
            (key(params.keys[0]), key(params.keys[1]), params.lens);
        let (mut low, mut high) = (diagonal.saturating_sub(other_len), diagonal.min(len));
        // Inputs that are spread alike split near their share, so the first probes go either side of it.
        let share = (diagonal as f32 * (len as f32 / (len + other_len) as f32)) as u64;
        if low + SHARE_MARGIN <= share && share + SHARE_MARGIN < high {
            let probes = [share - SHARE_MARGIN, share + SHARE_MARGIN];
            let keys = probes.map(|probe| (first(probe), second(diagonal - 1 - probe)));
            (low, high) = match keys.map(|keys| keys.0 <= keys.1) {
                [false, _] => (low, probes[0]),
                [true, false] => (probes[0] + 1, probes[1]),
                [true, true] => (probes[1] + 1, high),
            };
        }
        let split = merge_path!(diagonal, (low, high), first, second);
        params.splits.at(tile).write(split);
    }
}

/// The part of each input that a block merges. Its places count the first part, and then the second.
#[derive(Clone, Copy)]
struct Parts {
    starts: [u64; 2],
    lens: [u32; 2],
}

impl Parts {
    #[inline(always)]
    fn len(self) -> u32 {
        self.lens[0] + self.lens[1]
    }

    /// The first piece of the item at `place`, of items with so many.
    #[inline(always)]
    fn locate<P>(self, inputs: [Global<()>; 2], place: u32, pieces: u64) -> Global<P> {
        let first = inputs[0].cast::<P>().at(self.starts[0] * pieces);
        let second = inputs[1]
            .cast()
            .at(self.starts[1].wrapping_sub(self.lens[0].into()).wrapping_mul(pieces));
        (if place < self.lens[0] { first } else { second }).at(u64::from(place) * pieces)
    }
}

/// Inputs that are out of order give an output that means nothing.
///
/// # Safety
/// The split has run. The grid has a block of `THREADS` for each tile, with [`shared_bytes`]. The
/// outputs are apart from all else, and nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn merge<K: Key>(params: Params) {
    let block = Block::of::<THREADS, BLOCKS>();
    let (run, tile_len, tile) =
        (run(size_of::<K>()), tile_len(size_of::<K>()), u64::from(block_idx_x()));
    let start = tile * u64::from(tile_len);
    let len = (params.lens[0] + params.lens[1] - start).min(tile_len.into());
    let [split, next] = [tile, tile + 1].map(|tile| params.splits.at(tile).read());
    let of_first = next.saturating_sub(split).min(len) as u32;
    let parts = Parts { starts: [split, start - split], lens: [of_first, len as u32 - of_first] };

    let (staged, place) =
        (dynamic_shared_mem::<K>(), |row: usize| row as u32 * THREADS + thread_idx_x());
    let mut keys = [K::FIRST; MAX_RUN];
    for row in 0..run {
        if place(row) < parts.len() {
            keys[row] = parts.locate(params.keys, place(row), 1).read();
        }
    }
    for row in 0..run {
        staged.at(place(row)).write(keys[row].encode(params.recoding));
    }
    if thread_idx_x() == 0 {
        staged.at(place(run)).write(K::LAST);
    }
    block.sync();

    let first = thread_idx_x() * run as u32;
    let (mut left, mut right, mut from_second) = (0, 0, 0);
    if first < parts.len() {
        let second = staged.at(of_first);
        left = merge_path!(
            first,
            (first.saturating_sub(parts.lens[1]), first.min(of_first)),
            |at| staged.at(at).read(),
            |at| second.at(at).read()
        );
        right = of_first + first - left;
        from_second = merge_keys(staged, [left, right], [of_first, parts.len()], &mut keys);
    }
    block.sync();
    for item in 0..run {
        staged.at(first + item as u32).write(keys[item].decode(params.recoding));
    }
    block.sync();
    for row in 0..run {
        keys[row] = staged.at(place(row)).read();
    }
    for row in 0..run {
        if place(row) < parts.len() {
            params
                .merged_keys
                .cast()
                .at(start + u64::from(thread_idx_x()))
                .at(row as u64 * u64::from(THREADS))
                .write(keys[row]);
        }
    }

    if !params.merged_values.is_null() {
        let origins = staged.cast::<u16>();
        block.sync();
        for item in 0..run as u32 {
            let is_right = from_second >> item & 1;
            origins.at(first + item).write(if is_right != 0 { right } else { left } as u16);
            (left, right) = (left + 1 - is_right, right + is_right);
        }
        block.sync();
        with_piece!(params.pieces, move_values(&params, parts, origins, start));
    }
}

/// Merges one run from the two cursors on. Returns a bit for each key that was of the second part.
///
/// # Safety
/// A tile of keys and one more may be read.
#[inline(always)]
unsafe fn merge_keys<K: Key>(
    staged: Shared<K>,
    cursors: [u32; 2],
    ends: [u32; 2],
    merged: &mut [K; MAX_RUN],
) -> u32 {
    let mut from_second = 0;
    merge_run!(
        staged.read,
        run(size_of::<K>()),
        cursors,
        ends,
        |right, left| right < left,
        |place, key, is_right| {
            merged[place] = key;
            from_second |= u32::from(is_right) << place;
        }
    );
    from_second
}

/// # Safety
/// The whole block calls this, and may read the place that each of its values comes from.
#[inline(always)]
unsafe fn move_values<P: Pod>(params: &Params, parts: Parts, origins: Shared<u16>, start: u64) {
    let count = params.pieces.count;
    let (end, mut first) = (u64::from(parts.len()) * count, u64::from(thread_idx_x()));
    while first < end {
        no_unroll();
        let at = |step: usize| first + step as u64 * u64::from(THREADS);
        let sources: [Global<P>; VALUE_BATCH] = core::array::from_fn(|step| {
            let (item, piece) = params.pieces.locate(at(step).min(end - 1));
            parts.locate::<P>(params.values, origins.at(item as u32).read().into(), count).at(piece)
        });
        for (piece, step) in sources.map(|source| source.read()).into_iter().zip(0..) {
            if at(step) < end {
                params.merged_values.cast().at(start * count + at(step)).write(piece);
            }
        }
        first = at(VALUE_BATCH);
    }
}
