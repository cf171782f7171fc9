//! The shape of a launch.

use crate::lanes::WARP;

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// A block's threads along x, y and z.
    pub block: [u32; 3],
    /// A block's dynamic shared memory.
    pub shared_bytes: usize,
}

impl Launch {
    /// A launch with no dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0 }
    }

    /// A launch along x alone, with no dynamic shared memory.
    pub fn linear(blocks: u32, threads: u32) -> Self {
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }

    /// Gives each block this much dynamic shared memory.
    pub fn with_shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    pub(crate) fn blocks(&self) -> usize {
        self.grid.iter().map(|&extent| extent as usize).product()
    }

    pub(crate) fn block_threads(&self) -> usize {
        self.block.iter().map(|&extent| extent as usize).product()
    }

    pub(crate) fn block_warps(&self) -> usize {
        self.block_threads().div_ceil(WARP)
    }
}

/// The position of item number `index` in a grid or a block.
pub fn coordinates(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}
