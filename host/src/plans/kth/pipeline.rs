//! The launches of a radix selection.

use std::mem::offset_of;

use bytemuck::Zeroable;
use warpwise_emulator::Launch;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::key::{Key, Recoding};
use warpwise_kernels::__private::nth::entry::Pass;
use warpwise_kernels::__private::nth::tuning::{KEPT_SHARE, THREADS, shape};
use warpwise_kernels::__private::nth::{Params, State, launches};
use warpwise_kernels::__private::positions::Threshold;

use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bits, Element, Ships, Typed, ordinal};
use crate::memory::Region;
use crate::plans::workspace::{Regions, Workspace};

/// A block counts in 32 bits.
const BLOCK_LIMIT: usize = 1 << 31;
/// Each block's kept keys start at a multiple of so many, which suits any vector.
const ROOM_ALIGN: usize = 16;

/// What a search writes, beside its threshold.
#[derive(Clone, Copy)]
pub enum Results<'a> {
    None,
    /// The item of each rank.
    Items(Global<()>),
    /// For each two ranks, the number that lies this far from the first's item to the second's.
    Quantiles(Global<f64>, &'a [f64]),
}

#[derive(Debug)]
pub struct Pipeline<K> {
    capacity: usize,
    state: Region<u8>,
    kept: Region<K>,
    kept_lens: Region<u32>,
}

impl<K: Element> Pipeline<K> {
    /// It adds a state to the `regions`, and then room.
    pub fn new(device: &Device, capacity: usize, regions: &mut Regions) -> Self {
        Self {
            capacity,
            state: regions.state(size_of::<State>()),
            kept: regions.room(capacity / KEPT_SHARE),
            kept_lens: regions.room(Self::blocks(device, capacity)),
        }
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        Self::kernel().load(device)
    }

    /// Where a search leaves the threshold that chooses the keys up to its first rank.
    pub fn threshold(&self, workspace: &Workspace) -> Global<Threshold> {
        workspace.get(self.state).pointer::<u8>().at(offset_of!(State, threshold) as u64).cast()
    }

    /// # Safety
    /// `input` holds `len` items for the stream. There are 1 to `MAX_RANKS` ranks, each below `len`.
    /// The results have room, and are apart from all else.
    pub unsafe fn queue(
        &self,
        workspace: &mut Workspace,
        (input, len, recoding): (Global<()>, usize, Recoding),
        ranks: &[u64],
        results: Results<'_>,
    ) -> Result<()> {
        Error::check_capacity(len, self.capacity)?;
        let blocks = Self::blocks(workspace.stream().device(), len);
        let mut params = Params {
            input,
            len: len as u64,
            recoding,
            state: workspace.get(self.state.first::<State>()).pointer(),
            kept: workspace.get(self.kept).untyped(),
            kept_lens: workspace.get(self.kept_lens).pointer(),
            format: K::DESCRIPTION.format,
            last_number: (ordinal::numbers::<K>() - 1) as u64,
            count: ranks.len() as u32,
            room: (len / KEPT_SHARE / blocks / ROOM_ALIGN * ROOM_ALIGN) as u32,
            ..Params::zeroed()
        };
        params.ranks[..ranks.len()].copy_from_slice(ranks);
        match results {
            Results::None => {}
            Results::Items(items) => params.items = items,
            Results::Quantiles(quantiles, fractions) => {
                params.quantiles = quantiles;
                params.fractions[..fractions.len()].copy_from_slice(fractions);
            }
        }
        let shape = Launch::linear(blocks as u32, THREADS);
        workspace.queue(|stream| {
            for number in 0..launches(Bits::<K>::BITS, ranks.len()) {
                params.number = number.into();
                // SAFETY: the launches come in order, the scratch covers the capacity, and the caller
                // vouches for the rest.
                unsafe { Self::kernel().launch(stream, shape, (params, ())) }?;
            }
            Ok(())
        })
    }

    fn kernel() -> Typed<Pass<Bits<K>>> {
        Bits::<K>::kernel()
    }

    fn blocks(device: &Device, len: usize) -> usize {
        let tiles = len.div_ceil(shape(size_of::<K>()).tile_len(THREADS));
        tiles.min(device.info().multiprocessors).max(len.div_ceil(BLOCK_LIMIT))
    }
}
