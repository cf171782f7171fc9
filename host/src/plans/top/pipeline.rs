//! Choosing the route of a top-k, and checking the operands of its calls.

use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::top::tuning::MAX_K;
use warpwise_kernels::__private::{Global, Indices};

use super::bulk::Bulk;
use super::call::Call;
use super::large::{BySort, ByThreshold};
use super::small::Small;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Element, Index};
use crate::memory::{Extent, Operand, Span};
use crate::plans::lines::SegmentList;
use crate::plans::order::Order;
use crate::plans::segments::Capacity;
use crate::plans::shape::Axis;
use crate::plans::sort::Rows;
use crate::plans::ties::{Sorted, Ties};
use crate::plans::workspace::{Regions, Workspace};

/// The outputs that a call has: of items, and of indices.
pub type Outputs<'a, K, I> = (Option<Span<'a, K>>, Option<Span<'a, I>>);

#[derive(Debug)]
enum Route<K> {
    Small(Small<K>),
    /// `bulk` takes the calls that it can.
    OneLine {
        by_threshold: Box<ByThreshold<K>>,
        bulk: Option<Box<Bulk<K>>>,
    },
    BySort(Box<BySort<K>>),
}

#[derive(Debug)]
pub struct Pipeline<K> {
    k: usize,
    /// That of the plan. A whole array is one row, as long as the capacity.
    pub axis: Axis,
    pub ties: Ties<K>,
    route: Route<K>,
    list: Option<SegmentList>,
}

impl<K: Element> Pipeline<K> {
    pub fn along<I: Index>(device: &Device, axis: Axis, k: usize) -> Result<(Self, Regions)> {
        let len = axis.line_len();
        Error::check_limit("32-bit indices", len, I::MAX_LEN)?;
        check_k(k, len)?;
        let mut regions;
        let route = if Small::<K>::takes(device, len, k) {
            regions = Regions::stateless();
            Route::Small(Small::new(device, &mut regions, Rows::Even(axis)))
        } else if axis.lines() == 1 {
            let route;
            (route, regions) = ByThreshold::new(device, len, k, size_of::<I>())?;
            let bulk = Bulk::new(device, &mut regions, len, k)?.map(Box::new);
            Route::OneLine { by_threshold: route.into(), bulk }
        } else {
            regions = Regions::new();
            Route::BySort(
                BySort::new(device, &mut regions, Rows::Even(axis), size_of::<I>())?.into(),
            )
        };
        let ties = Ties::along(&mut regions, axis);
        Ok((Self { k, axis, ties, route, list: None }, regions))
    }

    pub fn of_segments<I: Index>(
        device: &Device,
        capacity: Capacity,
        k: usize,
    ) -> Result<(Self, Regions)> {
        let (items, mut regions) = (capacity.items, Regions::new());
        Error::check_limit("32-bit indices", items, I::MAX_LEN)?;
        let axis = Axis::rows(1, items)?;
        // The results are such an array.
        Axis::rows(capacity.segments, k)?;
        let route = match k {
            ..=MAX_K => Route::Small(Small::new(device, &mut regions, Rows::Segments(items))),
            _ => Route::BySort(
                BySort::new(device, &mut regions, Rows::Segments(items), size_of::<I>())?.into(),
            ),
        };
        let list = Some(SegmentList::new(capacity, &mut regions)?);
        let ties = Ties::of_segments(&mut regions, items, capacity.segments)?;
        Ok((Self { k, axis, ties, route, list }, regions))
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        self.list.as_ref().map_or(Ok(()), |list| list.load(device))?;
        match &self.route {
            Route::Small(route) => route.load(device),
            Route::OneLine { by_threshold, bulk } => {
                bulk.as_ref().map_or(Ok(()), |bulk| bulk.load(device))?;
                by_threshold.load(device)
            }
            Route::BySort(route) => route.load(device),
        }
    }

    /// `axis` is the plan's, or its one row cut short.
    pub fn run_along<I>(
        &self,
        workspace: &mut Workspace,
        (input, axis): (Span<'_, K>, Axis),
        outputs: Outputs<'_, K, I>,
        order: Order,
    ) -> Result<()> {
        Error::check_capacity(axis.items(), self.axis.items())?;
        check_k(self.k, axis.line_len())?;
        let input = workspace.operand("the input", input, axis.items())?;
        let call = self.admit(workspace, (input, None), (outputs, axis.lines()), order)?;
        // SAFETY: the operands were checked.
        unsafe { self.queue(workspace, Call { lines: axis.describe(), ..call }) }
    }

    pub fn run_on_segments<I, O>(
        &self,
        workspace: &mut Workspace,
        (input, offsets): (Span<'_, K>, Span<'_, O>),
        outputs: Outputs<'_, K, I>,
        order: Order,
    ) -> Result<()> {
        let list = self.list.as_ref().expect("the plan is for segments");
        list.capacity.check(input.len, offsets.len)?;
        let input = workspace.operand("the input", input, input.len)?;
        let offsets = workspace.operand("the offset input", offsets, offsets.len)?;
        let segments = offsets.len().saturating_sub(1);
        let call =
            self.admit(workspace, (input, Some(offsets.extent)), (outputs, segments), order)?;
        // SAFETY: the operands were checked.
        unsafe {
            let lines =
                list.queue(workspace, (offsets.indices(), offsets.len()), input.len(), false)?;
            self.queue(workspace, Call { lines, ..call })?;
        }
        workspace.check_unless_deferred()
    }

    /// A call on so many `lines`, which are not described yet.
    fn admit<I>(
        &self,
        workspace: &Workspace,
        (input, offsets): (Operand<'_, K>, Option<Extent>),
        ((best, indices), lines): (Outputs<'_, K, I>, usize),
        order: Order,
    ) -> Result<Call> {
        let results = lines * self.k;
        let best = workspace.optional("the value output", best, results)?;
        let indices = workspace.optional("the index output", indices, results)?;
        Extent::check_outputs(
            [Some(input.extent), offsets],
            [best.map(|it| it.extent), indices.map(|it| it.extent)],
        )?;
        Ok(Call {
            lines: <Lines as bytemuck::Zeroable>::zeroed(),
            keys: input.untyped(),
            len: input.len(),
            k: self.k,
            best: best.map_or(Global::NULL, Operand::untyped),
            indices: indices.map_or(Indices::NULL, Operand::indices),
            results,
            order: self.ties.ranking(order),
        })
    }

    /// # Safety
    /// The call was admitted, and has its lines.
    unsafe fn queue(&self, workspace: &mut Workspace, call: Call) -> Result<()> {
        if call.len == 0 || call.results == 0 {
            return Ok(());
        }
        let Call { lines, keys, best, indices, k, order, .. } = call;
        // SAFETY: the route and the ties were made for such calls.
        unsafe {
            match &self.route {
                Route::Small(route) => route.queue(workspace, call),
                Route::OneLine { bulk: Some(bulk), .. }
                    if bulk.takes(workspace.stream().device(), &call) =>
                {
                    bulk.queue(workspace, call)
                }
                Route::OneLine { by_threshold, .. } => by_threshold.queue(workspace, call),
                Route::BySort(route) => route.queue(workspace, call),
            }?;
            self.ties.queue(workspace, Sorted { lines, keys, sorted_keys: best, indices, k, order })
        }
    }
}

fn check_k(k: usize, len: usize) -> Result<()> {
    if k <= len { Ok(()) } else { Err(Error::KTooLarge { k, len }) }
}
