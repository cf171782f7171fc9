//! Values of any type. The kernels move words, so other values are sorted as their indices, and then
//! gathered.

use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::permute::entry::Gather;
use warpwise_kernels::__private::permute::{Params, Pieces};
use warpwise_kernels::__private::sort::Items;
use warpwise_kernels::__private::{Global, Indices};

use crate::device::Device;
use crate::error::Result;
use crate::kernels::{Describe, shipped};
use crate::memory::Region;
use crate::plans::workspace::{Regions, Workspace};
use crate::plans::{convert, permute};

/// A sort, and the way that its values take.
#[derive(Debug)]
pub struct Carrying<P> {
    pub sort: P,
    detour: Option<Detour>,
}

#[derive(Debug)]
struct Detour {
    item_bytes: usize,
    index_bytes: usize,
    order: Region<u8>,
    /// The values of a call that works in place.
    copy: Region<u8>,
}

/// A pipeline whose kernels can be compiled ahead.
pub trait Load {
    fn load(&self, device: &Device) -> Result<()>;
}

impl<P: Load> Carrying<P> {
    /// For up to `capacity` values `V`. `lay_out` makes a sort with values of so many bytes.
    pub fn new<V>(
        capacity: usize,
        lay_out: impl FnOnce(usize) -> Result<(P, Regions)>,
    ) -> Result<(Self, Regions)> {
        let item_bytes = size_of::<V>();
        if item_bytes == 0 || matches!(item_bytes, 4 | 8) && align_of::<V>() == item_bytes {
            return lay_out(item_bytes)
                .map(|(sort, regions)| (Self { sort, detour: None }, regions));
        }
        let index_bytes =
            if u32::try_from(capacity).is_ok() { size_of::<u32>() } else { size_of::<u64>() };
        let (sort, mut regions) = lay_out(index_bytes)?;
        let [order, copy] =
            [index_bytes, item_bytes].map(|bytes| regions.room(capacity.saturating_mul(bytes)));
        Ok((Self { sort, detour: Some(Detour { item_bytes, index_bytes, order, copy }) }, regions))
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        if self.detour.is_some() {
            convert::load(device)?;
            shipped::<Gather>().load(device)?;
        }
        self.sort.load(device)
    }

    /// Has `sort` queued, on the items themselves or on what stands for them.
    ///
    /// # Safety
    /// The items are as for the sort, and `len` is within the capacity.
    pub unsafe fn queue(
        &self,
        workspace: &mut Workspace,
        (len, count): (usize, Count),
        [input, output]: [Items; 2],
        sort: impl FnOnce(&P, &mut Workspace, [Items; 2]) -> Result<()>,
    ) -> Result<()> {
        let Some(detour) = self.detour.as_ref().filter(|_| len > 0) else {
            return sort(&self.sort, workspace, [input, output]);
        };
        let (order, copy) =
            (workspace.get(detour.order).untyped(), workspace.get(detour.copy).untyped());
        let format = if detour.index_bytes == size_of::<u32>() {
            u32::DESCRIPTION.format
        } else {
            u64::DESCRIPTION.format
        };
        let is_in_place = input.values.address() == output.values.address();
        let source = if is_in_place { copy } else { input.values };
        let gather = Params {
            input: source,
            output: output.values,
            indices: Indices { start: order, bytes: detour.index_bytes as u64 },
            len: len as u64,
            count,
            limit: len as u64,
            pieces: Pieces::new(detour.item_bytes, [source, output.values].map(Global::address)),
            claims: Global::NULL,
            fault: workspace.fault(),
        };
        // SAFETY: the regions cover the capacity, and the caller vouches for the values.
        workspace.queue(|stream| unsafe {
            if is_in_place {
                stream.queue().copy(
                    input.values.address(),
                    copy.address(),
                    len * detour.item_bytes,
                )?;
            }
            convert::iota(stream, (order, format), 0, len)
        })?;
        sort(&self.sort, workspace, [input, output].map(|items| Items { values: order, ..items }))?;
        // SAFETY: as above.
        workspace.queue(|stream| unsafe { permute::launch_gather(stream, gather) })
    }
}
