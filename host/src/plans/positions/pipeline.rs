//! The one launch that finds where the keys below a threshold are.

use std::marker::PhantomData;

use warpwise_kernels::__private::positions::Params;
use warpwise_kernels::__private::positions::entry::Positions;
use warpwise_kernels::__private::positions::tuning::{BLOCKS, THREADS, shape};
use warpwise_kernels::__private::shape::Policy;

use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bits, Element, Ships, Typed};
use crate::plans::chained;
use crate::plans::workspace::{Regions, Workspace};

#[derive(Debug)]
pub struct Pipeline<K> {
    capacity: usize,
    keys: PhantomData<K>,
}

impl<K: Element> Pipeline<K> {
    const POLICY: Policy =
        Policy { threads: THREADS, blocks: BLOCKS, shape: shape(size_of::<K>()) };

    /// Also returns the regions that it needs, to which a plan may add.
    pub fn new(capacity: usize) -> Result<(Self, Regions)> {
        let regions = chained::regions("a search for indices", capacity, Self::POLICY.tile_len())?;
        Ok((Self { capacity, keys: PhantomData }, regions))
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
        let shape = chained::launch(params.len as usize, Self::POLICY);
        // SAFETY: the scratch covers the capacity, and the caller vouches for the rest.
        workspace.queue(|stream| unsafe { Self::kernel().launch(stream, shape, (params, ())) })
    }

    fn kernel() -> Typed<Positions<Bits<K>>> {
        Bits::<K>::kernel()
    }
}
