//! The plan that finds where the least or the greatest item is.

use std::marker::PhantomData;

use warpwise_kernels::__private::axis::entry::Best;
use warpwise_kernels::__private::axis::fold::{Greatest, InTile, Whole};
use warpwise_kernels::__private::key::{Key, Recoding};

use super::pipeline::{Pipeline, Sizes};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bits, Element, Index, Ships, Typed, ordinal};
use crate::memory::{Slice, SliceMut, Span};
use crate::plans::methods::constructors;
use crate::plans::order::FloatOrder;
use crate::plans::shape::Axis;
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that finds the index of the least or the greatest item of each line along an
/// [`Axis`], which must not be empty: that is [`Error::NoItems`].
///
/// Of several such items it finds the first, and if there are NaNs, the first of those. As in
/// [`Min`](crate::Min) and [`Max`](crate::Max), -0.0 is less than +0.0.
///
/// ```
/// use warpwise::{ArgReduce, Axis, Buffer, Device};
///
/// let stream = Device::auto()?.stream()?;
/// let logits = Buffer::from_slice(&stream, &[0.1, 0.9, 0.9, 0.7, 0.2, 0.1])?;
/// let mut tokens = Buffer::<u32>::uninitialized(&stream, 2)?;
/// ArgReduce::new(&stream, Axis::rows(2, 3)?)?.argmax(&logits, &mut tokens)?;
/// assert_eq!(tokens.to_vec()?, [1, 0]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct ArgReduce<K, I> {
    pipeline: Finding<K>,
    workspace: Workspace,
    items: PhantomData<I>,
}

#[derive(Debug)]
struct Finding<K> {
    launch: Pipeline,
    floats: FloatOrder,
    keys: PhantomData<K>,
}

impl<K: Element> Finding<K> {
    fn kernel() -> Typed<Best<Bits<K>>> {
        Bits::<K>::kernel()
    }

    fn load(&self, device: &Device) -> Result<()> {
        Self::kernel().load(device)
    }
}

impl<K: Element, I: Index> ArgReduce<K, I> {
    constructors!("for arrays with this axis", axis: Axis);

    /// Queues writing the index of each line's least item, as an array without the axis.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].
    pub fn argmin<'a>(
        &mut self,
        input: impl Into<Slice<'a, K>>,
        output: impl Into<SliceMut<'a, I>>,
    ) -> Result<()> {
        self.queue(
            input.into().span,
            output.into().span,
            K::DESCRIPTION.ascending.reversed_numbers(),
        )
    }

    /// The same for the greatest.
    ///
    /// # Errors
    /// As for [`Self::argmin`].
    pub fn argmax<'a>(
        &mut self,
        input: impl Into<Slice<'a, K>>,
        output: impl Into<SliceMut<'a, I>>,
    ) -> Result<()> {
        self.queue(input.into().span, output.into().span, K::DESCRIPTION.ascending)
    }

    /// Sets whether later calls take the two zeros as equal. The first NaN is found in any order.
    pub fn set_float_order(&mut self, floats: FloatOrder) {
        self.pipeline.floats = floats;
    }

    fn lay_out(_: &Device, axis: Axis) -> Result<(Finding<K>, Regions)> {
        Error::check_limit("32-bit indices", axis.line_len(), I::MAX_LEN)?;
        if axis.line_len() == 0 {
            return Err(Error::NoItems { what: "least or greatest" });
        }
        let (in_tile, whole) =
            (size_of::<InTile<Greatest<Bits<K>>>>(), size_of::<Whole<Greatest<Bits<K>>>>());
        let (pipeline, regions) =
            Pipeline::new(axis, Sizes::Reduce { input: size_of::<K>(), in_tile, whole })?;
        Ok((Finding { launch: pipeline, floats: FloatOrder::Bits, keys: PhantomData }, regions))
    }

    fn queue(&mut self, input: Span<'_, K>, output: Span<'_, I>, recoding: Recoding) -> Result<()> {
        let (input, output) = self.pipeline.launch.admit(&self.workspace, input, output)?;
        input.extent.check_apart(output.extent)?;
        let first_nan = ordinal::numbers::<K>().min(Bits::<K>::LAST.widen().into());
        let [zeros, _] = self.pipeline.floats.groups::<K>(recoding).0;
        let kernel = Finding::<K>::kernel().bind(Greatest::new(recoding, first_nan as u64, zeros));
        // SAFETY: the kernel is for these keys, and the operands were checked.
        unsafe { self.pipeline.launch.queue(&mut self.workspace, &kernel, (input, output), None) }
    }
}
