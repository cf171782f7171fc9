//! Kernels whose launches the compiler checks.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use smallvec::SmallVec;
use warpwise_emulator::Launch;
use warpwise_kernels::__private::Entry;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::select::entry::Select;

use crate::backend::Code;
use crate::device::{Device, PlanKernel, Stream};
use crate::error::{Error, Result};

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
            kernel: PlanKernel { code: Code { name, ptx }, bounds: |_| None, is_shipped: false },
            entry: PhantomData,
        }
    }

    /// Marks it as this release's own, with launch bounds that suit each device. Its module must hold
    /// no other kernel.
    pub(super) fn shipped(self) -> Self {
        Self { kernel: PlanKernel { bounds: E::bounds, is_shipped: true, ..self.kernel }, ..self }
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
        // SAFETY: the arguments have the kernel's types, and the caller vouches for the rest.
        unsafe {
            launch(self.kernel, stream, shape, arguments.bytes().as_ref(), E::NEWER_ARGUMENTS)
        }
    }

    /// Loads it, and tells whether it is a user's of interface version 1.
    pub(crate) fn is_version_1(&self, device: &Device) -> Result<bool> {
        Ok(device.load(self.kernel)?.is_version_1)
    }

    /// Fixes the second of two arguments, whose type can then be forgotten.
    pub(crate) fn bind<P, C: Pod>(self, last: C) -> Bound<P>
    where
        E: Entry<Arguments = (P, C)>,
    {
        Bound { kernel: self.kernel, last: bytes_of(&last).into(), params: PhantomData }
    }

    /// The same for a kernel whose third argument is a count.
    pub(crate) fn bind_counted<P, C: Pod>(self, last: C) -> Bound<(P, Count)>
    where
        E: Entry<Arguments = (P, C, Count)>,
    {
        Bound { kernel: self.kernel, last: bytes_of(&last).into(), params: PhantomData }
    }

    /// A kernel of one argument, as a value whose type names only that.
    pub(crate) fn erased<P>(self) -> Bound<P>
    where
        E: Entry<Arguments = (P,)>,
    {
        Bound { kernel: self.kernel, last: SmallVec::new(), params: PhantomData }
    }
}

/// # Safety
/// The `arguments` are the kernel's, and keep its contract with the shape until it has run.
unsafe fn launch(
    kernel: PlanKernel,
    stream: &Stream,
    shape: Launch,
    arguments: &[&[u8]],
    newer_arguments: usize,
) -> Result<()> {
    let loaded = stream.device().load(kernel)?;
    let lacked = if loaded.is_version_1 { newer_arguments } else { 0 };
    let (taken, left_out) = arguments.split_at(arguments.len() - lacked);
    // An argument of zeros asks for what the older kernel does anyway.
    if left_out.iter().any(|bytes| bytes.iter().any(|&byte| byte != 0)) {
        return Err(Error::OlderPtx { kernel: kernel.code.name });
    }
    // SAFETY: the caller vouches for the launch.
    unsafe { stream.queue().launch(loaded.function, shape, taken) }
}

impl<U, C> Typed<Select<U, C>> {
    /// A selection only moves bits, and so serves all items of one width.
    pub(crate) fn for_items<T>(self) -> Typed<Select<T, C>> {
        const { assert!(size_of::<T>() == size_of::<U>(), "the kernel's items have another width") };
        Typed { kernel: self.kernel, entry: PhantomData }
    }
}

/// A kernel that lacks only its first argument, of type `P`; or that and a count.
pub struct Bound<P> {
    kernel: PlanKernel,
    /// Those of the shipped kernels fit with no allocation.
    last: SmallVec<[u8; 48]>,
    params: PhantomData<P>,
}

impl<P> Bound<P> {
    /// See [`Typed::load`].
    pub(crate) fn load(&self, device: &Device) -> Result<()> {
        device.load(self.kernel).map(drop)
    }

    /// # Safety
    /// As for [`Typed::launch`].
    pub(crate) unsafe fn launch(&self, stream: &Stream, shape: Launch, params: P) -> Result<()>
    where
        P: Pod,
    {
        // SAFETY: the arguments have the kernel's types, and the caller vouches for the rest.
        unsafe { launch(self.kernel, stream, shape, &[bytes_of(&params), &self.last], 0) }
    }
}

impl<P: Pod> Bound<(P, Count)> {
    /// # Safety
    /// As for [`Typed::launch`].
    pub(crate) unsafe fn launch_counted(
        &self,
        stream: &Stream,
        shape: Launch,
        (params, count): (P, Count),
    ) -> Result<()> {
        let arguments = [bytes_of(&params), &self.last, bytes_of(&count)];
        // SAFETY: the arguments have the kernel's types, and the caller vouches for the rest.
        unsafe { launch(self.kernel, stream, shape, &arguments, 1) }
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

tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));
