//! The plans that sort along an axis.

use std::marker::PhantomData;

use bytemuck::Pod;
use warpwise_kernels::__private::count::Count;

use super::operands::Spans;
use super::pipeline::KeyOutput;
use super::turned::AxisPipeline;
use super::values::Carrying;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Element, Index};
use crate::memory::{Slice, SliceMut};
use crate::plans::methods::{constructors, float_order_method};
use crate::plans::order::Order;
use crate::plans::shape::Axis;
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that sorts each line along an [`Axis`], such as the rows of a matrix.
///
/// ```
/// use warpwise::{Axis, AxisSort, Buffer, Device, Order};
///
/// let stream = Device::auto()?.stream()?;
/// let mut matrix = Buffer::from_slice(&stream, &[3, 1, 2, 9, 8, 7])?;
/// AxisSort::new(&stream, Axis::rows(2, 3)?)?.run_in_place(&mut matrix, Order::Ascending)?;
/// assert_eq!(matrix.to_vec()?, [1, 2, 3, 7, 8, 9]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct AxisSort<K> {
    pipeline: Carrying<AxisPipeline<K>>,
    workspace: Workspace,
    items: PhantomData<K>,
}

impl<K: Element> AxisSort<K> {
    constructors!("for arrays with this axis", axis: Axis);
    float_order_method!(pipeline.sort.ties);

    /// Queues a sort of `input` into `output`.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, K>>,
        output: impl Into<SliceMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        queue(
            &self.pipeline,
            &mut self.workspace,
            Spans::keys(input.into().span, output.into().span),
            order,
        )
    }

    /// [`Self::run`], with the output in place of the input.
    ///
    /// # Errors
    /// As for that.
    pub fn run_in_place<'a>(
        &mut self,
        keys: impl Into<SliceMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        let keys = keys.into();
        self.run(Slice::new(keys.span), keys, order)
    }

    fn lay_out(device: &Device, axis: Axis) -> Result<(Carrying<AxisPipeline<K>>, Regions)> {
        Carrying::new::<()>(axis.items(), |bytes| {
            AxisPipeline::new(device, axis, bytes, KeyOutput::Given)
        })
    }
}

/// [`AxisSort`], which moves a value of any type along with each key. It is stable.
#[derive(Debug)]
pub struct AxisSortPairs<K, V> {
    pipeline: Carrying<AxisPipeline<K>>,
    workspace: Workspace,
    items: PhantomData<V>,
}

impl<K: Element, V: Pod> AxisSortPairs<K, V> {
    constructors!("for arrays with this axis", axis: Axis);

    /// Queues a sort of `keys` and `values` into `sorted_keys` and `sorted_values`.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].
    pub fn run<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        values: impl Into<Slice<'a, V>>,
        sorted_keys: impl Into<SliceMut<'a, K>>,
        sorted_values: impl Into<SliceMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        let keys = [keys.into().span, sorted_keys.into().span];
        let spans = Spans::pairs(keys, [values.into().span, sorted_values.into().span]);
        queue(&self.pipeline, &mut self.workspace, spans, order)
    }

    /// [`Self::run`], with the outputs in place of the inputs.
    ///
    /// # Errors
    /// As for that.
    pub fn run_in_place<'a>(
        &mut self,
        keys: impl Into<SliceMut<'a, K>>,
        values: impl Into<SliceMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        self.run(Slice::new(keys.span), Slice::new(values.span), keys, values, order)
    }

    fn lay_out(device: &Device, axis: Axis) -> Result<(Carrying<AxisPipeline<K>>, Regions)> {
        Carrying::new::<V>(axis.items(), |bytes| {
            AxisPipeline::new(device, axis, bytes, KeyOutput::Given)
        })
    }
}

/// A reusable plan that finds the indices by which [`AxisSort`] would move the keys. It is stable.
/// Each counts from the start of its line.
#[derive(Debug)]
pub struct AxisArgsort<K, I> {
    pipeline: Carrying<AxisPipeline<K>>,
    workspace: Workspace,
    items: PhantomData<I>,
}

impl<K: Element, I: Index> AxisArgsort<K, I> {
    constructors!("for arrays with this axis", axis: Axis);
    float_order_method!(pipeline.sort.ties);

    /// Queues filling `indices` with where each sorted key was.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].
    pub fn run<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        indices: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        let spans = Spans::indices(keys.into().span, None, indices.into().span);
        queue(&self.pipeline, &mut self.workspace, spans, order)
    }

    /// [`Self::run`], which also writes the sorted keys.
    ///
    /// # Errors
    /// As for that.
    pub fn run_with_keys<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        sorted_keys: impl Into<SliceMut<'a, K>>,
        indices: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        let spans =
            Spans::indices(keys.into().span, Some(sorted_keys.into().span), indices.into().span);
        queue(&self.pipeline, &mut self.workspace, spans, order)
    }

    fn lay_out(device: &Device, axis: Axis) -> Result<(Carrying<AxisPipeline<K>>, Regions)> {
        Error::check_limit("an argsort with 32-bit indices", axis.line_len(), I::MAX_LEN)?;
        Carrying::new::<I>(axis.items(), |bytes| {
            AxisPipeline::new(device, axis, bytes, KeyOutput::None)
        })
    }
}

fn queue<K: Element, V>(
    pipeline: &Carrying<AxisPipeline<K>>,
    workspace: &mut Workspace,
    spans: Spans<'_, K, V>,
    order: Order,
) -> Result<()> {
    let operands = spans.admit(workspace, Some(pipeline.sort.axis.items()))?;
    let len = (operands.len, Count::ALL);
    // SAFETY: the operands were checked, only an argsort has no output for its keys, and pairs have
    // no order by value.
    unsafe {
        operands.queue::<K, V>(workspace, (&pipeline.sort.ties, order), |workspace, ranking| {
            pipeline.queue(workspace, len, operands.items, |sort, workspace, items| {
                sort.queue(workspace, items, ranking)
            })?;
            Ok(pipeline.sort.axis.describe())
        })
    }
}
