//! Reading candidates: from the keys of a line, or from those that the grid has kept of it.

use core::ops::Range;

use super::Params;
use super::candidate::Candidate;
use super::tuning::THREAD_BYTES;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, LINE_BYTES};
use crate::intrinsics::thread::no_unroll;
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::key::{Key, Recoding};
use crate::kernels::lines::Line;
use crate::{Block, Sum};

/// The most candidates that a thread holds.
const MAX_ROWS: usize = THREAD_BYTES / size_of::<u64>();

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
    const ROWS: usize = THREAD_BYTES / size_of::<E>();
    const TILE: u64 = Self::ROWS as u64 * WARP_SIZE as u64;

    #[inline(always)]
    pub fn of_line(params: &Params, line: Line) -> Self {
        let (keys, stride) = (params.keys.cast().at(line.start), params.lines.inner);
        Self { keys, stride, recoding: params.recoding, kept: Global::NULL, len: line.len }
    }

    #[inline(always)]
    pub fn with_kept(self, kept: Global<E>, len: u64) -> Self {
        Self { kept, len, ..self }
    }

    /// # Safety
    /// The `indices` are below the length.
    #[inline(always)]
    pub unsafe fn read<const N: usize>(self, indices: [u64; N]) -> [E; N] {
        if !self.kept.is_null() {
            return indices.map(|index| self.kept.at(index).read());
        }
        let numbers = indices.map(|index| self.keys.at(index * self.stride).read());
        core::array::from_fn(|at| E::new(numbers[at].encode(self.recoding), indices[at], 0))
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
        let (warp, step) = (block.warp(), u64::from(block.warps()) * Self::TILE);
        // Tiles start at multiples of their length, and so never straddle one of 2^32.
        let mut start = range.start - range.start % Self::TILE + u64::from(warp_id()) * Self::TILE;
        while start < range.end {
            no_unroll();
            let tile = self.load(start, &range, step);
            start += step;
            let meeting = opaque(
                (0..Self::ROWS).fold(0, |rows, row| rows | u32::from(tile[row] <= bound) << row),
            );
            if warp.ballot(meeting != 0) == 0 {
                continue;
            }
            let scanned = warp.scan::<Sum<u32>>(meeting.count_ones());
            let first = warp.shuffle(if lane_id() == 0 { reserve(scanned.total) } else { 0 }, 0);
            if first + scanned.total > room {
                return;
            }
            let mut place = first + scanned.prefix;
            for row in 0..Self::ROWS {
                if meeting >> row & 1 != 0 {
                    put(place, tile[row]);
                    place += 1;
                }
            }
        }
    }

    /// The warp's tile at `start`, padded outside `range`. It prefetches the one `ahead`.
    #[inline(always)]
    unsafe fn load(self, start: u64, range: &Range<u64>, ahead: u64) -> [E; MAX_ROWS] {
        let (first, offset) = (start + u64::from(lane_id()), |row: usize| row as u32 * WARP_SIZE);
        let candidate =
            |number: K, row: usize| E::new(number.encode(self.recoding), first, offset(row));
        let (mut numbers, mut tile) = ([K::FIRST; MAX_ROWS], [E::NONE; MAX_ROWS]);
        let is_whole = range.start <= start && start + Self::TILE <= range.end;
        if is_whole && self.stride == 1 && self.kept.is_null() {
            for row in 0..Self::ROWS {
                numbers[row] = self.keys.at(first).at(offset(row).into()).read();
            }
            let next = u64::from(lane_id() * LINE_BYTES) / size_of::<K>() as u64;
            if next < Self::TILE && start + ahead + next < range.end {
                self.keys.at(start + ahead + next).prefetch();
            }
            for row in 0..Self::ROWS {
                tile[row] = candidate(numbers[row], row);
            }
            return tile;
        }

        let [from, to] =
            [range.start, range.end].map(|end| end.saturating_sub(first).min(Self::TILE) as u32);
        let inside =
            !u32::MAX.unbounded_shl(to.div_ceil(WARP_SIZE)) & u32::MAX << from.div_ceil(WARP_SIZE);
        let is_inside = |row: usize| opaque(inside & 1 << row) != 0;
        if !self.kept.is_null() {
            let kept = self.kept.at(first).opaque();
            for row in 0..Self::ROWS {
                if is_inside(row) {
                    tile[row] = kept.at(offset(row).into()).read();
                }
            }
            return tile;
        }
        let mut key = self.keys.at(first * self.stride);
        for row in 0..Self::ROWS {
            key = key.opaque();
            if is_inside(row) {
                numbers[row] = key.read();
            }
            key = key.at(u64::from(WARP_SIZE) * self.stride);
        }
        for row in 0..Self::ROWS {
            tile[row] = if is_inside(row) { candidate(numbers[row], row) } else { E::NONE };
        }
        tile
    }
}
