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
    /// A cluster's blocks along x, y and z. With `None` they are what the kernel declares, or one.
    pub cluster: Option<[u32; 3]>,
    /// Whether all blocks run at once, and may meet at `grid.sync()`.
    pub is_cooperative: bool,
}

impl Launch {
    /// A launch with no dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0, cluster: None, is_cooperative: false }
    }

    /// A launch along x alone, with no dynamic shared memory.
    pub fn linear(blocks: u32, threads: u32) -> Self {
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }

    /// Gives each block this much dynamic shared memory.
    pub fn with_shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    /// Groups the blocks in clusters of this shape, which must divide the grid.
    pub fn with_cluster(self, cluster: [u32; 3]) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// Makes the launch cooperative. It is then refused unless all its blocks fit the device at once.
    pub fn cooperative(self) -> Self {
        Self { is_cooperative: true, ..self }
    }

    pub(crate) fn blocks(&self) -> usize {
        volume(self.grid)
    }

    pub(crate) fn block_threads(&self) -> usize {
        volume(self.block)
    }

    pub(crate) fn block_warps(&self) -> usize {
        self.block_threads().div_ceil(WARP)
    }

    pub(crate) fn cluster_shape(&self) -> [u32; 3] {
        self.cluster.unwrap_or([1; 3])
    }

    pub(crate) fn cluster_blocks(&self) -> usize {
        volume(self.cluster_shape())
    }

    /// Clusters along x, y and z.
    pub(crate) fn clusters(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.grid[axis] / self.cluster_shape()[axis])
    }

    /// A block's place in the grid. Blocks are numbered cluster by cluster.
    pub(crate) fn block_position(&self, block: u32) -> [u32; 3] {
        let (shape, size) = (self.cluster_shape(), self.cluster_blocks() as u32);
        let cluster = coordinates(block / size, self.clusters());
        let within = coordinates(block % size, shape);
        std::array::from_fn(|axis| cluster[axis] * shape[axis] + within[axis])
    }
}

fn volume(extents: [u32; 3]) -> usize {
    extents.iter().fold(1, |product, &extent| product.saturating_mul(extent as usize))
}

/// The position of item number `index` in a grid or a block.
pub fn coordinates(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}
