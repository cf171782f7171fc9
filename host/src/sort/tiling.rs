//! How a sweep divides its input among blocks.

use warpwise_kernels::kernels::sort::sweep;
use warpwise_kernels::tuning::{
    STATIC_SHARED_BYTES, SWEEP_MAX_THREADS, SWEEP_MIN_THREADS, WARP_SIZE,
};

use crate::DeviceInfo;
use crate::backend::MAX_BLOCKS;

/// Picks the size of block for each length of input: the largest that fits the device, unless
/// smaller ones give more multiprocessors something to do.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    key_bytes: usize,
    value_bytes: usize,
    multiprocessors: usize,
    /// The largest block that fits the device.
    most_threads: u32,
}

impl Tiling {
    pub fn new(device: &DeviceInfo, key_bytes: usize, value_bytes: usize) -> Self {
        let most_threads = (SWEEP_MIN_THREADS..=SWEEP_MAX_THREADS)
            .step_by(WARP_SIZE as usize)
            .filter(|&threads| {
                sweep::shared_bytes(threads, key_bytes, value_bytes) + STATIC_SHARED_BYTES
                    <= device.shared_bytes_per_block
            })
            .fold(SWEEP_MIN_THREADS, u32::max);
        Self { key_bytes, value_bytes, multiprocessors: device.multiprocessors, most_threads }
    }

    pub fn threads(self, len: usize) -> u32 {
        let spread = len.div_ceil(self.multiprocessors * self.tile_of(WARP_SIZE));
        let threads = spread.saturating_mul(WARP_SIZE as usize).min(self.most_threads as usize);
        SWEEP_MIN_THREADS.max(threads as u32)
    }

    pub fn shared_bytes(self, len: usize) -> usize {
        sweep::shared_bytes(self.threads(len), self.key_bytes, self.value_bytes)
    }

    pub fn tiles(self, len: usize) -> usize {
        len.div_ceil(self.tile_of(self.threads(len)))
    }

    /// The most tiles of any input up to `capacity`: a shorter one may have more, being in small ones.
    pub fn most_tiles(self, capacity: usize) -> usize {
        let smallest = capacity.div_ceil(self.tile_of(SWEEP_MIN_THREADS));
        self.tiles(capacity).max(smallest.min(self.multiprocessors))
    }

    /// The longest input whose tiles fit one launch.
    pub fn max_len(self) -> u64 {
        MAX_BLOCKS * self.tile_of(self.most_threads) as u64
    }

    fn tile_of(self, threads: u32) -> usize {
        sweep::shape(self.key_bytes, self.value_bytes).tile_len(threads)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shared memory of a block on sm_75, sm_86, sm_80 and sm_90.
    const SHARED_KB: [usize; 4] = [64, 99, 163, 227];

    fn card(shared_kb: usize) -> DeviceInfo {
        DeviceInfo {
            index: 0,
            name: String::new(),
            compute_capability: (7, 5),
            memory_bytes: 0,
            is_emulator: false,
            multiprocessors: 3,
            shared_bytes_per_block: shared_kb * 1024,
        }
    }

    #[test]
    fn blocks_fit_every_card_and_the_scratch_covers_every_shorter_input() {
        for shared_kb in SHARED_KB {
            for (key_bytes, value_bytes) in [(4, 0), (4, 4), (4, 8), (8, 0), (8, 4), (8, 8)] {
                let tiling = Tiling::new(&card(shared_kb), key_bytes, value_bytes);
                let mut most = 0;
                for len in 0..10 * tiling.tile_of(tiling.most_threads) {
                    most = most.max(tiling.tiles(len));
                    assert_eq!(tiling.most_tiles(len), most);
                    assert!(tiling.shared_bytes(len) <= shared_kb * 1024);
                }
            }
        }
    }

    #[test]
    fn a_short_input_is_spread_over_the_multiprocessors() {
        let tiling = Tiling::new(&card(227), 4, 0);
        let of = |len| (tiling.tiles(len), tiling.threads(len));
        assert_eq!([1, 20_000, 72_000, 200_000].map(of), [(1, 256), (2, 256), (3, 512), (6, 768)]);
    }

    #[test]
    fn more_shared_memory_gives_larger_blocks() {
        let threads =
            SHARED_KB.map(|shared_kb| Tiling::new(&card(shared_kb), 4, 4).threads(usize::MAX));
        assert_eq!(threads, [256, 416, 704, 768]);
    }
}
