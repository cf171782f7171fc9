//! Kernels of your own.

use std::any::TypeId;
use std::sync::Arc;

use bytemuck::Pod;
use smallvec::SmallVec;
use warpwise_emulator::{self as emulator, ArgumentType, Launch, Signature, Signatures};

use super::open::Device;
use super::stamp;
use super::stream::Stream;
use crate::backend::{Code, Function};
use crate::error::{Error, Result};

/// An address that suits any alignment of an item.
const DANGLING: u64 = 1 << 12;
/// Of a kernel whose threads do not cooperate.
const THREADS_PER_BLOCK: usize = 256;

/// PTX from any compiler, to run on a GPU or on the emulator.
///
/// ```
/// use warpwise::{Buffer, Device, Launch, Module};
///
/// let ptx = "
///     .version 6.3
///     .target sm_75
///     .address_size 64
///     .entry add(.param .u64 counter, .param .u32 step) {
///         .reg .u64 %address;
///         .reg .u32 %step;
///         ld.param.u64 %address, [counter];
///         ld.param.u32 %step, [step];
///         red.add.u32 [%address], %step;
///     }";
/// let device = Device::auto()?;
/// let (add, stream) = (Module::from_ptx(&device, ptx)?.kernel("add")?, device.stream()?);
/// let counter = Buffer::<u32>::zeroed(&stream, 1)?;
/// // SAFETY: the kernel touches one `u32`, with atomics.
/// unsafe { add.launch(&stream, Launch::linear(3, 50), &[&counter, &2_u32]) }?;
/// assert_eq!(counter.to_vec()?, [300]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Module {
    device: Device,
    ptx: Arc<str>,
    signatures: Signatures,
}

impl Module {
    /// The device keeps each different text, and its variables, for as long as it is open.
    ///
    /// # Errors
    /// [`Error::Emulator`] with the line, if the text is not PTX, or [`Error::NewerPtx`].
    pub fn from_ptx(device: &Device, ptx: &str) -> Result<Self> {
        stamp::check(ptx)?;
        let signatures = Signatures::parse(ptx)?;
        Ok(Self { device: device.clone(), ptx: device.keep(ptx), signatures })
    }

    /// Compiles the module if need be. A mangled name may be given as the source spells it.
    ///
    /// # Errors
    /// [`Error::Emulator`], which lists the kernels if none has this name, or [`Error::Driver`] with
    /// the log of the driver's compiler.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let signature = self.signatures.get(name)?.clone();
        let function =
            self.device.backend().load(Code { name: &signature.symbol, ptx: &self.ptx })?;
        Ok(Kernel { device: self.device.clone(), function, signature })
    }
}

/// A kernel of a [`Module`].
#[derive(Clone, Debug)]
pub struct Kernel {
    device: Device,
    function: Function,
    signature: Signature,
}

impl Kernel {
    /// Its name and parameters.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Queues the kernel on `stream`.
    ///
    /// # Errors
    /// [`Error::Emulator`] if the arguments or the shape do not suit the kernel, or it did
    /// something wrong on the emulator; [`Error::WrongStream`], [`Error::ForeignKernel`] or
    /// [`Error::Driver`].
    ///
    /// # Safety
    /// With these arguments the kernel has no race, and touches only memory of this stream that it
    /// may: it writes nothing that a [`Slice`](crate::Slice) borrows.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        shape: Launch,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        if !self.device.is(stream.device()) {
            return Err(Error::ForeignKernel);
        }
        let most = self.device.info().shared_bytes_per_block;
        if shape.shared_bytes > most {
            let reason = format!("a block may have {most} bytes of shared memory");
            return Err(emulator::Error::BadLaunch(reason).into());
        }
        self.signature.check_shape(&shape)?;

        let mut passed = SmallVec::<[(ArgumentType, SmallVec<[u8; 16]>); 8]>::new();
        for (index, argument) in arguments.iter().enumerate() {
            passed.push(match argument.passed() {
                Passed::Value(ty, bytes) => (ty, bytes.into()),
                Passed::Memory { stream: its_stream, .. } if its_stream != stream => {
                    return Err(Error::WrongStream { argument: "a kernel's argument" });
                }
                Passed::Memory { address, len, .. } => {
                    let parameter = self.signature.parameters.get(index);
                    let words = if parameter.is_some_and(|it| it.bytes == 16) { 2 } else { 1 };
                    // A Rust slice is never null, even if it is empty.
                    let address = if words == 2 && address == 0 { DANGLING } else { address };
                    let slice = [address, len as u64];
                    (ArgumentType::Buffer(8 * words), bytemuck::cast_slice(&slice[..words]).into())
                }
            });
        }
        self.signature.check_arguments(passed.iter().map(|&(ty, _)| ty))?;
        let bytes: SmallVec<[&[u8]; 8]> = passed.iter().map(|(_, bytes)| &bytes[..]).collect();
        // SAFETY: the arguments have the parameters' sizes, and the caller vouches for the rest.
        unsafe { stream.queue().launch(self.function, shape, &bytes) }
    }

    /// Queues a thread for each item of the arguments whose names and `lengths` are given. The
    /// launches that `warpwise-build` writes call it.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch), if threads beyond the last item run too.
    #[doc(hidden)]
    pub unsafe fn launch_per_item(
        &self,
        stream: &Stream,
        lengths: &[(&'static str, usize)],
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let items = lengths.first().map_or(0, |&(_, len)| len);
        lengths.iter().try_for_each(|&(name, len)| Error::check_len(name, items, len))?;
        let most = THREADS_PER_BLOCK as u64 * i32::MAX as u64;
        Error::check_limit("a safe kernel", items, most)?;
        // With no items there is still a block, so that wrong arguments are refused all the same.
        let blocks = items.div_ceil(THREADS_PER_BLOCK).max(1);
        let shape = Launch::linear(blocks as u32, THREADS_PER_BLOCK as u32);
        // SAFETY: the contract is the same.
        unsafe { self.launch(stream, shape, arguments) }
    }
}

/// What a kernel can be given: plain data by value, or a [`Buffer`](crate::Buffer),
/// [`Slice`](crate::Slice) or [`SliceMut`](crate::SliceMut).
///
/// Memory is passed as its address. A parameter of 16 bytes, as a slice is in a Rust kernel, gets
/// the address and the number of items.
pub trait Argument {
    #[doc(hidden)]
    fn passed(&self) -> Passed<'_>;
}

/// Not exported, which seals [`Argument`].
pub enum Passed<'a> {
    Value(ArgumentType, &'a [u8]),
    Memory { stream: &'a Stream, address: u64, len: usize },
}

impl<T: Pod> Argument for T {
    fn passed(&self) -> Passed<'_> {
        macro_rules! is_one_of {
            ($($type:ty)*) => { [$(TypeId::of::<$type>()),*].contains(&TypeId::of::<T>()) };
        }
        let ty = if is_one_of!(f32 f64) {
            ArgumentType::Float
        } else if is_one_of!(u8 i8 u16 i16 u32 i32 u64 i64 usize isize) {
            ArgumentType::Integer
        } else {
            ArgumentType::Bytes
        };
        Passed::Value(ty(size_of::<T>()), bytemuck::bytes_of(self))
    }
}
