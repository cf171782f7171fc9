//! The plans that apply an operator along an axis.

use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};

use super::pipeline::{Pipeline, Sizes};
use crate::device::{Device, Stream};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::kernels::{AxisOperator, Item};
use crate::memory::{Scratch, Slice, SliceMut, Span};
use crate::plans::convert;
use crate::plans::shape::Axis;
use crate::plans::workspace::Workspace;

/// Defines the constructors of a plan with `SIZES`, whose kernel is the operator's `$kernel`.
macro_rules! constructors {
    ($kernel:ident) => {
        /// Loads the kernel, and allocates scratch for arrays with this axis.
        ///
        /// # Errors
        /// [`Error::OutOfMemory`] or [`Error::TooLong`].
        pub fn new(stream: &Stream, operator: O, axis: Axis) -> Result<Self> {
            let bytes = Self::scratch_bytes(stream.device(), axis)?;
            Self::new_in(Scratch::allocate(stream, bytes)?, operator, axis)
        }

        /// The size of the [`Scratch`] of such a plan.
        ///
        /// # Errors
        /// [`Error::TooLong`], as for [`Self::new`].
        pub fn scratch_bytes(_device: &Device, axis: Axis) -> Result<usize> {
            Ok(Pipeline::new(axis, Self::SIZES)?.1.bytes())
        }

        /// [`Self::new`], in lent scratch and on its stream.
        ///
        /// # Errors
        /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
        pub fn new_in(scratch: Scratch, operator: O, axis: Axis) -> Result<Self> {
            let (pipeline, regions) = Pipeline::new(axis, Self::SIZES)?;
            match axis.line_len() {
                0 => convert::load(scratch.device())?,
                _ => operator.axis_kernels().$kernel.load(scratch.device())?,
            }
            Ok(Self {
                operator,
                pipeline,
                workspace: Workspace::new(scratch, regions)?,
                items: PhantomData,
            })
        }
    };
}

/// A reusable plan that scans each line along an [`Axis`].
///
/// ```
/// use warpwise::{Axis, AxisScan, Buffer, Device, Sum};
///
/// let stream = Device::auto()?.stream()?;
/// let mut matrix = Buffer::from_slice(&stream, &[1, 2, 3, 4, 5, 6])?;
/// AxisScan::new(&stream, Sum, Axis::new(&[3, 2], 0)?)?.inclusive_in_place(&mut matrix)?;
/// assert_eq!(matrix.to_vec()?, [1, 2, 4, 6, 9, 12]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct AxisScan<T, O> {
    operator: O,
    pipeline: Pipeline,
    workspace: Workspace,
    items: PhantomData<T>,
}

impl<T: Pod, O: AxisOperator<T>> AxisScan<T, O> {
    const SIZES: Sizes = Sizes::Scan {
        input: size_of::<T>(),
        item: size_of::<Item<T, O>>(),
        output: size_of::<O::Output>(),
    };

    constructors!(scan);

    /// Queues a scan in which each result combines its line up to its own item.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].
    pub fn inclusive<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        self.queue(input.into().span, output.into().span, false)
    }

    /// Queues a scan in which each result combines its line before its own item. Each line starts
    /// with 0 for a sum, and else with the operator's identity.
    ///
    /// # Errors
    /// As for [`Self::inclusive`].
    pub fn exclusive<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        self.queue(input.into().span, output.into().span, true)
    }

    fn queue(
        &mut self,
        input: Span<'_, T>,
        output: Span<'_, O::Output>,
        is_exclusive: bool,
    ) -> Result<()> {
        let (input, output) = self.pipeline.admit(&self.workspace, input, output)?;
        input.extent.check_apart_or_same(output.extent)?;
        let nothing = is_exclusive.then(|| bits(self.operator.recipe().nothing));
        let kernel = self.operator.axis_kernels().scan;
        // SAFETY: the kernel is the operator's, and the operands were checked.
        unsafe { self.pipeline.queue(&mut self.workspace, &kernel, (input, output), nothing) }
    }
}

impl<T: Pod, O: AxisOperator<T, Output = T>> AxisScan<T, O> {
    /// [`Self::inclusive`], with the output in place of the input.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] or [`Error::WrongStream`].
    pub fn inclusive_in_place<'a>(&mut self, items: impl Into<SliceMut<'a, T>>) -> Result<()> {
        let items = items.into().span;
        self.queue(items, items, false)
    }

    /// [`Self::exclusive`], with the output in place of the input.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] or [`Error::WrongStream`].
    pub fn exclusive_in_place<'a>(&mut self, items: impl Into<SliceMut<'a, T>>) -> Result<()> {
        let items = items.into().span;
        self.queue(items, items, true)
    }
}

/// A reusable plan that combines the items of each line along an [`Axis`].
#[derive(Debug)]
pub struct AxisReduce<T, O> {
    operator: O,
    pipeline: Pipeline,
    workspace: Workspace,
    items: PhantomData<T>,
}

impl<T: Pod, O: AxisOperator<T>> AxisReduce<T, O> {
    const SIZES: Sizes = Sizes::Reduce {
        input: size_of::<T>(),
        in_tile: size_of::<Item<T, O>>(),
        whole: size_of::<Item<T, O>>(),
    };

    constructors!(reduce);

    /// Queues writing the result of each line, as an array without the axis. That of an empty one is
    /// 0 for a sum, and else the operator's identity.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        let (input, output) =
            self.pipeline.admit(&self.workspace, input.into().span, output.into().span)?;
        input.extent.check_apart(output.extent)?;
        let nothing = (size_of::<O::Output>(), bits(self.operator.recipe().nothing));
        // SAFETY: the kernel is the operator's, and the operands were checked.
        unsafe {
            match self.pipeline.axis.line_len() {
                0 => {
                    convert::fill(self.workspace.stream(), output.untyped(), nothing, output.len())
                }
                _ => self.pipeline.queue(
                    &mut self.workspace,
                    &self.operator.axis_kernels().reduce,
                    (input, output),
                    None,
                ),
            }
        }
    }
}

/// The bits of an item of at most 8 bytes.
fn bits<T: Pod>(item: T) -> u64 {
    bytes_of(&item).iter().rfold(0, |bits, &byte| bits << u8::BITS | u64::from(byte))
}
