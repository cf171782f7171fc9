//! Reading candidates: from the keys of a line, or from those that the grid has kept of it.

use core::ops::Range;

use super::Params;
use super::candidate::Candidate;
use super::tuning::{CHUNK, LOOSE_BATCH, ROWS};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, LINE_BYTES};
use crate::intrinsics::thread::no_unroll;
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::key::{Key, Recoding};
use crate::kernels::lines::Line;
use crate::{Block, Sum, unrolled};

/// The items that a warp looks at together.
const TILE: u64 = ROWS as u64 * WARP_SIZE as u64;

#[derive(Clone, Copy)]
pub struct Source<K, E> {
    keys: Global<K>,
    stride: u64,
    recoding: Recoding,
    /// Null unless these are read in place of the keys.
    kept: Global<E>,
    pub len: u64,
}

impl<K: Key, E: Candidate> Source<K, E> {
    #[inline(always)]
    pub fn of_line(params: &Params, line: Line) -> Self {
        let (keys, stride) = (params.keys.cast().at(line.start), params.lines.inner);
        Self { keys, stride, recoding: params.recoding, kept: Global::NULL, len: line.len }
    }

    #[inline(always)]
    pub fn with_kept(self, kept: Global<E>, len: u64) -> Self {
        Self { kept, len, ..self }
    }

    /// Starts moving the first tile of each warp into L2.
    ///
    /// # Safety
    /// The keys may be read.
    #[inline(always)]
    pub unsafe fn prefetch(self, block: Block) {
        if self.stride == 1 && self.kept.is_null() {
            block.prefetch(self.keys, self.len, 0, block.warps() * TILE as u32);
        }
    }

    /// # Safety
    /// The `indices` are below the length.
    #[inline(always)]
    pub unsafe fn read<const N: usize>(self, indices: [u64; N]) -> [E; N] {
        if !self.kept.is_null() {
            return unrolled::map(indices, |index| self.kept.at(index).read());
        }
        let numbers = unrolled::map(indices, |index| self.keys.at(index * self.stride).read());
        unrolled::array(|at| E::new(numbers[at].encode(self.recoding), indices[at]))
    }

    /// For each of the `indices`, the best of the aligned `CHUNK` keys that it is among.
    ///
    /// # Safety
    /// The keys are contiguous, and each chunk lies within them.
    #[inline(always)]
    pub unsafe fn read_chunks<const N: usize>(self, indices: [u64; N]) -> [E; N] {
        let skew = self.keys.address() / size_of::<K>() as u64;
        let firsts = unrolled::map(indices, |index| index - (index + skew) % CHUNK as u64);
        let chunks =
            unrolled::map(firsts, |first| self.keys.at(first).cast::<[K; CHUNK]>().read_vector());
        unrolled::array(|at| {
            let candidate = |item: usize| {
                E::new(chunks[at][item].encode(self.recoding), firsts[at] + item as u64)
            };
            (1..CHUNK).fold(candidate(0), |best, item| best.min(candidate(item)))
        })
    }

    /// Passes on the candidates in `range` that meet `bound`, in no order. For those of a warp's
    /// tile, one lane asks `reserve` for the first of so many places. Each then goes to `put`,
    /// unless they would not all be below `room`; the warp then stops.
    ///
    /// # Safety
    /// The whole block calls this with the same arguments, and the range lies within the length.
    #[inline(always)]
    pub unsafe fn filter(
        self,
        block: Block,
        (range, bound): (Range<u64>, E),
        (room, reserve): (u32, impl Fn(u32) -> u32),
        put: impl Fn(u32, E),
    ) {
        let (warp, step) = (block.warp(), u64::from(block.warps()) * TILE);
        let mut start = range.start + u64::from(warp_id()) * TILE;
        while start < range.end {
            no_unroll();
            let (first, (mut rows, keys)) =
                (start + u64::from(lane_id()), self.meeting(start..range.end, bound, step));
            start += step;
            if warp.ballot(rows != 0) == 0 {
                continue;
            }
            let scanned = warp.scan::<Sum<u32>>(rows.count_ones());
            let reserved = warp.shuffle(if lane_id() == 0 { reserve(scanned.total) } else { 0 }, 0);
            if reserved + scanned.total > room {
                return;
            }
            let mut place = reserved + scanned.prefix;
            while rows != 0 {
                no_unroll();
                let row = rows.trailing_zeros();
                let index = first + u64::from(row * WARP_SIZE);
                let candidate = match keys {
                    Some(keys) => E::new(unrolled::select(keys, row), index),
                    None => self.read([index])[0],
                };
                put(place, candidate);
                (place, rows) = (place + 1, rows & (rows - 1));
            }
        }
    }

    /// A bit for each row of the tile at the start of `range` in which this lane's item meets `bound`,
    /// and a plain tile's keys of 16 or 32 bits. Wider ones would spill, and LLVM puts bytes in local memory.
    /// It prefetches the tile that is so far `ahead`.
    ///
    /// # Safety
    /// The range is not empty, and lies within the length.
    #[inline(always)]
    unsafe fn meeting(self, range: Range<u64>, bound: E, ahead: u64) -> (u32, Option<[K; ROWS]>) {
        let (first, offset) =
            (range.start + u64::from(lane_id()), |row: usize| row as u32 * WARP_SIZE);
        // Unless the bound's own item is in the tile, the key alone decides.
        let (limit, index) = bound.split::<K>();
        let (takes_ties, takes_no_ties) = (range.start + TILE - 1 <= index, index < range.start);
        let is_plain = range.start + TILE <= range.end && self.stride == 1 && self.kept.is_null();
        if is_plain && (takes_ties || takes_no_ties) {
            let numbers: [K; ROWS] =
                unrolled::array(|row| self.keys.at(first).at(offset(row).into()).read());
            let next = u64::from(lane_id() * LINE_BYTES) / size_of::<K>() as u64;
            if next < TILE && range.start + ahead + next < range.end {
                self.keys.at(range.start + ahead + next).prefetch();
            }
            let last = limit.minus(K::narrow(takes_no_ties.into()));
            let keys = unrolled::map(numbers, |number| number.encode(self.recoding));
            let rows = (0..ROWS).fold(0, |rows, row| match keys[row] <= last {
                true => opaque(rows | 1 << row),
                false => rows,
            });
            return (
                if takes_no_ties && limit == K::FIRST { 0 } else { rows },
                Some(keys).filter(|_| matches!(K::BITS, 16 | 32)),
            );
        }

        let (mut rows, mut row) = (0, 0);
        while row < ROWS as u32 && range.start + u64::from(row * WARP_SIZE) < range.end {
            no_unroll();
            let index = |step: usize| first + u64::from(row * WARP_SIZE + offset(step));
            let batch =
                self.read::<LOOSE_BATCH>(unrolled::array(|step| index(step).min(range.end - 1)));
            for step in 0..LOOSE_BATCH {
                rows |= u32::from(batch[step] <= bound && index(step) < range.end)
                    << (row + step as u32);
            }
            row += opaque(LOOSE_BATCH as u32);
        }
        (rows, None)
    }
}
