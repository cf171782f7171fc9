//! The plans that sort each segment.

use std::marker::PhantomData;

use bytemuck::Pod;
use warpwise_kernels::__private::count::Count;

use super::operands::Spans;
use super::pipeline::KeyOutput;
use super::rows::{RowSort, Rows};
use super::values::{Carrying, Load};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Element, Index};
use crate::memory::{Slice, SliceMut, Span};
use crate::plans::lines::SegmentList;
use crate::plans::methods::{constructors, deferrable_checks, float_order_method};
use crate::plans::order::Order;
use crate::plans::segments::Capacity;
use crate::plans::ties::Ties;
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that sorts each segment, whether it has one item or millions.
///
/// Segments are as for [`SegmentedScan`](crate::SegmentedScan): any keys before the first offset, and
/// any from the last on, are sorted as segments of their own.
///
/// ```
/// use warpwise::{Buffer, Device, Order, SegmentedSort};
///
/// let stream = Device::auto()?.stream()?;
/// let mut neighbours = Buffer::from_slice(&stream, &[7, 2, 5, 9, 1])?;
/// let offsets = Buffer::from_slice(&stream, &[0u32, 3, 3, 5])?;
/// SegmentedSort::new(&stream, 5, 3)?.run_in_place(&mut neighbours, &offsets, Order::Ascending)?;
/// assert_eq!(neighbours.to_vec()?, [2, 5, 7, 1, 9]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct SegmentedSort<K> {
    pipeline: Carrying<SegmentPipeline<K>>,
    workspace: Workspace,
    items: PhantomData<K>,
}

impl<K: Element> SegmentedSort<K> {
    constructors!("for up to `capacity` keys in so many `segments`", capacity: usize, segments: usize);
    float_order_method!(pipeline.sort.ties);

    /// Queues a sort of `input` into `output`.
    ///
    /// # Errors
    /// [`Error::OffsetFalls`] or [`Error::OffsetPastEnd`], and then nothing is sorted. Those of any
    /// plan's [arguments](Error#arguments).
    pub fn run<'a, O: Index>(
        &mut self,
        input: impl Into<Slice<'a, K>>,
        offsets: impl Into<Slice<'a, O>>,
        output: impl Into<SliceMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        queue(
            &self.pipeline,
            &mut self.workspace,
            Spans::keys(input.into().span, output.into().span),
            offsets.into().span,
            order,
        )
    }

    /// [`Self::run`], with the output in place of the input.
    ///
    /// # Errors
    /// As for that.
    pub fn run_in_place<'a, O: Index>(
        &mut self,
        keys: impl Into<SliceMut<'a, K>>,
        offsets: impl Into<Slice<'a, O>>,
        order: Order,
    ) -> Result<()> {
        let keys = keys.into();
        self.run(Slice::new(keys.span), offsets, keys, order)
    }

    deferrable_checks!(workspace);

    fn lay_out(
        device: &Device,
        capacity: usize,
        segments: usize,
    ) -> Result<(Carrying<SegmentPipeline<K>>, Regions)> {
        Carrying::new::<()>(capacity, |bytes| {
            SegmentPipeline::new(
                device,
                Capacity { items: capacity, segments },
                bytes,
                KeyOutput::Given,
            )
        })
    }
}

/// [`SegmentedSort`], which moves a value of any type along with each key. It is stable.
#[derive(Debug)]
pub struct SegmentedSortPairs<K, V> {
    pipeline: Carrying<SegmentPipeline<K>>,
    workspace: Workspace,
    items: PhantomData<V>,
}

impl<K: Element, V: Pod> SegmentedSortPairs<K, V> {
    constructors!("for up to `capacity` keys in so many `segments`", capacity: usize, segments: usize);

    /// Queues a sort of `keys` and `values` into `sorted_keys` and `sorted_values`.
    ///
    /// # Errors
    /// [`Error::OffsetFalls`] or [`Error::OffsetPastEnd`], and then nothing is sorted. Those of any
    /// plan's [arguments](Error#arguments).
    pub fn run<'a, O: Index>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        values: impl Into<Slice<'a, V>>,
        offsets: impl Into<Slice<'a, O>>,
        sorted_keys: impl Into<SliceMut<'a, K>>,
        sorted_values: impl Into<SliceMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        let keys = [keys.into().span, sorted_keys.into().span];
        let spans = Spans::pairs(keys, [values.into().span, sorted_values.into().span]);
        queue(&self.pipeline, &mut self.workspace, spans, offsets.into().span, order)
    }

    /// [`Self::run`], with the outputs in place of the inputs.
    ///
    /// # Errors
    /// As for that.
    pub fn run_in_place<'a, O: Index>(
        &mut self,
        keys: impl Into<SliceMut<'a, K>>,
        values: impl Into<SliceMut<'a, V>>,
        offsets: impl Into<Slice<'a, O>>,
        order: Order,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        self.run(Slice::new(keys.span), Slice::new(values.span), offsets, keys, values, order)
    }

    deferrable_checks!(workspace);

    fn lay_out(
        device: &Device,
        capacity: usize,
        segments: usize,
    ) -> Result<(Carrying<SegmentPipeline<K>>, Regions)> {
        Carrying::new::<V>(capacity, |bytes| {
            SegmentPipeline::new(
                device,
                Capacity { items: capacity, segments },
                bytes,
                KeyOutput::Given,
            )
        })
    }
}

