//! Reading a window once, to see whether it needs sorting and where its buckets lie.

use bytemuck::{Pod, Zeroable};

use super::window::is_nearly_sorted;
use crate::intrinsics::memory::{Global, Shared, field};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::intrinsics::warp::{FULL_MASK, WARP_SIZE};
use crate::kernels::key::Key;
use crate::kernels::sort::Params;
use crate::kernels::sort::digits::Greatest;
use crate::kernels::sort::tuning::{FINISH_THREADS as THREADS, SURVEY_ROWS as ROWS};
use crate::warp::tile;
use crate::{Block, Max, Sum};

#[derive(Clone, Copy)]
pub enum Survey<K> {
    Sorted,
    NearlySorted,
    /// It is one bucket, with this least and this greatest key.
    Between([K; 2]),
    /// It is several, whose [`Heads`] are written. The keys of each agree in so many top bits.
    Buckets {
        shared_bits: u32,
    },
}

/// Where buckets start, in a row of 32 keys.
#[repr(C, align(8))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Heads {
    /// A bit for each key that is the first of its bucket.
    bits: u32,
    /// The last such key before the row, and the first one after it or else the window's end.
    before: u16,
    after: u16,
}

impl Heads {
    /// The start and the end of the bucket at `index`.
    ///
    /// # Safety
    /// The survey has found buckets, and a barrier has followed.
    #[inline(always)]
    pub unsafe fn bucket_at(heads: Shared<Self>, index: u32) -> [u32; 2] {
        let Self { bits, before, after } = heads.at(index / WARP_SIZE).read();
        let (row, later_lanes) = (index & !(WARP_SIZE - 1), FULL_MASK << 1 << (index % WARP_SIZE));
        let (earlier, later) = (bits & !later_lanes, bits & later_lanes);
        [
            earlier.checked_ilog2().map_or(before.into(), |lane| row + lane),
            if later == 0 { after.into() } else { row + later.trailing_zeros() },
        ]
    }
}

/// Surveys `len` keys. Those of one bucket differ only in the `unsorted` bits.
///
/// # Safety
/// The whole block calls this, and may read the keys. `heads` is free, and has room for them.
#[inline(always)]
pub unsafe fn take<K: Key>(
    block: Block,
    params: &Params,
    (keys, len): (Global<K>, u32),
    unsorted: K,
    heads: Shared<Heads>,
) -> Survey<K> {
    let (mut descents, mut has_head) = (0, false);
    let (mut least, mut greatest, mut differing) = (K::LAST, K::FIRST, K::FIRST);
    // Padding repeats the last key, which changes no answer.
    let last = keys.at((len - 1).into()).read();
    let thread = thread_idx_x();
    let (lane, warp) = (thread % WARP_SIZE, thread / WARP_SIZE);
    let mut start = warp * tile::len(ROWS, 1);
    while start < len {
        no_unroll();
        let previous = keys.at(start.saturating_sub(1).into()).read();
        let tile = tile::load::<K, ROWS, 1>(keys.at(start.into()), (len - start).into(), last);
        let tile = tile.map(|[number]| [number.encode(params.recoding)]);
        let mut predecessors = tile;
        tile::shift_in(&mut predecessors, previous.encode(params.recoding));
        let mut own_bits = 0;
        for row in 0..ROWS {
            let ([key], [predecessor]) = (tile[row], predecessors[row]);
            let is_head = key ^ predecessor > unsorted;
            descents += u32::from(key < predecessor);
            (least, greatest) = (least.min(key), greatest.max(key));
            differing = differing | if is_head { K::FIRST } else { key ^ predecessor };
            let bits = block.warp().ballot(is_head);
            own_bits = if lane == row as u32 { bits } else { own_bits };
        }
        if lane < ROWS as u32 && start + lane * WARP_SIZE < len {
            field!(heads.at(start / WARP_SIZE + lane), Heads, bits).write(own_bits);
        }
        has_head |= own_bits != 0;
        start += THREADS * ROWS as u32;
    }

    let totals = block.reduce::<Sum<u32>>(u32::from(has_head) << 16 | descents);
    let (is_one_bucket, descents) = (totals >> 16 == 0, totals & 0xffff);
    if is_nearly_sorted(descents, len) {
        return if descents == 0 { Survey::Sorted } else { Survey::NearlySorted };
    }
    let own = [!least, if is_one_bucket { greatest } else { differing }];
    let [complement, greatest] = block.reduce::<Greatest<K, 2>>(own);
    if is_one_bucket {
        return Survey::Between([!complement, greatest]);
    }
    link_rows(block, heads, len);
    Survey::Buckets { shared_bits: greatest.leading_zeros() }
}

/// Tells each row of the nearest heads outside it.
///
/// # Safety
/// The whole block calls this, behind a barrier that follows the writing of the bits.
#[inline(always)]
unsafe fn link_rows(block: Block, heads: Shared<Heads>, len: u32) {
    // A thread has one row counted from the front, and one from the back.
    let rows = len.div_ceil(WARP_SIZE);
    let front = thread_idx_x();
    let back = (rows - 1).wrapping_sub(front);
    let bits = |row: u32| if front < rows { field!(heads.at(row), Heads, bits).read() } else { 0 };
    let last_head = bits(front).checked_ilog2().map_or(0, |lane| front * WARP_SIZE + lane);
    let first_from_end = match bits(back) {
        0 => 0,
        bits => len - back * WARP_SIZE - bits.trailing_zeros(),
    };
    let before = block.scan::<Max<u32>>(last_head).prefix;
    let after = len - block.scan::<Max<u32>>(first_from_end).prefix;
    if front < rows {
        field!(heads.at(front), Heads, before).write(before as u16);
        field!(heads.at(back), Heads, after).write(after as u16);
    }
}
