//! The one launch that finds where the keys below a threshold are.

use std::marker::PhantomData;

use warpwise_emulator::Launch;
use warpwise_kernels::__private::MAX_TILES;
use warpwise_kernels::__private::positions::Params;
use warpwise_kernels::__private::positions::entry::Positions;
use warpwise_kernels::__private::positions::tuning::{THREADS, shape};

use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bits, Element, Ships, Typed};
use crate::plans::workspace::{Regions, Workspace};

#[derive(Debug)]
pub struct Pipeline<K> {
    capacity: usize,
    keys: PhantomData<K>,
}

impl<K: Element> Pipeline<K> {
    const TILE: usize = shape(size_of::<K>()).tile_len(THREADS);

    /// Also returns the regions that it needs, to which a plan may add.
    pub fn new(capacity: usize) -> Result<(Self, Regions)> {
        Error::check_limit("a search for indices", capacity, MAX_TILES * Self::TILE as u64)?;
        Ok((Self { capacity, keys: PhantomData }, Regions::chained(Self::tiles(capacity))))
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        Self::kernel().load(device)
    }

    /// The workspace gives the look-back, and takes the total.
    ///
    /// # Safety
    /// The rest of `params` keeps the kernel's contract.
    pub unsafe fn queue(&self, workspace: &mut Workspace, params: Params) -> Result<()> {
        Error::check_capacity(params.len as usize, self.capacity)?;
        let total = workspace.result::<u64>().span.pointer();
        let params = Params { total, chain: workspace.chain(), ..params };
        let shape = Launch::linear(Self::tiles(params.len as usize) as u32, THREADS);
        // SAFETY: the scratch covers the capacity, and the caller vouches for the rest.
        workspace.queue(|stream| unsafe { Self::kernel().launch(stream, shape, (params, ())) })
    }

    fn kernel() -> Typed<Positions<Bits<K>>> {
        Bits::<K>::kernel()
    }

    fn tiles(len: usize) -> usize {
        len.div_ceil(Self::TILE).max(1)
    }
}
