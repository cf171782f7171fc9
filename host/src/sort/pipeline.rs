//! The sort pipeline: a histogram, the passes and a finish; or one launch for a tiny input.

use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};

use bytemuck::bytes_of;
use warpwise_kernels::kernels::sort::segments::Lists;
use warpwise_kernels::kernels::sort::{Control, Items, Params, Route};
use warpwise_kernels::key::Recoding;

use super::Order;
use super::tiling::Tiling;
use crate::backend::Function;
use crate::ptx::ItemKernels;
use crate::scratch::{Scratch, as_item};
use crate::span::within;
use crate::{Element, Error, Result, Stream};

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
    /// The bits of a key that decide its order.
    bits: u64,
    /// See [`Params::preferred_passes`].
    pub preferred_passes: u32,
    /// See [`Tiling::scratch_sizes`].
    scratch: Scratch<10>,
    keys: PhantomData<K>,
}

impl<K: Element> Pipeline<K> {
    const KEY_BITS: u32 = 8 * size_of::<K>() as u32;
    const ALL_BITS: u64 = u64::MAX >> (u64::BITS - Self::KEY_BITS);

    /// `value_bytes` is 0, 4 or 8. `key_copies` is 1, or 2 for sorts whose keys have no output.
    pub fn new(
        stream: &Stream,
        capacity: usize,
        value_bytes: usize,
        key_copies: usize,
    ) -> Result<Self> {
        let tiling = Tiling::new(stream.device().info(), size_of::<K>(), value_bytes);
        Error::check_limit("a sort", capacity, tiling.max_len())?;
        let scratch = Scratch::new(stream, tiling.scratch_sizes(capacity, key_copies))?;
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
            bits: Self::ALL_BITS,
            preferred_passes: 0,
            scratch,
            keys: PhantomData,
        })
    }

    pub fn stream(&self) -> &Stream {
        self.scratch.stream()
    }

    pub fn set_bits(&mut self, bits: impl RangeBounds<u32>) -> Result<()> {
        let key_bits = Self::KEY_BITS;
        let Range { start, end } = within(bits, key_bits, u32::saturating_add)
            .map_err(|Range { start, end }| Error::BadBits { start, end, key_bits })?;
        self.bits = ((1u128 << end) - (1 << start)) as u64;
        Ok(())
    }

    /// Waits for the route of the last sort that was not tiny.
    pub fn route(&self) -> Result<Route> {
        let control = as_item::<Control>(self.scratch.regions()[0]).to_vec()?;
        Ok(Route::of(&control[0]))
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
        let [control, marks, lists @ .., alternate_keys, alternate_values, output_keys] =
            self.scratch.regions().map(|region| region.pointer::<()>());
        let [.., states] = lists;
        let histogram = self.tiling.histogram(len);
        let (passes, finish) = (self.tiling.passes(len), self.tiling.finish());
        let wants_keys = !output.keys.is_null();
        let params = Params {
            input,
            output: if wants_keys { output } else { Items { keys: output_keys, ..output } },
            alternate: Items { keys: alternate_keys, values: alternate_values },
            len: len as u64,
            recoding: self.recoding(order),
            bits: self.bits,
            preferred_passes: self.preferred_passes,
            samples: histogram.samples,
            window_capacity: finish.window_capacity,
            finishers: finish.launch.grid[0],
            wants_keys: wants_keys.into(),
            control: control.cast(),
            states: states.cast(),
            marks: marks.cast(),
            lists: Lists::new(lists),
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
        launch(kernels.histogram, histogram.launch)?;
        launch(if passes.is_short { kernels.short } else { kernels.long }, passes.launch)?;
        launch(kernels.finish, finish.launch)
    }

    fn recoding(&self, order: Order) -> Recoding {
        let whole = K::DESCRIPTION.ascending;
        let ascending = if self.bits == Self::ALL_BITS { whole } else { whole.bitwise() };
        match order {
            Order::Ascending => ascending,
            Order::Descending => ascending.reversed(),
        }
    }
}
