//! The scan's plan: one launch.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, must_cast};
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::scan::Params;
use warpwise_kernels::__private::scan::tuning::{policy, version_1_policy};
use warpwise_kernels::__private::shape::Policy;

use crate::device::{Device, Stream};
use crate::error::{Error, Result};
use crate::kernels::{Item, Operator};
use crate::memory::{Scratch, Slice, SliceMut, Span};
use crate::plans::chained;
use crate::plans::methods::with_len_method;
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that combines each prefix of some items of type `T` with the operator `O`.
///
/// ```
/// use warpwise::{Buffer, Device, Scan, Sum};
///
/// let stream = Device::auto()?.stream()?;
/// let mut values = Buffer::from_slice(&stream, &[1, 2, 3])?;
/// let mut scan = Scan::new(&stream, Sum, values.len())?;
/// scan.set_initial(Some(10));
/// scan.exclusive_in_place(&mut values)?;
/// assert_eq!(values.to_vec()?, [10, 11, 13]);
/// assert_eq!(scan.total()?, 16);
/// # Ok::<(), warpwise::Error>(())
/// ```
pub struct Scan<T, O: Operator<T>> {
    operator: O,
    capacity: usize,
    policy: Policy,
    initial: Option<O::Output>,
    /// The items of the last scan, with an initial value counted as one, and how many counted.
    last: (usize, Count),
    pub(crate) workspace: Workspace,
    items: PhantomData<T>,
}

/// Whether a result includes its own item.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It does.
    Inclusive,
    /// It does not.
    Exclusive,
}

impl<T: Pod, O: Operator<T>> Scan<T, O> {
    const POLICY: Policy = policy(size_of::<Item<T, O>>());
    const VERSION_1_POLICY: Policy = version_1_policy(size_of::<Item<T, O>>());

    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, operator, capacity)
    }

    /// The size of the [`Scratch`] of such a plan.
    ///
    /// # Errors
    /// [`Error::TooLong`], as for [`Self::new`].
    pub fn scratch_bytes(_device: &Device, capacity: usize) -> Result<usize> {
        Ok(Self::regions(capacity)?.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, operator: O, capacity: usize) -> Result<Self> {
        let regions = Self::regions(capacity)?;
        let is_version_1 = operator.recipe().scan.is_version_1(scratch.device())?;
        let workspace = Workspace::new(scratch, regions)?;
        Ok(Self {
            operator,
            capacity,
            policy: if is_version_1 { Self::VERSION_1_POLICY } else { Self::POLICY },
            initial: None,
            last: (0, Count::ALL),
            workspace,
            items: PhantomData,
        })
    }

    /// Sets what later scans combine in front of their first item. At first there is nothing.
    pub fn set_initial(&mut self, initial: Option<O::Output>) {
        self.initial = initial;
    }

    /// Queues a scan in which `output[i]` combines `input[..=i]`.
    ///
    /// # Errors
    /// [`Error::OverCapacity`], [`Error::LengthMismatch`], [`Error::WrongStream`] or
    /// [`Error::Overlap`].
    pub fn inclusive<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        self.queue(Kind::Inclusive, input.into().span, output.into().span)
    }

    /// Queues a scan in which `output[i]` combines `input[..i]`. With no initial value, `output[0]`
    /// is 0 for a sum, and else the operator's identity.
    ///
    /// # Errors
    /// As for [`Self::inclusive`].
    pub fn exclusive<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        self.queue(Kind::Exclusive, input.into().span, output.into().span)
    }

    /// Waits for the last scan, and returns its initial value and all its items, combined.
    ///
    /// # Errors
    /// [`Error::NoResult`] if that scan failed, or [`Error::Driver`] if queued work did.
    pub fn total(&self) -> Result<O::Reduced> {
        let total = self.workspace.read_result()?;
        Ok(O::reduced(self.workspace.counted_any(self.last.0, self.last.1)?.then_some(total)))
    }

    /// The one item where each scan leaves its total, for later work on the stream.
    pub fn total_on_device(&self) -> Slice<'_, O::Output> {
        self.workspace.result()
    }

    with_len_method!(workspace);

    /// The size of the scratch is asked with no kernel at hand, so it suits either version.
    fn regions(capacity: usize) -> Result<Regions> {
        let tile_len = Self::POLICY.tile_len().min(Self::VERSION_1_POLICY.tile_len());
        chained::regions("a scan", capacity, tile_len)
    }

    pub(super) fn queue(
        &mut self,
        kind: Kind,
        input: Span<'_, T>,
        output: Span<'_, O::Output>,
    ) -> Result<()> {
        let (workspace, recipe, len) = (&mut self.workspace, self.operator.recipe(), input.len);
        let count = workspace.take_count();
        Error::check_capacity(len, self.capacity)?;
        let input = workspace.operand("the input", input, len)?;
        let output = workspace.operand("the output", output, len)?;
        input.extent.check_apart_or_same(output.extent)?;

        let params = Params {
            input: input.pointer(),
            output: output.pointer(),
            len: len as u64,
            total: workspace.result::<O::Output>().span.pointer(),
            chain: workspace.chain(),
            exclusive: (kind == Kind::Exclusive).into(),
        };
        let shape = chained::launch(len, self.policy);
        let shows_no_items = kind == Kind::Exclusive || len == 0;
        let default = if shows_no_items { recipe.nothing } else { recipe.identity };
        let arguments =
            (params, must_cast(self.initial.unwrap_or(default)), recipe.conversion, count);
        // SAFETY: the operands were checked, the scratch covers the capacity, and the stream keeps
        // all of them from other use until the kernel has run.
        workspace.queue(|stream| unsafe { recipe.scan.launch(stream, shape, arguments) })?;
        self.last = if self.initial.is_some() { (1, Count::ALL) } else { (len, count) };
        Ok(())
    }
}

impl<T: Pod, O: Operator<T, Output = T>> Scan<T, O> {
    /// [`Self::inclusive`], with the output in place of the input.
    ///
    /// # Errors
    /// [`Error::OverCapacity`] or [`Error::WrongStream`].
    pub fn inclusive_in_place<'a>(&mut self, items: impl Into<SliceMut<'a, T>>) -> Result<()> {
        let items = items.into().span;
        self.queue(Kind::Inclusive, items, items)
    }

    /// [`Self::exclusive`], with the output in place of the input.
    ///
    /// # Errors
    /// [`Error::OverCapacity`] or [`Error::WrongStream`].
    pub fn exclusive_in_place<'a>(&mut self, items: impl Into<SliceMut<'a, T>>) -> Result<()> {
        let items = items.into().span;
        self.queue(Kind::Exclusive, items, items)
    }
}

impl<T, O: Operator<T>> fmt::Debug for Scan<T, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scan").field("capacity", &self.capacity).finish_non_exhaustive()
    }
}
