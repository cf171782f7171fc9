//! How a sort divides its input among blocks.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::WARP_SIZE;
use warpwise_kernels::__private::bounds::SharedLimit;
use warpwise_kernels::__private::shape::register_bytes;
use warpwise_kernels::__private::sort::segments::Lists;
use warpwise_kernels::__private::sort::tuning::{
    CENSUS_SHARE, FINISH_THREADS, HISTOGRAM_BUSY_WARPS, HISTOGRAM_STATIC_SHARED_BYTES,
    HISTOGRAM_THREADS, SHORT_SWEEP_BYTES, SHORT_SWEEP_ROWS, STATIC_SHARED_BYTES, SWEEP_MAX_THREADS,
    SWEEP_MIN_THREADS, SWEEP_PAIRED_ITEM_BYTES, SWEEP_PAIRED_WAVES, TINY_BLOCKS, TINY_THREADS,
    histogram_shape, sweep_rows,
};
use warpwise_kernels::__private::sort::{
    Mark, States, census, finish, fit, histogram, most_marks, passes, sweep, tiny,
};

use crate::backend::DeviceInfo;

/// A block of the histogram counts in 32 bits.
const HISTOGRAM_BLOCK_LIMIT: usize = 1 << 31;

/// The shapes of a sort's launches on one device.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    key_bytes: usize,
    value_bytes: usize,
    multiprocessors: usize,
    limit: SharedLimit,
    /// The most items that a window may have, if more would fit.
    pub most_window: u32,
}

/// The launch of the histogram of one input.
#[derive(Clone, Copy, Debug)]
pub struct Histogram {
    pub samples: u32,
    pub launch: Launch,
}

/// The launch of the passes over one input.
#[derive(Clone, Copy, Debug)]
pub struct Passes {
    pub is_short: bool,
    pub tiles: usize,
    pub tile_len: usize,
    pub launch: Launch,
}

/// The launch of the finish.
#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub window_capacity: u32,
    pub launch: Launch,
}

impl Tiling {
    pub fn new(device: &DeviceInfo, key_bytes: usize, value_bytes: usize) -> Self {
        let limit = SharedLimit(device.shared_bytes_per_block);
        Self {
            key_bytes,
            value_bytes,
            multiprocessors: device.multiprocessors,
            limit,
            most_window: u32::MAX,
        }
    }

    /// The one launch that sorts `len` items, if they are so few.
    pub fn tiny(self, len: usize) -> Option<Launch> {
        let blocks = len.div_ceil(WARP_SIZE as usize);
        let shared_bytes = || tiny::shared_bytes(len, self.key_bytes);
        (blocks <= TINY_BLOCKS as usize * self.multiprocessors
            && shared_bytes() <= fit::dynamic_bytes(self.limit, 1))
        .then(|| Launch::linear(blocks as u32, TINY_THREADS).with_shared_bytes(shared_bytes()))
    }

    pub fn histogram(self, len: usize) -> Histogram {
        let extra_static = HISTOGRAM_STATIC_SHARED_BYTES - STATIC_SHARED_BYTES;
        // Each pair of samples then stands for one key in a bucket.
        let wanted = len.isqrt();
        let (samples, table_bytes) =
            census::size(wanted, fit::dynamic_bytes(self.limit, 1) - extra_static);

        let census_blocks = histogram::census_blocks(self.key_bytes) as usize;
        let tile = histogram_shape(self.key_bytes).tile_len(HISTOGRAM_BUSY_WARPS * WARP_SIZE);
        let is_spared = self.multiprocessors >= CENSUS_SHARE * census_blocks;
        let most = self.multiprocessors - if is_spared { census_blocks } else { 0 };
        let blocks = len.div_ceil(tile).min(most).max(len.div_ceil(HISTOGRAM_BLOCK_LIMIT));
        let launch = Launch::linear((census_blocks + blocks) as u32, HISTOGRAM_THREADS)
            .with_shared_bytes(table_bytes.max(histogram::SHARED_BYTES));
        Histogram { samples, launch }
    }

    pub fn finish(self) -> Finish {
        let blocks = fit::finish(self.limit).blocks;
        let most = fit::dynamic_bytes(self.limit, blocks);
        let window_capacity =
            finish::capacity(most, self.key_bytes, self.value_bytes).min(self.most_window);
        let wanted = finish::shared_bytes(window_capacity, self.key_bytes, self.value_bytes);
        let launch = Launch::linear(blocks * self.multiprocessors as u32, FINISH_THREADS);
        Finish { window_capacity, launch: launch.with_shared_bytes(wanted) }
    }

    /// Blocks are as large as fits, and then as small as keeps the number of waves, so that the
    /// last wave is full.
    pub fn passes(self, len: usize) -> Passes {
        let is_short = len <= self.longest_short();
        let (rows, most) = (self.rows(is_short), self.most_threads(is_short));
        let waves = len.div_ceil(self.multiprocessors * rows * most as usize).max(1);
        let fills_pairs =
            len >= 2 * waves * self.multiprocessors * rows * SWEEP_MIN_THREADS as usize;
        let is_paired =
            !is_short && SWEEP_PAIRED_WAVES.contains(&waves) && fills_pairs && self.can_pair();
        let resident = self.multiprocessors << u32::from(is_paired);
        let threads = len.div_ceil(waves * resident * rows) as u32;
        let threads = threads.next_multiple_of(WARP_SIZE).max(SWEEP_MIN_THREADS);
        let tiles = len.div_ceil(rows * threads as usize);
        let shared_bytes = sweep::shared_bytes(threads, rows, self.item_bytes());
        let launch =
            Launch::linear(tiles.min(resident) as u32, threads).with_shared_bytes(shared_bytes);
        Passes { is_short, tiles, tile_len: rows * threads as usize, launch }
    }

