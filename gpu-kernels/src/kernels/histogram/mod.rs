//! Histogram: each block counts in shared memory, and adds its counts to the output at the end.
//!
//! Bins that do not fit a block are counted in parts, by blocks that read the same items.

pub mod entry;
pub mod tuning;

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};

use self::tuning::THREADS;
use crate::Block;
use crate::intrinsics::memory::{Global, dynamic_shared_mem};
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, warp_id};
use crate::kernels::count::Count;
use crate::kernels::entry::params;
use crate::kernels::half::Half;
use crate::kernels::key::{Interval, Key};
use crate::warp::tile;

/// A position is a bin with this many bits of fraction.
pub const FRACTION_BITS: u32 = 10;
/// The most bins, so that a position and a margin add up to less than 2^32.
pub const MAX_BINS: usize = 1 << 20;

/// How an item finds its bin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mapping {
    /// Each key has its own.
    Direct,
    /// By the position of an integer.
    Integer,
    /// By the position of a float.
    Float,
}

/// The bins that items can fall in.
///
/// Arithmetic gives an item's position, which is off by at most a known margin. The edges are read
/// only if that leaves a doubt, so they decide exactly and cost little.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Bins {
    /// The keys that fall in any bin.
    pub interval: Interval,
    /// For each bin, how far its first key lies into the interval.
    pub edges: Global<()>,
    /// The float at position 0.
    pub origin: f64,
    /// Positions to a unit of the items. It is finite as an `f32`.
    pub scale: f64,
    /// The most that the position of an edge differs from its bin's.
    pub margin: u32,
    /// The number of bins.
    pub count: u32,
    /// A [`Mapping`].
    pub mapping: u32,
    /// The format of items that are half floats.
    pub half: Half,
}

impl Bins {
    /// It never falls as the item rises. `offset` is how far the item's key lies into the interval.
    #[inline(always)]
    pub fn position<K: Key>(&self, is_float: bool, item: K, offset: K) -> u32 {
        let position = match is_float {
            true => item.scale_float(self.half, self.origin, self.scale),
            false => offset.scale_integer(self.scale),
        };
        position.min((self.count << FRACTION_BITS) - 1)
    }

    /// # Safety
    /// The edges may be read.
    #[inline(always)]
    unsafe fn search<K: Key>(&self, position: u32, offset: K) -> u32 {
        let mut first = position.saturating_sub(self.margin + 1) >> FRACTION_BITS;
        let mut last = ((position + self.margin) >> FRACTION_BITS).min(self.count - 1);
        while first < last {
            no_unroll();
            let middle = last - (last - first) / 2;
            if offset < self.edges.cast::<K>().at(middle.into()).read() {
                last = middle - 1;
            } else {
                first = middle;
            }
        }
        first
    }
}

params! {
    /// The arguments of [`histogram`].
    pub struct Params<K> {
        /// `len` items.
        pub input: Global<K>,
        /// The number of items.
        pub len: u64,
        /// How many of them count.
        pub count: Count,
        /// A zero for each bin.
        pub counts: Global<u64>,
        /// The bins.
        pub bins: Bins,
        /// The parts that they are counted in.
        pub parts: u32,
        /// The bins of a part.
        pub part_len: u32,
    }
}

/// # Safety
/// Blocks have `THREADS` and a shared word for each bin of a part. Each part has equally many,
/// and so many that none gets 2^32 items. Nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn histogram<K: Key, const ROWS: usize, const RUN: usize>(params: Params<K>) {
    let block = Block::of::<THREADS, 1>();
    let (bins, parts) = (params.bins, params.parts.max(1));
    let (reader, readers) = (block_idx_x() / parts, grid_dim_x() / parts);
    let first_bin = block_idx_x() % parts * params.part_len;
    let counters = dynamic_shared_mem::<u32>();
    let for_each_bin = |visit: &dyn Fn(u32)| {
        let mut bin = thread_idx_x();
        while bin < params.part_len {
            visit(bin);
            bin += THREADS;
        }
    };
    for_each_bin(&|bin| counters.at(bin).write(0));
    block.sync();

    let (len, warp_tile) = (params.count.of(params.len), u64::from(tile::len(ROWS, RUN)));
    let mut at = u64::from(warp_id() * readers + reader) * warp_tile;
    while at < len {
        let items = tile::load::<K, ROWS, RUN>(params.input.at(at), len - at, K::FIRST);
        let present = tile::present::<ROWS, RUN>(len - at);
        let count_by = |bin_of: &dyn Fn(K, K) -> u32| {
            for row in 0..ROWS {
                for item in 0..RUN {
                    if let Some(offset) = bins.interval.offset(items[row][item])
                        && tile::has::<RUN>(present, row, item)
                    {
                        let bin = bin_of(items[row][item], offset).wrapping_sub(first_bin);
                        if bin < params.part_len {
                            counters.at(bin).increment();
                        }
                    }
                }
            }
        };
        if bins.mapping == Mapping::Direct as u32 {
            count_by(&|_, offset| offset.widen() as u32);
        } else if bins.mapping == Mapping::Integer as u32 {
            count_by(&|item, offset| bins.search(bins.position(false, item, offset), offset));
        } else {
            count_by(&|item, offset| bins.search(bins.position(true, item, offset), offset));
        }
        at += u64::from(readers * (THREADS / WARP_SIZE)) * warp_tile;
    }
    block.sync();

    for_each_bin(&|bin| {
        let count = counters.at(bin).read();
        if count != 0 {
            params.counts.at((first_bin + bin).into()).atomic().fetch_add(count.into(), Relaxed);
        }
    });
}
