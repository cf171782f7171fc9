//! The sort's pipeline: a histogram, the passes and a finish; or one launch for a tiny input.

use std::ops::{Range, RangeBounds};

use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::key::Recoding;
use warpwise_kernels::__private::sort::segments::Lists;
use warpwise_kernels::__private::sort::{self, Control, Params, Route};

use super::tiling::Tiling;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bits, Element, Payload, Value};
use crate::memory::{Region, Slice, within};
use crate::plans::workspace::{Regions, Workspace};

/// The direction of a sort.
///
/// Ascending, -0.0 comes before +0.0, and every NaN after +inf. Descending is the exact opposite.
/// Keys with the same bits keep their order either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The least key first.
    #[default]
    Ascending,
    /// The greatest key first.
    Descending,
}

/// Keys and their values. Null input values stand for the keys' indices, and null output keys are
/// not wanted.
pub struct Items<K, V> {
    pub keys: Global<K>,
    pub values: Global<V>,
}

impl<K, V> From<Items<K, V>> for sort::Items {
    fn from(Items { keys, values }: Items<K, V>) -> Self {
        Self { keys: keys.cast(), values: values.cast() }
    }
}

/// Whether a plan's calls have room for the sorted keys.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyOutput {
    Given,
    None,
}

/// Sorts keys `K` with values `V`, which is `()` for none. It works in regions of its plan's scratch.
#[derive(Debug)]
pub struct Pipeline<K, V> {
    tiling: Tiling,
    capacity: usize,
    /// The bits of a key that decide its order.
    bits: u64,
    /// See [`Params::preferred_passes`].
    pub preferred_passes: u32,
    control: Region<u8>,
    /// See [`Tiling::table_sizes`].
    tables: [Region<u8>; 6],
    alternate_keys: Region<K>,
    alternate_values: Region<V>,
    /// It stands in for an output of keys, if there is none.
    spare_keys: Region<K>,
}

impl<K: Element, V: Value> Pipeline<K, V> {
    const KEY_BITS: u32 = 8 * size_of::<K>() as u32;
    const ALL_BITS: u64 = u64::MAX >> (u64::BITS - Self::KEY_BITS);

    /// Also returns the regions that it needs, to which a plan may add.
    pub fn new(device: &Device, capacity: usize, key_output: KeyOutput) -> Result<(Self, Regions)> {
        let tiling = Tiling::new(device.info(), size_of::<K>(), size_of::<V>());
        Error::check_limit("a sort", capacity, tiling.max_len())?;
        let mut regions = Regions::new();
        let pipeline = Self {
            tiling,
            capacity,
            bits: Self::ALL_BITS,
            preferred_passes: 0,
            control: regions.state(size_of::<Control>()),
            tables: tiling.table_sizes(capacity).map(|bytes| regions.room(bytes)),
            alternate_keys: regions.room(capacity),
            alternate_values: regions.room(capacity),
            spare_keys: regions.room(if key_output == KeyOutput::None { capacity } else { 0 }),
        };
        Ok((pipeline, regions))
    }

    /// Compiles the kernels that inputs up to the capacity need.
    pub fn load(&self, device: &Device) -> Result<()> {
        let kernels = V::Payload::sort_kernels::<Bits<K>>();
        if self.tiling.tiny(self.capacity).is_none() {
            kernels.histogram.load(device)?;
            kernels.short.load(device)?;
            if self.capacity > self.tiling.longest_short() {
                kernels.long.load(device)?;
            }
            kernels.finish.load(device)?;
        }
        kernels.tiny.load(device)
    }

    pub fn set_bits(&mut self, bits: impl RangeBounds<u32>) -> Result<()> {
        let key_bits = Self::KEY_BITS;
        let Range { start, end } = within(bits, key_bits, u32::saturating_add)
            .map_err(|Range { start, end }| Error::BadBits { start, end, key_bits })?;
        self.bits = ((1u128 << end) - (1 << start)) as u64;
        Ok(())
    }

    /// Waits for the route of the last sort that was not tiny.
    pub fn route(&self, workspace: &Workspace) -> Result<Route> {
        let control = Slice::<Control>::new(workspace.get(self.control.first())).to_vec()?;
        Ok(Route::of(&control[0]))
    }

    /// # Safety
    /// `workspace` has this pipeline's regions. Each pointer that is not null holds `len` items for
    /// its stream. An output overlaps nothing, unless it is its own input. Keys have an output
    /// unless the pipeline was made for none.
    pub unsafe fn queue(
        &self,
        workspace: &mut Workspace,
        len: usize,
        [input, output]: [Items<K, V>; 2],
        order: Order,
    ) -> Result<()> {
        Error::check_capacity(len, self.capacity)?;
        if len == 0 {
            return Ok(());
        }
        let histogram = self.tiling.histogram(len);
        let (passes, finish) = (self.tiling.passes(len), self.tiling.finish());
        let [marks, lists @ ..] =
            self.tables.map(|table| workspace.get(table).pointer::<u8>().cast());
        let [.., states] = lists;
        let wants_keys = !output.keys.is_null();
        let keys = if wants_keys { output.keys } else { workspace.get(self.spare_keys).pointer() };
        let alternate = Items::<K, V> {
            keys: workspace.get(self.alternate_keys).pointer(),
            values: workspace.get(self.alternate_values).pointer(),
        };
        let params = Params {
            input: input.into(),
            output: Items { keys, ..output }.into(),
            alternate: alternate.into(),
            len: len as u64,
            recoding: self.recoding(order),
            bits: self.bits,
            preferred_passes: self.preferred_passes,
            samples: histogram.samples,
            window_capacity: finish.window_capacity,
            finishers: finish.launch.grid[0],
            wants_keys: wants_keys.into(),
            control: workspace.get(self.control.first::<Control>()).pointer(),
            states: states.cast(),
            marks: marks.cast(),
            lists: Lists::new(lists),
            tiles: passes.tiles as u32,
        };
        let kernels = V::Payload::sort_kernels::<Bits<K>>();
        // SAFETY: the caller vouches for the items, the scratch covers the capacity, and the
        // launches come in their order.
        workspace.queue(|stream| unsafe {
            if let Some(shape) = self.tiling.tiny(len) {
                return kernels.tiny.launch(stream, shape, (params,));
            }
            kernels.histogram.launch(stream, histogram.launch, (params,))?;
            match passes.is_short {
                true => kernels.short.launch(stream, passes.launch, (params,))?,
                false => kernels.long.launch(stream, passes.launch, (params,))?,
            }
            kernels.finish.launch(stream, finish.launch, (params,))
        })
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
