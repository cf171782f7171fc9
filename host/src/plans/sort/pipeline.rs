//! The sort's pipeline: a histogram, the passes and a finish; or one launch for a tiny input; or, for
//! long rows and segments, a seed and the finish.

use std::ops::{Range, RangeBounds};

use warpwise_emulator::Launch;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::sort::entry::Seed;
use warpwise_kernels::__private::sort::segments::Lists;
use warpwise_kernels::__private::sort::tuning::SEED_THREADS;
use warpwise_kernels::__private::sort::{Control, Items, Params, Route};

use super::tiling::Tiling;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bits, Element, SortKernels, shipped};
use crate::memory::{Region, Slice, within};
use crate::plans::order::Ranking;
use crate::plans::workspace::{Regions, Workspace};

/// Whether a plan's calls have room for the sorted keys.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyOutput {
    Given,
    None,
}

/// Sorts keys `K`, with values of 0, 4 or 8 bytes. It works in regions of its plan's scratch.
///
/// Of its [`Items`], null input values stand for the keys' indices, and null output keys are not wanted.
#[derive(Debug)]
pub struct Pipeline<K> {
    tiling: Tiling,
    value_bytes: usize,
    capacity: usize,
    /// The bits of a key that decide its order.
    bits: u64,
    /// See [`Params::preferred_passes`].
    pub preferred_passes: u32,
    control: Region<u8>,
    /// See [`Tiling::table_sizes`].
    tables: [Region<u8>; 6],
    alternate_keys: Region<K>,
    alternate_values: Region<u8>,
    /// It stands in for an output of keys, if there is none.
    spare_keys: Region<K>,
}

impl<K: Element> Pipeline<K> {
    const KEY_BITS: u32 = 8 * size_of::<K>() as u32;
    const ALL_BITS: u64 = u64::MAX >> (u64::BITS - Self::KEY_BITS);

    /// Also returns the regions that it needs, to which a plan may add.
    pub fn new(
        device: &Device,
        capacity: usize,
        value_bytes: usize,
        key_output: KeyOutput,
    ) -> Result<(Self, Regions)> {
        let mut regions = Regions::new();
        let pipeline =
            Self::within(device, &mut regions, [capacity, usize::MAX], value_bytes, key_output)?;
        Ok((pipeline, regions))
    }

    /// The same in the `regions` of a plan, with windows of at most `most_window` items.
    pub fn within(
        device: &Device,
        regions: &mut Regions,
        [capacity, most_window]: [usize; 2],
        value_bytes: usize,
        key_output: KeyOutput,
    ) -> Result<Self> {
        let mut tiling = Tiling::new(device.info(), size_of::<K>(), value_bytes);
        tiling.most_window = most_window.try_into().unwrap_or(u32::MAX);
        Error::check_limit("a sort", capacity, tiling.max_len())?;
        Ok(Self {
            tiling,
            value_bytes,
            capacity,
            bits: Self::ALL_BITS,
            preferred_passes: 0,
            control: regions.state(size_of::<Control>()),
            tables: tiling.table_sizes(capacity).map(|bytes| regions.room(bytes)),
            alternate_keys: regions.room(capacity),
            alternate_values: regions.room(capacity * value_bytes),
            spare_keys: regions.room(if key_output == KeyOutput::None { capacity } else { 0 }),
        })
    }

