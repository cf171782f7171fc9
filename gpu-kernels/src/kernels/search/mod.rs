//! Lower and upper bounds in sorted keys.
//!
//! A binary search waits for memory at every step. So for many queries, one launch first writes an
//! [`index`], which makes the keys the leaves of a B-tree. Its top level goes to shared memory, and
//! each level below costs a query one sector.

pub mod entry;
pub mod tuning;

use bytemuck::{Pod, Zeroable};

use self::tuning::{INDEX_THREADS, NODE_BITS, ROWS, THREADS};
use super::indices::Indices;
use super::key::{FloatGroups, Key, Recoding};
use crate::Block;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, launch_bounds, no_unroll, thread_idx_x};

const NODE: usize = 1 << NODE_BITS;

/// The arguments of both kernels.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// `len` items in order.
    pub keys: Global<()>,
    /// The number of those.
    pub len: u64,
    /// What is sought.
    pub queries: Global<()>,
    /// The number of those.
    pub query_len: u64,
    /// For each, how many keys come before it.
    pub output: Indices,
    /// Turns numbers into keys.
    pub recoding: Recoding,
    /// The keys that count as equal, and may be in any order among themselves.
    pub groups: FloatGroups,
    /// The levels above the keys, from the top down.
    pub index: Global<()>,
    /// How many there are.
    pub levels: u32,
    /// The bits that count the places in the top level. If it is 0, there is no tree.
    pub top_bits: u32,
    /// Nonzero if a key that is equal to a query comes before it.
    pub is_upper: u64,
}

/// The keys of a level: the last of each whole group of `NODE` in the level below, but for the very
/// last key. Level 0 is the keys themselves.
pub const fn level_len(len: u64, level: u32) -> u64 {
    if level == 0 { len } else { len.saturating_sub(1) >> (level * NODE_BITS) }
}

/// The same with the padding that ends a level of the index.
pub const fn level_room(len: u64, level: u32) -> u64 {
    (level_len(len, level) + 1).next_multiple_of(NODE as u64)
}

impl Params {
    /// A key of a level, or the padding.
    ///
    /// # Safety
    /// The keys may be read.
    #[inline(always)]
    unsafe fn key<K: Key>(&self, level: u32, place: u64) -> K {
        match place < level_len(self.len, level) {
            true => {
                let index = ((place + 1) << (level * NODE_BITS)) - 1;
                self.keys.cast::<K>().at(index).read().encode(self.recoding)
            }
            false => K::LAST,
        }
    }
}

/// Writes the index.
///
/// # Safety
/// Blocks of `INDEX_THREADS` cover its room, which is aligned for nodes and apart from all else.
#[inline(always)]
pub unsafe fn index<K: Key>(params: Params) {
    launch_bounds::<INDEX_THREADS, 1>();
    let own = u64::from(block_idx_x()) * u64::from(INDEX_THREADS) + u64::from(thread_idx_x());
    let (mut level, mut place) = (params.levels, own);
    while level > 0 && place >= level_room(params.len, level) {
        no_unroll();
        (level, place) = (level - 1, place - level_room(params.len, level));
    }
    if level > 0 {
        params.index.cast().at(own).write(params.key::<K>(level, place));
    }
}

/// Keys that are out of order give results that mean nothing, but none above their number.
///
/// # Safety
/// The index has been written. Blocks have `THREADS`, and a shared key for each place in the top
/// level. The output is apart from all else, and nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn search<K: Key>(params: Params) {
    let block = Block::of::<THREADS, 1>();
    let top = dynamic_shared_mem::<K>();
    if params.top_bits > 0 {
        load_top(&params, top);
        block.sync();
    }
    let (queries, len) = (params.queries.cast::<K>(), params.query_len);
    let threads = u64::from(grid_dim_x() * THREADS);
    let mut first = u64::from(block_idx_x() * THREADS + thread_idx_x());
    while first < len {
        no_unroll();
        let at = |row: usize| first + row as u64 * threads;
        let sought: [K; ROWS] = core::array::from_fn(|row| queries.at(at(row).min(len - 1)).read());
        let sought = sought
            .map(|query| params.groups.end_of(query.encode(params.recoding), params.is_upper != 0));
        // An upper bound is the lower bound of the next key.
        let next = sought.map(|key| K::narrow(key.widen().wrapping_add(params.is_upper)));
        let places = match params.top_bits {
            0 => bisect(&params, next),
            _ => descend(&params, top, next),
        };
        for row in 0..ROWS {
            if at(row) < len {
                let has_no_next = params.is_upper != 0 && sought[row] == K::LAST;
                params.output.write(at(row), if has_no_next { params.len } else { places[row] });
            }
        }
        first = at(ROWS);
    }
}

