//! How a sweep divides its input among blocks.

use warpwise_kernels::kernels::sort::sweep;
use warpwise_kernels::tuning::{SWEEP_MAX_THREADS, SWEEP_MIN_THREADS, Shape, WARP_SIZE};

use crate::DeviceInfo;

/// Large tiles pay only once every multiprocessor gets this many.
const LARGE_TILES_PER_MULTIPROCESSOR: usize = 2;

/// The two sizes of block that a device uses: the least there is, and the most that fits it.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    key_bytes: usize,
    value_bytes: usize,
    large_threads: u32,
    /// The shortest input that gets large blocks.
    large_from: usize,
}

impl Tiling {
    pub fn new(device: &DeviceInfo, key_bytes: usize, value_bytes: usize) -> Self {
        let large_threads = (SWEEP_MIN_THREADS..=SWEEP_MAX_THREADS)
            .step_by(WARP_SIZE as usize)
            .filter(|&threads| {
                sweep::shared_bytes(threads, key_bytes, value_bytes)
                    <= device.shared_bytes_per_block
            })
            .fold(SWEEP_MIN_THREADS, u32::max);
        let large_tile = sweep::shape(key_bytes, value_bytes).tile_len(large_threads);
        let large_from = LARGE_TILES_PER_MULTIPROCESSOR * device.multiprocessors * large_tile;
        Self { key_bytes, value_bytes, large_threads, large_from }
    }

    pub fn threads(self, len: usize) -> u32 {
        if len < self.large_from { SWEEP_MIN_THREADS } else { self.large_threads }
    }

    pub fn shared_bytes(self, len: usize) -> usize {
        sweep::shared_bytes(self.threads(len), self.key_bytes, self.value_bytes)
    }

    pub fn tile_len(self, len: usize) -> usize {
        let shape: Shape = sweep::shape(self.key_bytes, self.value_bytes);
        shape.tile_len(self.threads(len))
    }

    pub fn tiles(self, len: usize) -> usize {
        len.div_ceil(self.tile_len(len))
    }

    /// The most tiles of any input up to `capacity`: a shorter one may have more, being in small ones.
    pub fn most_tiles(self, capacity: usize) -> usize {
        self.tiles(capacity).max(self.tiles(capacity.min(self.large_from - 1)))
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// The shared memory of a block on sm_75, sm_86, sm_80 and sm_90.
    pub const SHARED_KB: [usize; 4] = [64, 99, 163, 227];

    pub fn card(shared_kb: usize) -> DeviceInfo {
        DeviceInfo {
            index: 0,
            name: String::new(),
            compute_capability: (7, 5),
            memory_bytes: 0,
            multiprocessors: 2,
            shared_bytes_per_block: shared_kb * 1024,
        }
    }

    #[test]
    fn blocks_fit_every_card_and_the_scratch_covers_every_shorter_input() {
        for shared_kb in SHARED_KB {
            for (key_bytes, value_bytes) in [(4, 0), (4, 4), (4, 8), (8, 0), (8, 4), (8, 8)] {
                let tiling = Tiling::new(&card(shared_kb), key_bytes, value_bytes);
                let mut most = 0;
                for len in 0..3 * tiling.large_from {
                    most = most.max(tiling.tiles(len));
                    assert_eq!(tiling.most_tiles(len), most);
                    assert!(tiling.shared_bytes(len) <= shared_kb * 1024);
                }
            }
        }
    }

    #[test]
    fn more_shared_memory_gives_larger_blocks() {
        let threads =
            SHARED_KB.map(|shared_kb| Tiling::new(&card(shared_kb), 4, 4).threads(usize::MAX));
        assert_eq!(threads, [256, 416, 704, 768]);
    }
}