    /// Compiles the kernels that whole inputs up to the capacity need.
    pub fn load(&self, device: &Device) -> Result<()> {
        let kernels = self.kernels();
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

    /// Compiles those for lines.
    pub fn load_for_lines(&self, device: &Device) -> Result<()> {
        shipped::<Seed>().load(device)?;
        self.kernels().finish.load(device)
    }

    pub fn set_bits(&mut self, bits: impl RangeBounds<u32>) -> Result<()> {
        let key_bits = Self::KEY_BITS;
        let Range { start, end } = within(bits, key_bits, u32::saturating_add)
            .map_err(|Range { start, end }| Error::BadBits { start, end, key_bits })?;
        self.bits = ((1u128 << end) - (1 << start)) as u64;
        Ok(())
    }

    pub fn compares_all_bits(&self) -> bool {
        self.bits == Self::ALL_BITS
    }

    /// Waits for the route of the last sort that was not tiny.
    pub fn route(&self, workspace: &Workspace) -> Result<Route> {
        let control = Slice::<Control>::new(workspace.get(self.control.first())).to_vec()?;
        Ok(Route::of(&control[0]))
    }

    pub fn check_capacity(&self, len: usize) -> Result<()> {
        Error::check_capacity(len, self.capacity)
    }

    /// Sorts as many of `len` items as `count` says.
    ///
    /// # Safety
    /// `workspace` has this pipeline's regions. Each pointer that is not null holds `len` items for
    /// its stream. An output overlaps nothing, unless it is its own input. Keys have an output
    /// unless the pipeline was made for none.
    pub unsafe fn queue(
        &self,
        workspace: &mut Workspace,
        (len, count): (usize, Count),
        items: [Items; 2],
        order: Ranking,
    ) -> Result<()> {
        self.check_capacity(len)?;
        if len == 0 {
            return Ok(());
        }
        let (histogram, passes) = (self.tiling.histogram(len), self.tiling.passes(len));
        let params = Params {
            count,
            samples: histogram.samples,
            tiles: passes.tiles as u32,
            tile_len: passes.tile_len as u32,
            ..self.params(workspace, len, items, order)
        };
        let kernels = self.kernels();
        // SAFETY: the caller vouches for the items, the scratch covers the capacity, and the
        // launches come in their order.
        workspace.queue(|stream| unsafe {
            if let Some(shape) = self.tiling.tiny(len) {
                return kernels.tiny.launch(stream, shape, params);
            }
            kernels.histogram.launch(stream, histogram.launch, params)?;
            let passes_kernel = if passes.is_short { &kernels.short } else { &kernels.long };
            passes_kernel.launch(stream, passes.launch, params)?;
            kernels.finish.launch(stream, self.tiling.finish().launch, params)
        })
    }

    /// Sorts each of the long `lines` of `len` items.
    ///
    /// # Safety
    /// As for [`Self::queue`]. The lines are contiguous and listed, and the long ones pass a window.
    pub unsafe fn queue_lines(
        &self,
        workspace: &mut Workspace,
        (len, lines): (usize, Lines),
        items: [Items; 2],
        order: Ranking,
    ) -> Result<()> {
        self.check_capacity(len)?;
        let (params, finish) = (self.params(workspace, len, items, order), self.tiling.finish());
        let most = (len / finish.window_capacity as usize).min(lines.count as usize + 1);
        let seeding =
            Launch::linear(most.div_ceil(SEED_THREADS as usize).max(1) as u32, SEED_THREADS);
        // SAFETY: as above.
        workspace.queue(|stream| unsafe {
            shipped::<Seed>().launch(stream, seeding, (params, lines))?;
            self.kernels().finish.launch(stream, finish.launch, params)
        })
    }

    fn kernels(&self) -> SortKernels {
        SortKernels::new::<Bits<K>>(self.value_bytes)
    }

    /// All but what the histogram and the passes alone need.
    fn params(
        &self,
        workspace: &Workspace,
        len: usize,
        [input, output]: [Items; 2],
        order: Ranking,
    ) -> Params {
        let [marks, lists @ ..] = self.tables.map(|table| workspace.get(table).untyped());
        let ([.., states], finish) = (lists, self.tiling.finish());
        let wants_keys = !output.keys.is_null();
        let keys = if wants_keys { output.keys } else { workspace.get(self.spare_keys).untyped() };
        let whole = K::DESCRIPTION.ascending;
        Params {
            input,
            output: Items { keys, ..output },
            alternate: Items {
                keys: workspace.get(self.alternate_keys).untyped(),
                values: workspace.get(self.alternate_values).untyped(),
            },
            len: len as u64,
            count: Count::ALL,
            recoding: order.applied_to(if self.compares_all_bits() {
                whole
            } else {
                whole.bitwise()
            }),
            bits: self.bits,
            preferred_passes: self.preferred_passes,
            window_capacity: finish.window_capacity,
            finishers: finish.launch.grid[0],
            wants_keys: wants_keys.into(),
            control: workspace.get(self.control.first::<Control>()).pointer(),
            states: states.cast(),
            marks: marks.cast(),
            lists: Lists::new(lists),
            samples: 0,
            tiles: 0,
            tile_len: 0,
            padding: 0,
        }
    }
}
