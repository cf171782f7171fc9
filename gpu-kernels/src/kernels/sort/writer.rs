//! Writing a sweep's sorted tile to its scattered places.
//!
//! A long tile goes run by run, which keeps to the cache lines of the output. The runs of a short
//! tile are a few items each, so there every thread writes items of its own.

use bytemuck::Pod;

use super::digits::Digit;
use crate::Block;
use crate::block::runs::{Run, write_runs};
use crate::intrinsics::memory::{Global, Shared, field};
use crate::intrinsics::thread::{block_dim_x, thread_idx_x};
use crate::kernels::key::Key;
use crate::kernels::sort::tuning::{RADIX, SHORT_SWEEP_ROWS};

pub(super) type Runs = [Run; RADIX];

pub(super) struct Writer<const ROWS: usize> {
    runs: Shared<Runs>,
    sorted: Shared<()>,
    present: u32,
    /// Each warp's part of the work, in a long tile.
    share: u32,
    /// Where this thread's items go, of a short one.
    targets: [u32; SHORT_SWEEP_ROWS],
}

impl<const ROWS: usize> Writer<ROWS> {
    /// # Safety
    /// The runs and `present` sorted keys may be read.
    #[inline(always)]
    pub unsafe fn new<K: Key>(
        block: Block,
        runs: Shared<Runs>,
        keys: Shared<K>,
        present: u32,
        digit: Digit,
    ) -> Self {
        let mut targets = [0; SHORT_SWEEP_ROWS];
        if ROWS == SHORT_SWEEP_ROWS {
            for row in 0..SHORT_SWEEP_ROWS {
                let index = row as u32 * block_dim_x() + thread_idx_x();
                let shift = field!(runs.item(digit.of(keys.at(index).read())), Run, shift);
                targets[row] = index.wrapping_add(shift.cast().read());
            }
        }
        let overhead = field!(runs.item(RADIX as u32 - 1), Run, overhead).read();
        let share = (present + overhead).div_ceil(block.warps().max(1));
        Self { runs, sorted: keys.cast(), present, share, targets }
    }

    /// # Safety
    /// The whole block calls this. The sorted items may be read, and their places written.
    #[inline(always)]
    pub unsafe fn write<T: Pod>(&self, output: Global<T>, convert: impl Fn(T) -> T) {
        if ROWS != SHORT_SWEEP_ROWS {
            return write_runs(self.runs, self.sorted.cast(), self.share, output, convert);
        }
        for row in 0..SHORT_SWEEP_ROWS {
            let index = row as u32 * block_dim_x() + thread_idx_x();
            let item = convert(self.sorted.cast::<T>().at(index).read());
            if index < self.present {
                output.at(self.targets[row].into()).write(item);
            }
        }
    }
}
