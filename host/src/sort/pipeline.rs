//! The sort pipeline: a histogram, then one sweep for each byte of the key.

use std::marker::PhantomData;
use std::mem::offset_of;

use bytemuck::bytes_of;
use warpwise_kernels::kernels::Global;
use warpwise_kernels::kernels::sort::{Control, States, histogram, sweep};
use warpwise_kernels::tuning::{DIGITS, HISTOGRAM_BLOCKS, HISTOGRAM_THREADS, Shape};

use super::Order;
use super::tiling::Tiling;
use crate::backend::Function;
use crate::scratch::Scratch;
use crate::span::Argument;
use crate::{Element, Error, Launch, Result, Stream};

/// A block of the histogram counts in 32 bits.
const HISTOGRAM_BLOCK_LIMIT: usize = 1 << 31;

/// Where keys, or values, come from and end up.
#[derive(Clone, Copy)]
pub struct Route {
    /// Null for values that are the keys' indices.
    pub input: Global<()>,
    /// Null for keys that are not wanted.
    pub output: Global<()>,
}

impl Route {
    pub const NONE: Self = Self { input: Global::new(0), output: Global::new(0) };

    pub fn new(input: Argument<'_>, output: Argument<'_>) -> Self {
        Self { input: input.pointer(), output: output.pointer() }
    }

    /// What `pass` of `passes` reads and writes. Items go back and forth between `spare` and `home`,
    /// and the passes are even in number, so the input is written only if it is `home`.
    fn leg(self, pass: usize, passes: usize, spare: Global<()>, home: Global<()>) -> Self {
        let (input, output) = if pass.is_multiple_of(2) { (home, spare) } else { (spare, home) };
        Self {
            input: if pass == 0 { self.input } else { input },
            output: if pass == passes - 1 { self.output } else { output },
        }
    }
}

#[derive(Debug)]
pub struct Pipeline<K> {
    histogram: Function,
    sweep: Function,
    tiling: Tiling,
    capacity: usize,
    /// The control block, the look-back states, spare keys, spare values, and a home for the keys.
    scratch: Scratch<5>,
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
        let key_bytes = capacity * size_of::<K>();
        let sizes = [
            size_of::<Control>(),
            tiling.most_tiles(capacity) * size_of::<States>(),
            key_bytes,
            capacity * value_bytes,
            key_bytes * (key_copies - 1),
        ];
        let scratch = Scratch::new(stream, sizes)?;
        let [control, ..] = scratch.regions();
        control.zero()?;

        let kernels = K::DESCRIPTION.sort;
        let histogram = stream.load(kernels.histogram)?;
        let sweep = stream.load(kernels.sweeps[value_bytes / 4])?;
        Ok(Self { histogram, sweep, tiling, capacity, scratch, keys: PhantomData })
    }

    pub fn stream(&self) -> &Stream {
        self.scratch.stream()
    }

    /// # Safety
    /// Each pointer that is not null holds `len` items of its kind for this stream. An output
    /// overlaps nothing, unless it is its own input. Keys without an output have a second copy.
    pub unsafe fn queue(&self, len: usize, keys: Route, values: Route, order: Order) -> Result<()> {
        Error::check_capacity(len, self.capacity)?;
        if len == 0 {
            return Ok(());
        }
        let recoding = match order {
            Order::Ascending => K::DESCRIPTION.ascending,
            Order::Descending => K::DESCRIPTION.ascending.reversed(),
        };
        let [control, states, spare_keys, spare_values, key_home] = self.scratch.regions();
        let control_field = |offset: usize| control.pointer::<u8>().at(offset as u64);
        let starts = control_field(offset_of!(Control, starts));
        let tickets = control_field(offset_of!(Control, tickets)).cast();
        let tiles = self.tiling.tiles(len);

        let params = histogram::Params {
            keys: keys.input,
            len: len as u64,
            recoding,
            counts: control_field(offset_of!(Control, counts)).cast(),
            starts: starts.cast(),
            tickets,
            states: states.pointer(),
            tiles: tiles as u64,
        };
        // SAFETY: the caller vouches for the keys, and the scratch covers the capacity.
        unsafe {
            self.stream().queue().launch(
                self.histogram,
                self.histogram_launch(len),
                &[bytes_of(&params)],
            )
        }?;

        let launch = Launch::linear(tiles as u32, self.tiling.threads(len))
            .with_shared_bytes(self.tiling.shared_bytes(len));
        let key_home = if keys.output.is_null() { key_home.pointer() } else { keys.output };
        let passes = size_of::<K>();
        for pass in 0..passes {
            let keys = keys.leg(pass, passes, spare_keys.pointer(), key_home);
            let values = values.leg(pass, passes, spare_values.pointer(), values.output);
            let params = sweep::Params {
                keys_in: keys.input,
                keys_out: keys.output,
                values_in: values.input,
                values_out: values.output,
                len: len as u64,
                recoding,
                starts: starts.cast().at((pass * DIGITS) as u64),
                tickets,
                states: states.pointer(),
                pass: pass as u64,
            };
            // SAFETY: as above; the earlier launches are queued, and no pass writes what it reads.
            unsafe { self.stream().queue().launch(self.sweep, launch, &[bytes_of(&params)]) }?;
        }
        Ok(())
    }

    fn histogram_launch(&self, len: usize) -> Launch {
        let tiles = len.div_ceil(Shape::histogram(size_of::<K>()).tile_len(HISTOGRAM_THREADS));
        let resident = self.stream().device().info().multiprocessors * HISTOGRAM_BLOCKS as usize;
        Launch::linear(
            tiles.min(resident).max(len.div_ceil(HISTOGRAM_BLOCK_LIMIT)) as u32,
            HISTOGRAM_THREADS,
        )
    }
}
