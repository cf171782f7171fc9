//! The route for a k that is too large for a block, but a small part of its one line: the grid keeps
//! what meets a sampled bound, and sorts all that.

use std::marker::PhantomData;
use std::mem::offset_of;

use warpwise_emulator::Launch;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::sort::Items;
use warpwise_kernels::__private::top::Params;
use warpwise_kernels::__private::top::staged::{self, Head, MAX_KEPT, room_shift};
use warpwise_kernels::__private::top::tuning::{STAGED_BITS, TAKE_THREADS};

use super::call::Call;
use super::shapes::Shapes;
use crate::device::Device;
use crate::error::Result;
use crate::kernels::{Bits, BulkKernels, Element, Width};
use crate::memory::Region;
use crate::plans::order::Order;
use crate::plans::sort::{self, KeyOutput};
use crate::plans::workspace::{Regions, Workspace};

#[derive(Debug)]
pub struct Bulk<K> {
    capacity: usize,
    most_kept: u64,
    sort: sort::Pipeline<u64>,
    head: Region<Head>,
    candidates: Region<u64>,
    keys: PhantomData<K>,
}

impl<K: Element> Bulk<K> {
    /// The route, if it takes a line of `capacity` items.
    pub fn new(
        device: &Device,
        regions: &mut Regions,
        capacity: usize,
        k: usize,
    ) -> Result<Option<Self>> {
        // The sort's launches suit its capacity, which is best small.
        let rooms = (0..=MAX_KEPT.ilog2()).map(|bits| 1 << bits);
        let samplings =
            rooms.filter_map(|room| Some((room, Self::is_chunked(device, capacity, k, room)?)));
        let Some((most_kept, _)) = samplings.min_by_key(|&(room, is_chunked)| (!is_chunked, room))
        else {
            return Ok(None);
        };
        let room = Self::room(capacity, most_kept) as usize;
        Ok(Some(Self {
            capacity,
            most_kept,
            sort: sort::Pipeline::within(device, regions, [room, usize::MAX], 0, KeyOutput::Given)?,
            head: regions.room(1),
            candidates: regions.room(room),
            keys: PhantomData,
        }))
    }

    /// Whether it also takes this call, whose line may be shorter.
    pub fn takes(&self, device: &Device, call: &Call) -> bool {
        Self::is_chunked(device, call.len, call.k, self.most_kept).is_some()
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        let (kernels, bulk) = (Bits::<K>::top_kernels(self.capacity), self.kernels());
        [kernels.sample, kernels.filter, bulk.confirm, bulk.unpack]
            .iter()
            .try_for_each(|kernel| kernel.load(device))?;
        self.sort.load(device)
    }

    /// # Safety
    /// The route takes the call, which is within its capacity.
    pub unsafe fn queue(&self, workspace: &mut Workspace, call: Call) -> Result<()> {
        let (kernels, bulk) = (Bits::<K>::top_kernels(self.capacity), self.kernels());
        let shapes = Self::shapes(workspace.stream().device());
        let (sampling, most_samples) = shapes.sample(1);
        let (filtering, span) = shapes.filter(call.len);
        let unpacking = Launch::linear((call.k as u32).div_ceil(TAKE_THREADS), TAKE_THREADS);
        let params = Params {
            heads: workspace.get(self.head).pointer(),
            candidates: workspace.get(self.candidates).untyped(),
            staged_bits: STAGED_BITS.into(),
            most_kept: self.most_kept,
            most_samples,
            span,
            ..call.params::<K>()
        };
        let count = Count(params.heads.cast::<u8>().at(offset_of!(Head, confirmed) as u64).cast());
        let (room, kept) = (
            Self::room(call.len, self.most_kept) as usize,
            Items { keys: params.candidates, values: Global::NULL },
        );
        // SAFETY: the launches come in order, the grid filters such a line, and the scratch has room for
        // what it keeps. The caller vouches for the rest.
        unsafe {
            workspace.queue(|stream| {
                kernels.sample.launch(stream, sampling, params)?;
                kernels.filter.launch(stream, filtering, params)?;
                bulk.confirm.launch(stream, sampling, params)
            })?;
            self.sort.queue(workspace, (room, count), [kept; 2], Order::Ascending.into())?;
            workspace.queue(|stream| bulk.unpack.launch(stream, unpacking, params))
        }
    }

    /// Whether the sample of such a line is of chunks, if the grid filters it at all.
    fn is_chunked(device: &Device, len: usize, k: usize, most_kept: u64) -> Option<bool> {
        Bits::<K>::bulk_kernels(len).filter(|_| len >> STAGED_BITS > 0)?;
        let (_, most_samples) = Self::shapes(device).sample(1);
        let room = Self::room(len, most_kept);
        staged::sampling(len as u64, k.try_into().ok()?, (room, most_samples), true).map(|it| it.1)
    }

    fn room(len: usize, most_kept: u64) -> u64 {
        most_kept.min(len as u64 >> room_shift(size_of::<K>(), size_of::<u64>()))
    }

    fn shapes(device: &Device) -> Shapes<'_> {
        Shapes { device: device.info(), candidate_bytes: size_of::<u64>() }
    }

    fn kernels(&self) -> BulkKernels {
        Bits::<K>::bulk_kernels(self.capacity).expect("the route was made")
    }
}