    /// The bytes of the marks, and of the five lists for segments. The last list also holds the
    /// look-back states.
    pub fn table_sizes(self, capacity: usize) -> [usize; 6] {
        let Finish { window_capacity, launch } = self.finish();
        let [segments, spans, windows, splitters, counts] =
            Lists::sizes(capacity, self.key_bytes, window_capacity);
        [
            most_marks(capacity, window_capacity, launch.grid[0]) * size_of::<Mark>(),
            segments,
            spans,
            windows,
            splitters,
            counts.max(self.most_tiles(capacity) * size_of::<States>()),
        ]
    }

    /// At least the tiles of any input up to `capacity`.
    fn most_tiles(self, capacity: usize) -> usize {
        let bound = |len: usize, is_short: bool| {
            let tiles = |threads: u32| len.div_ceil(self.rows(is_short) * threads as usize);
            let waves = tiles(self.most_threads(is_short)).div_ceil(self.multiprocessors);
            let paired_waves = if is_short { 0 } else { waves.min(*SWEEP_PAIRED_WAVES.end()) };
            (waves.max(2 * paired_waves) * self.multiprocessors).min(tiles(SWEEP_MIN_THREADS))
        };
        bound(capacity.min(self.longest_short()), true).max(bound(capacity, false))
    }

    /// The longest input whose tiles can be numbered.
    pub fn max_len(self) -> u64 {
        passes::MAX_TILES / 2 * self.rows(false) as u64 * u64::from(self.most_threads(false))
    }

    pub fn longest_short(self) -> usize {
        self.multiprocessors * SHORT_SWEEP_BYTES / register_bytes(self.item_bytes())
    }

    fn can_pair(self) -> bool {
        let threads = SWEEP_MAX_THREADS / 2;
        self.item_bytes() <= SWEEP_PAIRED_ITEM_BYTES
            && sweep::shared_bytes(threads, self.rows(false), self.item_bytes())
                <= fit::dynamic_bytes(self.limit, 2)
    }

    fn most_threads(self, is_short: bool) -> u32 {
        let bounds = if is_short { fit::short } else { fit::long };
        bounds(self.limit, self.key_bytes, self.value_bytes).threads
    }

    fn rows(self, is_short: bool) -> usize {
        if is_short { SHORT_SWEEP_ROWS } else { sweep_rows(self.key_bytes, self.value_bytes) }
    }

    /// Keys and values take turns in shared memory, so the wider decides.
    fn item_bytes(self) -> usize {
        self.key_bytes.max(self.value_bytes)
    }
}

#[cfg(test)]
mod tests {
    use warpwise_kernels::__private::sort::Control;

    use super::*;

    /// The shared memory of a block on sm_75, sm_86, sm_80 and sm_90.
    const SHARED_KB: [usize; 4] = [64, 99, 163, 227];
    /// The bytes of a key and of a value.
    const WIDTHS: [(usize, usize); 6] = [(4, 0), (4, 4), (4, 8), (8, 0), (8, 4), (8, 8)];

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
            for (key_bytes, value_bytes) in WIDTHS {
                let tiling = Tiling::new(&card(shared_kb), key_bytes, value_bytes);
                let mut most = 0;
                for len in (1..400_000).step_by(7) {
                    let passes = tiling.passes(len);
                    most = most.max(passes.tiles);
                    assert!(most <= tiling.most_tiles(len), "{len}");
                    for launch in
                        [passes.launch, tiling.tiny(len).unwrap_or(tiling.finish().launch)]
                    {
                        assert!(launch.shared_bytes + STATIC_SHARED_BYTES <= shared_kb * 1024);
                    }
                }
            }
        }
    }

    #[test]
    fn the_scratch_on_an_h100_is_what_the_manual_says() {
        let h100 = DeviceInfo { multiprocessors: 132, ..card(227) };
        for (key_bytes, value_bytes) in WIDTHS {
            let tiling = Tiling::new(&h100, key_bytes, value_bytes);
            for len in (1..1 << 23).step_by(1009).chain((1 << 23..1 << 30).step_by(100_003)) {
                let copy = len * (key_bytes + value_bytes);
                let extra = size_of::<Control>() + tiling.table_sizes(len).iter().sum::<usize>();
                let percent = if len < 1 << 25 { 15 } else { 4 };
                assert!(extra <= (copy * percent / 100).max(320 << 10), "{extra} beside {copy}");
            }
        }
    }

    #[test]
    fn the_last_wave_is_full() {
        let tiling = Tiling::new(&card(227), 4, 0);
        let of = |len| (tiling.passes(len).tiles, tiling.passes(len).launch.block[0]);
        assert_eq!(
            [10_000, 20_000, 72_000, 120_000].map(of),
            [(3, 448), (3, 864), (3, 512), (6, 448)]
        );
    }

    #[test]
    fn more_shared_memory_gives_larger_blocks() {
        let threads =
            SHARED_KB.map(|shared_kb| Tiling::new(&card(shared_kb), 4, 4).most_threads(false));
        assert_eq!(threads, [256, 416, 704, 768]);
    }
}