/// Copies the top level as a binary tree. Node `n` has the children `2n` and `2n + 1`, so those of
/// one depth are in different banks.
///
/// # Safety
/// The whole block calls this, and `top` has room for that level of the index.
#[inline(always)]
unsafe fn load_top<K: Key>(params: &Params, top: Shared<K>) {
    let (places, mut place) = (1 << params.top_bits, thread_idx_x() + 1);
    let len = level_len(params.len, params.levels);
    while place < places {
        let key = match params.levels {
            0 => params.key(0, (place - 1).into()),
            _ => params.index.cast().at(len.min((place - 1).into())).read(),
        };
        top.at((places + place) >> (place.trailing_zeros() + 1)).write(key);
        place += THREADS;
    }
}

/// How many keys are less than each of the `sought`, by the tree.
///
/// # Safety
/// The index is written, and a barrier has followed [`load_top`].
#[inline(always)]
unsafe fn descend<K: Key>(params: &Params, top: Shared<K>, sought: [K; ROWS]) -> [u64; ROWS] {
    let mut nodes = [1; ROWS];
    for _ in 0..opaque(params.top_bits) {
        for row in 0..ROWS {
            nodes[row] = 2 * nodes[row] + u32::from(top.at(nodes[row]).read() < sought[row]);
        }
    }
    let mut places = nodes.map(|leaf| u64::from(leaf - (1 << params.top_bits)));
    let step_down = |places: [u64; ROWS], nodes: [[K; NODE]; ROWS], keys: usize| {
        core::array::from_fn(|row| {
            let less: u32 =
                nodes[row][..keys].iter().map(|&key| u32::from(key < sought[row])).sum();
            (places[row] << NODE_BITS) + u64::from(less)
        })
    };
    let (mut level, mut keys) = (params.levels, params.index.cast::<K>());
    while level > 1 {
        no_unroll();
        (level, keys) = (level - 1, keys.at(level_room(params.len, level)));
        // A node's last key is in the level above, and is not less.
        places =
            step_down(places, places.map(|place| keys.cast().at(place).read_vector()), NODE - 1);
    }
    if level == 0 {
        return places;
    }
    let leaves = params.keys.cast::<[K; NODE]>();
    let are_whole = places.iter().all(|&place| place < params.len >> NODE_BITS);
    let nodes = if are_whole && leaves.is_vector_aligned() {
        let numbers = places.map(|place| leaves.at(place).read_vector());
        numbers.map(|leaf| leaf.map(|number| number.encode(params.recoding)))
    } else {
        places.map(|place| {
            core::array::from_fn(|key| params.key(0, (place << NODE_BITS) + key as u64))
        })
    };
    step_down(places, nodes, NODE)
}

/// The same, by a binary search.
///
/// # Safety
/// The keys may be read.
#[inline(always)]
unsafe fn bisect<K: Key>(params: &Params, sought: [K; ROWS]) -> [u64; ROWS] {
    let (mut places, mut step) = ([0; ROWS], (params.len + 1).next_power_of_two() / 2);
    while step > 0 {
        no_unroll();
        let keys = places.map(|place| params.key::<K>(0, place + step - 1));
        for row in 0..ROWS {
            places[row] += if keys[row] < sought[row] { step } else { 0 };
        }
        step /= 2;
    }
    places
}
