//! The sort pipeline: a histogram, the passes and a finish; or the finish alone.

use std::marker::PhantomData;

use bytemuck::{Zeroable, bytes_of};
use warpwise_kernels::kernels::sort::{Control, Items, Params, States, most_windows};
use warpwise_kernels::tuning::{HISTOGRAM_BLOCKS, HISTOGRAM_THREADS, Shape};

use super::Order;
use super::tiling::Tiling;
use crate::backend::Function;
use crate::scratch::Scratch;
use crate::{Element, Error, Launch, Result, Stream};

/// A block of the histogram counts in 32 bits.
const HISTOGRAM_BLOCK_LIMIT: usize = 1 << 31;

#[derive(Debug)]
pub struct Pipeline<K> {
    /// The histogram, the short passes and the long ones, as far as the capacity needs them.
    partitioners: [Option<Function>; 3],
    finish: Function,
    tiling: Tiling,
    capacity: usize,
    /// The control block, the look-back states, the starts of windows, spare keys, spare values,
    /// and a home for the keys.
    scratch: Scratch<6>,
    keys: PhantomData<K>,
}

impl<K: Element> Pipeline<K> {
    /// `value_bytes` is 0, 4 or 8. `key_copies` is 1, or 2 for sorts whose keys have no output.
    pub fn new(
        stream: &Stream,
        capacity: usize,
        value_bytes: usize,
        key_copies: usize,
    ) -> Result<Self> {
        let tiling = Tiling::new(stream.device().info(), size_of::<K>(), value_bytes);
        Error::check_limit("a sort", capacity, tiling.max_len())?;
        let (finish, partitions) = (tiling.finish(), tiling.whole(capacity).is_none());
        let windows = most_windows(capacity, finish.window_capacity, finish.launch.grid[0]);
        let key_bytes = capacity * size_of::<K>();
        let [control, states, windows] = [
            size_of::<Control>(),
            tiling.most_tiles(capacity) * size_of::<States>(),
            windows * size_of::<u64>(),
        ]
        .map(|bytes| if partitions { bytes } else { 0 });
        let sizes = [
            control,
            states,
            windows,
            key_bytes,
            capacity * value_bytes,
            key_bytes * (key_copies - 1),
        ];
        let scratch = Scratch::new(stream, sizes)?;
        scratch.regions()[0].zero()?;

        let kernels = K::DESCRIPTION.sort;
        let with_values = &kernels.by_value_bytes[value_bytes / 4];
        let load = |is_needed: bool, kernel| is_needed.then(|| stream.load(kernel)).transpose();
        let partitioners = [
            load(partitions, kernels.histogram)?,
            load(partitions, with_values.short)?,
            load(partitions && capacity > tiling.longest_short(), with_values.long)?,
        ];
        let finish = stream.load(with_values.finish)?;
        Ok(Self { partitioners, finish, tiling, capacity, scratch, keys: PhantomData })
    }

    pub fn stream(&self) -> &Stream {
        self.scratch.stream()
    }

    /// Null input values stand for the keys' indices, and null output keys are not wanted.
    ///
    /// # Safety
    /// Each pointer that is not null holds `len` items of its kind for this stream. An output
    /// overlaps nothing, unless it is its own input. Keys without an output have a second copy.
    pub unsafe fn queue(
        &self,
        len: usize,
        input: Items,
        output: Items,
        order: Order,
    ) -> Result<()> {
        Error::check_capacity(len, self.capacity)?;
        if len == 0 {
            return Ok(());
        }
        let [control, states, window_starts, spare_keys, spare_values, key_home] =
            self.scratch.regions();
        let (whole, wants_keys) = (self.tiling.whole(len), !output.keys.is_null());
        let finish = whole.unwrap_or(self.tiling.finish());
        let mut params = Params {
            input,
            home: if wants_keys { output } else { Items { keys: key_home.pointer(), ..output } },
            spare: Items { keys: spare_keys.pointer(), values: spare_values.pointer() },
            len: len as u64,
            recoding: match order {
                Order::Ascending => K::DESCRIPTION.ascending,
                Order::Descending => K::DESCRIPTION.ascending.reversed(),
            },
            window_capacity: finish.window_capacity,
            finishers: finish.launch.grid[0],
            wants_keys: wants_keys.into(),
            ..Params::zeroed()
        };
        // SAFETY: the caller vouches for the items, the scratch covers the capacity, and the
        // launches come in their order.
        let launch = |function, shape, params: &Params| unsafe {
            self.stream().queue().launch(function, shape, &[bytes_of(params)])
        };
        if whole.is_none() {
            let passes = self.tiling.passes(len);
            params.control = control.pointer();
            params.states = states.pointer();
            params.window_starts = window_starts.pointer();
            params.tiles = passes.tiles as u32;
            let loaded = |index: usize| self.partitioners[index].expect("the capacity needs it");
            launch(loaded(0), self.histogram_launch(len), &params)?;
            launch(loaded(if passes.is_short { 1 } else { 2 }), passes.launch, &params)?;
        }
        launch(self.finish, finish.launch, &params)
    }

    fn histogram_launch(&self, len: usize) -> Launch {
        let tiles = len.div_ceil(Shape::histogram(size_of::<K>()).tile_len(HISTOGRAM_THREADS));
        let resident = self.stream().device().info().multiprocessors * HISTOGRAM_BLOCKS as usize;
        let blocks = tiles.min(resident).max(len.div_ceil(HISTOGRAM_BLOCK_LIMIT));
        Launch::linear(blocks as u32, HISTOGRAM_THREADS)
    }
}
