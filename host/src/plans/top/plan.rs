//! The plans that find the first k items of a stable sort.

use std::marker::PhantomData;

use super::pipeline::{Outputs, Pipeline};
use crate::device::Device;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::kernels::{Element, Index};
use crate::memory::{Slice, SliceMut, Span};
use crate::plans::methods::{constructors, deferrable_checks, float_order_method};
use crate::plans::order::Order;
use crate::plans::segments::Capacity;
use crate::plans::shape::Axis;
use crate::plans::workspace::{Regions, Workspace};

/// Defines a plan's three calls by its `queue`. Each takes any `$offsets` after the input.
macro_rules! calls {
    ($errors:literal $(, $offsets:ident: $offset:ident)?) => {
        float_order_method!(pipeline.ties);

        /// Queues writing the best items in their order, and where each was. With
        /// [`Order::Descending`] the best are the greatest, and NaNs lead.
        ///
        /// # Errors
        #[doc = $errors]
        pub fn run<'a $(, $offset: Index)?>(
            &mut self,
            input: impl Into<Slice<'a, K>>,
            $($offsets: impl Into<Slice<'a, $offset>>,)?
            values: impl Into<SliceMut<'a, K>>,
            indices: impl Into<SliceMut<'a, I>>,
            order: Order,
        ) -> Result<()> {
            let outputs = (Some(values.into().span), Some(indices.into().span));
            self.queue(input.into().span, $($offsets.into().span,)? outputs, order)
        }

        /// [`Self::run`], for the items alone.
        ///
        /// # Errors
        /// As for that.
        pub fn values<'a $(, $offset: Index)?>(
            &mut self,
            input: impl Into<Slice<'a, K>>,
            $($offsets: impl Into<Slice<'a, $offset>>,)?
            values: impl Into<SliceMut<'a, K>>,
            order: Order,
        ) -> Result<()> {
            self.queue(input.into().span, $($offsets.into().span,)? (Some(values.into().span), None), order)
        }

        /// [`Self::run`], for the indices alone.
        ///
        /// # Errors
        /// As for that.
        pub fn indices<'a $(, $offset: Index)?>(
            &mut self,
            input: impl Into<Slice<'a, K>>,
            $($offsets: impl Into<Slice<'a, $offset>>,)?
            indices: impl Into<SliceMut<'a, I>>,
            order: Order,
        ) -> Result<()> {
            self.queue(input.into().span, $($offsets.into().span,)? (None, Some(indices.into().span)), order)
        }
    };
}

/// A reusable plan that finds the first `k` items of a stable sort, without sorting the rest.
///
/// Of equal items the earlier wins, so every run gives the same. A `k` above the capacity is
/// [`Error::KTooLarge`].
///
/// ```
/// use warpwise::{Buffer, Device, Order, TopK};
///
/// let stream = Device::auto()?.stream()?;
/// let scores = Buffer::from_slice(&stream, &[0.2, 0.9, 0.4, 0.9])?;
/// let mut best = Buffer::<u32>::uninitialized(&stream, 3)?;
/// TopK::new(&stream, scores.len(), 3)?.indices(&scores, &mut best, Order::Descending)?;
/// assert_eq!(best.to_vec()?, [1, 3, 2]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct TopK<K, I = u64> {
    pipeline: Pipeline<K>,
    workspace: Workspace,
    items: PhantomData<I>,
}

impl<K: Element, I: Index> TopK<K, I> {
    constructors!("for the best `k` of up to `capacity` items", capacity: usize, k: usize);
    calls!("[`Error::KTooLarge`], or those of any plan's [arguments](Error#arguments).");

    fn lay_out(device: &Device, capacity: usize, k: usize) -> Result<(Pipeline<K>, Regions)> {
        Pipeline::along::<I>(device, Axis::rows(1, capacity)?, k)
    }

    fn queue(
        &mut self,
        input: Span<'_, K>,
        outputs: Outputs<'_, K, I>,
        order: Order,
    ) -> Result<()> {
        self.pipeline.run_along(
            &mut self.workspace,
            (input, Axis::rows(1, input.len)?),
            outputs,
            order,
        )
    }
}

/// [`TopK`] of each line along an [`Axis`], such as the rows of a batch of logits.
///
/// Each output is an array whose axis has `k` items. A `k` above the axis's is [`Error::KTooLarge`].
#[derive(Debug)]
pub struct AxisTopK<K, I = u64> {
    pipeline: Pipeline<K>,
    workspace: Workspace,
    items: PhantomData<I>,
}

impl<K: Element, I: Index> AxisTopK<K, I> {
    constructors!("for the best `k` along this axis", axis: Axis, k: usize);
    calls!("[`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].");

    fn lay_out(device: &Device, axis: Axis, k: usize) -> Result<(Pipeline<K>, Regions)> {
        Pipeline::along::<I>(device, axis, k)
    }

    fn queue(
        &mut self,
        input: Span<'_, K>,
        outputs: Outputs<'_, K, I>,
        order: Order,
    ) -> Result<()> {
        self.pipeline.run_along(&mut self.workspace, (input, self.pipeline.axis), outputs, order)
    }
}

/// [`TopK`] of each segment. Segments are as for [`SegmentedReduce`](crate::SegmentedReduce).
///
/// Each output has `k` places for each segment. A shorter segment fills as many as it has items, and
/// the others stay as they were. Indices count from the start of their segment.
#[derive(Debug)]
pub struct SegmentedTopK<K, I = u64> {
    pipeline: Pipeline<K>,
    workspace: Workspace,
    items: PhantomData<I>,
}

impl<K: Element, I: Index> SegmentedTopK<K, I> {
    constructors!(
        "for the best `k` in each of so many `segments`, of up to `capacity` items in all",
        capacity: usize, segments: usize, k: usize
    );
    calls!(
        "[`Error::OffsetFalls`] or [`Error::OffsetPastEnd`], and then nothing is written. Those of any plan's [arguments](Error#arguments).",
        offsets: O
    );
    deferrable_checks!(workspace);

    fn lay_out(
        device: &Device,
        capacity: usize,
        segments: usize,
        k: usize,
    ) -> Result<(Pipeline<K>, Regions)> {
        Pipeline::of_segments::<I>(device, Capacity { items: capacity, segments }, k)
    }

    fn queue<O>(
        &mut self,
        input: Span<'_, K>,
        offsets: Span<'_, O>,
        outputs: Outputs<'_, K, I>,
        order: Order,
    ) -> Result<()> {
        self.pipeline.run_on_segments(&mut self.workspace, (input, offsets), outputs, order)
    }
}
