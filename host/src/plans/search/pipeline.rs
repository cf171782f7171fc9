//! The search's pipeline: an index if it pays, and one launch.

use std::marker::PhantomData;

use warpwise_emulator::Launch;
use warpwise_kernels::__private::search::entry::{Index, Search};
use warpwise_kernels::__private::search::tuning::{
    INDEX_THREADS, MAX_KEYS_PER_QUERY, MAX_TOP_BYTES, ROWS, THREADS,
};
use warpwise_kernels::__private::search::{Params, level_len, level_room};

use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bits, Element, Ships, Typed};
use crate::memory::Region;
use crate::plans::order::FloatOrder;
use crate::plans::workspace::{Regions, Workspace};

#[derive(Debug)]
pub struct Pipeline<K> {
    pub floats: FloatOrder,
    capacity: usize,
    index: Region<K>,
    keys: PhantomData<K>,
}

impl<K: Element> Pipeline<K> {
    pub fn new(capacity: usize) -> (Self, Regions) {
        let (mut regions, len) = (Regions::new(), capacity as u64);
        let index = regions.room(index_len(len, levels(len, THREADS as usize)) as usize);
        (Self { floats: FloatOrder::Bits, capacity, index, keys: PhantomData }, regions)
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        Self::kernels().0.load(device)?;
        Self::kernels().1.load(device)
    }

    /// It chooses the tree.
    ///
    /// # Safety
    /// The rest of `params` keeps the kernels' contracts.
    pub unsafe fn queue(&self, workspace: &mut Workspace, mut params: Params) -> Result<()> {
        let (len, queries) = (params.len, params.query_len as usize);
        Error::check_capacity(len as usize, self.capacity)?;
        if queries == 0 {
            return Ok(());
        }
        let device = workspace.stream().device().info();
        let blocks = queries.div_ceil(THREADS as usize * ROWS).min(device.multiprocessors);
        if len > 0 && len as usize / MAX_KEYS_PER_QUERY <= queries {
            // A block reads no more of the top than it has queries.
            let fitting = MAX_TOP_BYTES.min(device.shared_bytes_per_block) / size_of::<K>();
            params.levels =
                levels(len, 1 << (queries / blocks).clamp(THREADS as usize, fitting).ilog2());
            params.top_bits = level_len(len, params.levels).max(1).ilog2() + 1;
            params.index = workspace.get(self.index).untyped();
        }
        let index_blocks = index_len(len, params.levels).div_ceil(INDEX_THREADS.into());
        let shape = Launch::linear(blocks as u32, THREADS)
            .with_shared_bytes(size_of::<K>() << params.top_bits);
        let (index, search) = Self::kernels();
        // SAFETY: the scratch has room for the most levels there can be, and the caller vouches for the rest.
        workspace.queue(|stream| unsafe {
            if index_blocks > 0 {
                index.launch(
                    stream,
                    Launch::linear(index_blocks as u32, INDEX_THREADS),
                    (params, ()),
                )?;
            }
            search.launch(stream, shape, (params, ()))
        })
    }

    fn kernels() -> Kernels<Bits<K>> {
        (Bits::<K>::kernel(), Bits::<K>::kernel())
    }
}

type Kernels<K> = (Typed<Index<K>>, Typed<Search<K>>);

/// The fewest levels above `len` keys whose top has fewer keys than `places`.
fn levels(len: u64, places: usize) -> u32 {
    (0..).take_while(|&level| level_len(len, level) >= places as u64).count() as u32
}

fn index_len(len: u64, levels: u32) -> u64 {
    (1..=levels).map(|level| level_room(len, level)).sum()
}
