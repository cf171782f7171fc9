//! The reduction's plan: one launch.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, must_cast};
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::conversion::Conversion;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::reduce::tuning::{policy, version_1_policy};
use warpwise_kernels::__private::shape::Policy;

use super::spans::Spans;
use crate::device::{Device, Stream};
use crate::error::{Error, Result};
use crate::kernels::{Item, Operator};
use crate::memory::{Operand, Scratch, Slice, SliceMut, Span};
use crate::plans::methods::with_len_method;
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that combines items of type `T` with the operator `O`.
///
/// ```
/// use warpwise::{Buffer, Device, Min, Reduce};
///
/// let stream = Device::auto()?.stream()?;
/// let values = Buffer::from_slice(&stream, &[2.5, -1.0, 4.0])?;
/// let mut least = Reduce::new(&stream, Min, values.len())?;
/// assert_eq!(least.run(&values)?, Some(-1.0));
/// assert_eq!(least.run(values.slice(..0)?)?, None);
/// # Ok::<(), warpwise::Error>(())
/// ```
pub struct Reduce<T, O: Operator<T>> {
    operator: O,
    capacity: usize,
    workspace: Workspace,
    policy: Policy,
    spans: Spans<Item<T, O>>,
    items: PhantomData<T>,
}

impl<T: Pod, O: Operator<T>> Reduce<T, O> {
    const POLICY: Policy = policy(size_of::<T>(), size_of::<Item<T, O>>());
    const VERSION_1_POLICY: Policy = version_1_policy(size_of::<T>());

    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn new(stream: &Stream, operator: O, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, operator, capacity)
    }

    /// The size of the [`Scratch`] of such a plan.
    ///
    /// # Errors
    /// None: a reduction takes any capacity.
    pub fn scratch_bytes(_device: &Device, capacity: usize) -> Result<usize> {
        Ok(Self::lay_out(capacity).1.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`].
    pub fn new_in(scratch: Scratch, operator: O, capacity: usize) -> Result<Self> {
        let (spans, regions) = Self::lay_out(capacity);
        let is_version_1 = operator.recipe().reduce.is_version_1(scratch.device())?;
        let policy = if is_version_1 { Self::VERSION_1_POLICY } else { Self::POLICY };
        let workspace = Workspace::new(scratch, regions)?;
        Ok(Self { operator, capacity, workspace, policy, spans, items: PhantomData })
    }

    /// Combines the items, and waits for the result.
    ///
    /// # Errors
    /// [`Error::OverCapacity`] or [`Error::WrongStream`].
    pub fn run<'a>(&mut self, input: impl Into<Slice<'a, T>>) -> Result<O::Reduced> {
        let count = self.workspace.take_count();
        let input = self.admit(input.into().span)?;
        self.queue((input, count), None, self.total_pointer())?;
        let result = self.total()?;
        Ok(O::reduced(self.workspace.counted_any(input.len(), count)?.then_some(result)))
    }

    /// Queues the reduction, whose result goes to the one item of `output`. If there is no input,
    /// that is 0 for a sum, and else the operator's identity.
    ///
    /// # Errors
    /// [`Error::OverCapacity`], [`Error::LengthMismatch`], [`Error::WrongStream`] or
    /// [`Error::Overlap`].
    pub fn run_into<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        let count = self.workspace.take_count();
        let input = self.admit(input.into().span)?;
        let output = self.workspace.operand("the output", output.into().span, 1)?;
        input.extent.check_apart_or_same(output.extent)?;
        self.queue((input, count), None, output.pointer())
    }

    with_len_method!(workspace);

    /// Queues combining the total of any `earlier` items with these, for [`Self::total`].
    pub(super) fn resume(&mut self, input: Span<'_, T>, earlier: Option<O::Output>) -> Result<()> {
        self.queue((self.admit(input)?, Count::ALL), earlier, self.total_pointer())
    }

    pub(super) fn total(&self) -> Result<O::Output> {
        self.workspace.read_result()
    }

    fn total_pointer(&self) -> Global<Output<T, O>> {
        self.workspace.result::<O::Output>().span.pointer()
    }

    /// The size of the scratch is asked with no kernel at hand, so it suits either version.
    fn lay_out(capacity: usize) -> (Spans<Item<T, O>>, Regions) {
        Spans::lay_out(capacity, Self::POLICY.tile_len().min(Self::VERSION_1_POLICY.tile_len()))
    }

    fn admit<'a>(&self, input: Span<'a, T>) -> Result<Operand<'a, T>> {
        Error::check_capacity(input.len, self.capacity)?;
        self.workspace.operand("the input", input, input.len)
    }

    /// `output` is the workspace's result, or has been checked.
    fn queue(
        &mut self,
        (input, count): (Operand<'_, T>, Count),
        earlier: Option<O::Output>,
        output: Global<Output<T, O>>,
    ) -> Result<()> {
        let (recipe, len) = (self.operator.recipe(), input.len());
        let (shape, params) =
            self.spans.launch(&self.workspace, self.policy, (input.pointer(), len), output);
        let initial = earlier.unwrap_or(if len == 0 { recipe.nothing } else { recipe.identity });
        let arguments = (params, must_cast(initial), recipe.conversion, count);
        // SAFETY: the operands were checked, the scratch covers the capacity, and the stream keeps
        // all of them from other use until the kernel has run.
        self.workspace.queue(|stream| unsafe { recipe.reduce.launch(stream, shape, arguments) })
    }
}

/// A result, as the kernel has it.
type Output<T, O> = <<O as Operator<T>>::__Conversion as Conversion<Item<T, O>>>::Output;

impl<T, O: Operator<T>> fmt::Debug for Reduce<T, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reduce").field("capacity", &self.capacity).finish_non_exhaustive()
    }
}
