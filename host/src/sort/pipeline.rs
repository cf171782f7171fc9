//! The sort pipeline: a histogram, the passes and a finish; or one launch for a tiny input.

use std::marker::PhantomData;

use bytemuck::bytes_of;
use warpwise_kernels::kernels::sort::{Control, Items, Params, States, most_windows};
use warpwise_kernels::tuning::{
    HISTOGRAM_BLOCKS, HISTOGRAM_BUSY_WARPS, HISTOGRAM_THREADS, Shape, WARP_SIZE,
};

use super::Order;
use super::tiling::Tiling;
use crate::backend::Function;
use crate::ptx::ItemKernels;
use crate::scratch::Scratch;
use crate::{Element, Error, Launch, Result, Stream};

/// A block of the histogram counts in 32 bits.
const HISTOGRAM_BLOCK_LIMIT: usize = 1 << 31;

#[derive(Clone, Copy, Debug)]
struct Partitioners {
    histogram: Function,
    short: Function,
    /// The short one again, if the capacity is short.
    long: Function,
    finish: Function,
}

#[derive(Debug)]
pub struct Pipeline<K> {
    tiny: Function,
    /// `None` if the capacity is tiny.
    partitioners: Option<Partitioners>,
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
        let finish = tiling.finish();
        let key_bytes = capacity * size_of::<K>();
        let sizes = [
            size_of::<Control>(),
            tiling.most_tiles(capacity) * size_of::<States>(),
            most_windows(capacity, finish.window_capacity, finish.launch.grid[0])
                * size_of::<u64>(),
            key_bytes,
            capacity * value_bytes,
            key_bytes * (key_copies - 1),
        ];
        let scratch = Scratch::new(stream, sizes)?;
        scratch.regions()[0].zero()?;

        let kernels = &K::DESCRIPTION.width.sort;
        let ItemKernels { tiny, short, long, finish } = kernels.by_value_bytes[value_bytes / 4];
        let partitioners = match tiling.tiny(capacity) {
            Some(_) => None,
            None => Some(Partitioners {
                histogram: stream.load(kernels.histogram)?,
                short: stream.load(short)?,
                long: stream.load(if capacity > tiling.longest_short() { long } else { short })?,
                finish: stream.load(finish)?,
            }),
        };
        Ok(Self {
            tiny: stream.load(tiny)?,
            partitioners,
            tiling,
            capacity,
            scratch,
            keys: PhantomData,
        })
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
        let (passes, finish) = (self.tiling.passes(len), self.tiling.finish());
        let wants_keys = !output.keys.is_null();
        let params = Params {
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
            control: control.pointer(),
            states: states.pointer(),
            window_starts: window_starts.pointer(),
            tiles: passes.tiles as u32,
        };
        // SAFETY: the caller vouches for the items, the scratch covers the capacity, and the
        // launches come in their order.
        let launch = |function, shape| unsafe {
            self.stream().queue().launch(function, shape, &[bytes_of(&params)])
        };
        if let Some(shape) = self.tiling.tiny(len) {
            return launch(self.tiny, shape);
        }
        let kernels = self.partitioners.expect("the capacity is not tiny");
        launch(kernels.histogram, self.histogram_launch(len))?;
        launch(if passes.is_short { kernels.short } else { kernels.long }, passes.launch)?;
        launch(kernels.finish, finish.launch)
    }

    fn histogram_launch(&self, len: usize) -> Launch {
        let tiles = len
            .div_ceil(Shape::histogram(size_of::<K>()).tile_len(HISTOGRAM_BUSY_WARPS * WARP_SIZE));
        let resident = self.stream().device().info().multiprocessors * HISTOGRAM_BLOCKS as usize;
        let blocks = tiles.min(resident).max(len.div_ceil(HISTOGRAM_BLOCK_LIMIT));
        Launch::linear(blocks as u32, HISTOGRAM_THREADS)
    }
}
