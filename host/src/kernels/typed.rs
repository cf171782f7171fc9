//! Kernels whose launches the compiler checks.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use smallvec::SmallVec;
use warpwise_emulator::Launch;
use warpwise_kernels::__private::Entry;
use warpwise_kernels::__private::select::entry::Select;

use crate::backend::Code;
use crate::device::{Device, PlanKernel, Stream};
use crate::error::Result;

/// The kernel that the type `E` stands for.
pub struct Typed<E> {
    pub(crate) kernel: PlanKernel,
    entry: PhantomData<fn() -> E>,
}

impl<E: Entry> Typed<E> {
    /// # Safety
    /// `ptx` has a kernel of this name, which was defined as an `E`.
    pub(crate) const unsafe fn new(name: &'static str, ptx: &'static str) -> Self {
        Self {
            kernel: PlanKernel { code: Code { name, ptx }, bounds: |_| None },
            entry: PhantomData,
        }
    }

    /// Gives it the launch bounds that suit each device. Its module must hold no other kernel.
    pub(super) fn fitted(self) -> Self {
        Self { kernel: PlanKernel { bounds: E::bounds, ..self.kernel }, ..self }
    }

    /// Compiles it now, so that no launch has to.
    pub(crate) fn load(&self, device: &Device) -> Result<()> {
        device.load(self.kernel).map(drop)
    }

    /// # Safety
    /// The shape and the arguments keep the kernel's contract until it has run.
    pub(crate) unsafe fn launch(
        &self,
        stream: &Stream,
        shape: Launch,
        arguments: E::Arguments,
    ) -> Result<()>
    where
        E::Arguments: Arguments,
    {
        let function = stream.device().load(self.kernel)?;
        // SAFETY: the arguments have the kernel's types, and the caller vouches for the rest.
        unsafe { stream.queue().launch(function, shape, arguments.bytes().as_ref()) }
    }

    /// Fixes the second of two arguments, whose type can then be forgotten.
    pub(crate) fn bind<P, C: Pod>(self, last: C) -> Bound<P>
    where
        E: Entry<Arguments = (P, C)>,
    {
        Bound { kernel: self.kernel, last: bytes_of(&last).into(), params: PhantomData }
    }
}

impl<U, C> Typed<Select<U, C>> {
    /// A selection only moves bits, and so serves all items of one width.
    pub(crate) fn for_items<T>(self) -> Typed<Select<T, C>> {
        const { assert!(size_of::<T>() == size_of::<U>(), "the kernel's items have another width") };
        Typed { kernel: self.kernel, entry: PhantomData }
    }
}

/// A kernel that lacks only its first argument, of type `P`.
pub struct Bound<P> {
    kernel: PlanKernel,
    /// Those of the shipped kernels fit with no allocation.
    last: SmallVec<[u8; 48]>,
    params: PhantomData<P>,
}

impl<P: Pod> Bound<P> {
    /// See [`Typed::load`].
    pub(crate) fn load(&self, device: &Device) -> Result<()> {
        device.load(self.kernel).map(drop)
    }

    /// # Safety
    /// As for [`Typed::launch`].
    pub(crate) unsafe fn launch(&self, stream: &Stream, shape: Launch, params: P) -> Result<()> {
        let function = stream.device().load(self.kernel)?;
        // SAFETY: the arguments have the kernel's types, and the caller vouches for the rest.
        unsafe { stream.queue().launch(function, shape, &[bytes_of(&params), &self.last]) }
    }
}

impl<P> fmt::Debug for Bound<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.kernel.code.name)
    }
}

/// A tuple of plain data.
pub trait Arguments {
    fn bytes(&self) -> impl AsRef<[&[u8]]>;
}

macro_rules! tuples {
    ($(($($type:ident $index:tt),+))+) => {$(
        impl<$($type: Pod),+> Arguments for ($($type,)+) {
            fn bytes(&self) -> impl AsRef<[&[u8]]> {
                [$(bytes_of(&self.$index)),+]
            }
        }
    )+};
}

tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