/// A reusable plan that finds the indices by which [`SegmentedSort`] would move the keys. It is stable.
/// Each counts from the start of its segment.
#[derive(Debug)]
pub struct SegmentedArgsort<K, I> {
    pipeline: Carrying<SegmentPipeline<K>>,
    workspace: Workspace,
    items: PhantomData<I>,
}

impl<K: Element, I: Index> SegmentedArgsort<K, I> {
    constructors!("for up to `capacity` keys in so many `segments`", capacity: usize, segments: usize);
    float_order_method!(pipeline.sort.ties);

    /// Queues filling `indices` with where each sorted key was.
    ///
    /// # Errors
    /// [`Error::OffsetFalls`] or [`Error::OffsetPastEnd`], and then nothing is sorted. Those of any
    /// plan's [arguments](Error#arguments).
    pub fn run<'a, O: Index>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        offsets: impl Into<Slice<'a, O>>,
        indices: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        let spans = Spans::indices(keys.into().span, None, indices.into().span);
        queue(&self.pipeline, &mut self.workspace, spans, offsets.into().span, order)
    }

    /// [`Self::run`], which also writes the sorted keys.
    ///
    /// # Errors
    /// As for that.
    pub fn run_with_keys<'a, O: Index>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        offsets: impl Into<Slice<'a, O>>,
        sorted_keys: impl Into<SliceMut<'a, K>>,
        indices: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        let spans =
            Spans::indices(keys.into().span, Some(sorted_keys.into().span), indices.into().span);
        queue(&self.pipeline, &mut self.workspace, spans, offsets.into().span, order)
    }

    deferrable_checks!(workspace);

    fn lay_out(
        device: &Device,
        capacity: usize,
        segments: usize,
    ) -> Result<(Carrying<SegmentPipeline<K>>, Regions)> {
        Error::check_limit("an argsort with 32-bit indices", capacity, I::MAX_LEN)?;
        Carrying::new::<I>(capacity, |bytes| {
            SegmentPipeline::new(
                device,
                Capacity { items: capacity, segments },
                bytes,
                KeyOutput::None,
            )
        })
    }
}

#[derive(Debug)]
struct SegmentPipeline<K> {
    rows: RowSort<K>,
    list: SegmentList,
    ties: Ties<K>,
}

impl<K: Element> SegmentPipeline<K> {
    fn new(
        device: &Device,
        capacity: Capacity,
        value_bytes: usize,
        key_output: KeyOutput,
    ) -> Result<(Self, Regions)> {
        let mut regions = Regions::new();
        let rows = RowSort::new(
            device,
            &mut regions,
            Rows::Segments(capacity.items),
            value_bytes,
            key_output,
        )?;
        let list = SegmentList::new(capacity, &mut regions)?;
        let ties = Ties::of_segments(&mut regions, capacity.items, capacity.segments)?;
        Ok((Self { rows, list, ties }, regions))
    }
}

impl<K: Element> Load for SegmentPipeline<K> {
    fn load(&self, device: &Device) -> Result<()> {
        self.list.load(device)?;
        self.rows.load(device)
    }
}

fn queue<K: Element, V, O>(
    pipeline: &Carrying<SegmentPipeline<K>>,
    workspace: &mut Workspace,
    spans: Spans<'_, K, V>,
    offsets: Span<'_, O>,
    order: Order,
) -> Result<()> {
    let operands = spans.admit(workspace, None)?;
    let (len, offsets) =
        (operands.len, workspace.operand("the offset input", offsets, offsets.len)?);
    operands.check_apart(offsets.extent)?;
    // SAFETY: the operands were checked, the list refuses more than the capacity, only an argsort
    // has no output for its keys, and pairs have no order by value.
    unsafe {
        operands.queue::<K, V>(workspace, (&pipeline.sort.ties, order), |workspace, ranking| {
            let lines = pipeline.sort.list.queue(
                workspace,
                (offsets.indices(), offsets.len()),
                len,
                true,
            )?;
            pipeline.queue(
                workspace,
                (len, Count::ALL),
                operands.items,
                |sort, workspace, items| sort.rows.queue(workspace, (len, lines), items, ranking),
            )?;
            Ok(lines)
        })?;
    }
    workspace.check_unless_deferred()
}
