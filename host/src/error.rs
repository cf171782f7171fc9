//! What can go wrong.

use warpwise_emulator as emulator;

/// The result of a warpwise call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
///
/// # Arguments
///
/// Before it queues anything, every plan checks its arguments for [`Self::OverCapacity`],
/// [`Self::LengthMismatch`], [`Self::WrongStream`] and [`Self::Overlap`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no driver, or it offers no GPU.
    #[error("no NVIDIA GPU is available: {reason}")]
    #[non_exhaustive]
    NoGpu {
        /// What is missing.
        reason: String,
    },

    /// There are GPUs, but none with this index.
    #[error("there is no GPU {index}: this machine has {count}, counted from 0")]
    #[non_exhaustive]
    NoSuchGpu {
        /// The index asked for.
        index: usize,
        /// How many GPUs there are.
        count: usize,
    },

    /// The GPU cannot run the kernels.
    #[error(
        "{name} has compute capability {}.{}, and warpwise needs {}.{} or newer",
        found.0, found.1, needed.0, needed.1
    )]
    #[non_exhaustive]
    GpuTooOld {
        /// The GPU's name.
        name: String,
        /// Its compute capability, major and minor.
        found: (u32, u32),
        /// The oldest that works.
        needed: (u32, u32),
    },

    /// The driver must be updated.
    #[error(
        "the NVIDIA driver is too old: it supports CUDA {}.{}, and warpwise needs {}.{} or newer",
        found.0, found.1, needed.0, needed.1
    )]
    #[non_exhaustive]
    DriverTooOld {
        /// The driver's CUDA version, major and minor.
        found: (u32, u32),
        /// The oldest that works.
        needed: (u32, u32),
    },

    /// An allocation on the device failed. The device stays usable.
    #[error("out of GPU memory: {needed} bytes needed, {free} free")]
    #[non_exhaustive]
    OutOfMemory {
        /// Bytes asked for.
        needed: usize,
        /// Bytes free at the time.
        free: usize,
    },

    /// A call on host slices needs more GPU memory than [its cap](crate::set_memory_cap), even if it
    /// goes in pieces.
    #[error("the cap on GPU memory is {cap} bytes, and this call needs at least {needed}")]
    #[non_exhaustive]
    OverMemoryCap {
        /// Bytes asked for before the call gave up.
        needed: usize,
        /// The cap.
        cap: usize,
    },

    /// The host has no room for a result.
    #[error("out of host memory: {needed} bytes needed")]
    #[non_exhaustive]
    OutOfHostMemory {
        /// Bytes asked for.
        needed: usize,
    },

    /// Two arguments that must be equally long are not.
    #[error("mismatched lengths: {argument} has {found} items, and should have {expected}")]
    #[non_exhaustive]
    LengthMismatch {
        /// The argument whose length is wrong.
        argument: &'static str,
        /// The length that it should have.
        expected: usize,
        /// The length that it has.
        found: usize,
    },

    /// Two arguments share memory, and are not one and the same input and output.
    #[error(
        "{first} and {second} overlap; only a call that works in place allows that, and only exactly"
    )]
    #[non_exhaustive]
    Overlap {
        /// One argument.
        first: &'static str,
        /// The other.
        second: &'static str,
    },

    /// The input is longer than the plan was made for.
    #[error("the input has {len} items, and the plan's capacity is {capacity}")]
    #[non_exhaustive]
    OverCapacity {
        /// The input's length.
        len: usize,
        /// The plan's capacity.
        capacity: usize,
    },

    /// There are more segments than the plan was made for.
    #[error("there are {segments} segments, and the plan's capacity is {capacity}")]
    #[non_exhaustive]
    TooManySegments {
        /// The number of segments.
        segments: usize,
        /// The most that the plan takes.
        capacity: usize,
    },

    /// An offset is less than the one before it.
    #[error("offset {index} is less than the one before it")]
    #[non_exhaustive]
    OffsetFalls {
        /// The first bad offset, counted from 0.
        index: usize,
    },

    /// An offset is greater than the number of items.
    #[error("offset {index} lies past the end of the input")]
    #[non_exhaustive]
    OffsetPastEnd {
        /// The first bad offset, counted from 0.
        index: usize,
    },

    /// An item's cell is not below the number of cells.
    #[error("item {index} names a cell past the last")]
    #[non_exhaustive]
    NoSuchCell {
        /// One such item, counted from 0.
        index: usize,
    },

    /// An index of a gather or a scatter names no item.
    #[error("index {index} lies past the last item")]
    #[non_exhaustive]
    IndexPastEnd {
        /// The position of the first bad index, counted from 0.
        index: usize,
    },

    /// An array has no such axis.
    #[error("there is no axis {axis} in an array of {dimensions} dimensions")]
    #[non_exhaustive]
    NoSuchAxis {
        /// The axis asked for. A negative one counts from the end.
        axis: isize,
        /// How many the array has.
        dimensions: usize,
    },

    /// No memory could hold an array of this shape.
    #[error("an array of shape {shape:?} has too many items")]
    #[non_exhaustive]
    BadShape {
        /// The shape.
        shape: Vec<usize>,
    },

    /// More of the best items were asked for than there are.
    #[error("k is {k}, and there are only {len} items to choose from")]
    #[non_exhaustive]
    KTooLarge {
        /// The number asked for.
        k: usize,
        /// The items of the array, or along its axis.
        len: usize,
    },

    /// A sort of the items would have no such place.
    #[error("there is no place {k} among {len} items, counted from 0")]
    #[non_exhaustive]
    NoSuchPlace {
        /// The place asked for.
        k: usize,
        /// The number of items.
        len: usize,
    },

    /// A quantile is not from 0 to 1.
    #[error("quantile {index} is {value}, which is not from 0 to 1")]
    #[non_exhaustive]
    BadQuantile {
        /// The first bad one, counted from 0.
        index: usize,
        /// What it is.
        value: String,
    },

    /// A result that needs at least one item was asked of none.
    #[error("there are no items, and so no {what}")]
    #[non_exhaustive]
    NoItems {
        /// The kind of result.
        what: &'static str,
    },

    /// A histogram cannot have these bins.
    #[error("bad bins: {reason}")]
    #[non_exhaustive]
    BadBins {
        /// What is wrong with them.
        reason: String,
    },

    /// No plan of this kind can take so many items.
    #[error("{len} items are too many for {what}, which takes at most {limit}")]
    #[non_exhaustive]
    TooLong {
        /// The kind of plan.
        what: &'static str,
        /// The capacity asked for.
        len: usize,
        /// The most that it takes.
        limit: u64,
    },

    /// A range does not lie within the slice.
    #[error("the range {start}..{end} does not lie within {len} items")]
    #[non_exhaustive]
    OutOfRange {
        /// The range's first index.
        start: usize,
        /// The index after its last.
        end: usize,
        /// The slice's length.
        len: usize,
    },

    /// A sort's range of bits does not lie within its keys.
    #[error("the bits {start}..{end} do not lie within a key of {key_bits} bits")]
    #[non_exhaustive]
    BadBits {
        /// The range's first bit.
        start: u32,
        /// The bit after its last.
        end: u32,
        /// The width of a key.
        key_bits: u32,
    },

    /// A sort of floats [by value](crate::FloatOrder) was asked for what only one by bits can do.
    #[error("a sort of floats by value cannot follow {setting}; set `FloatOrder::Bits`")]
    #[non_exhaustive]
    NotByValue {
        /// The method that asked for it.
        setting: &'static str,
    },

    /// An argument belongs to another stream than the plan or slice that it is given to.
    #[error("{argument} belongs to another stream; move its buffer with `Buffer::move_to`")]
    #[non_exhaustive]
    WrongStream {
        /// The argument.
        argument: &'static str,
    },

    /// A buffer cannot move to a stream of another device.
    #[error("a buffer can move only to another stream of the device that it was allocated on")]
    WrongDevice,

    /// A kernel is launched on a stream of another device than its module's.
    #[error("the kernel was loaded on another device than the stream's")]
    ForeignKernel,

    /// A stream is of another device, or a raw one of another context than the primary one.
    #[error("the stream does not belong to the device's primary context")]
    ForeignStream,

    /// The scratch that was lent is less than the plan's `scratch_bytes`.
    #[error("the scratch has {found} bytes, and the plan needs {needed}")]
    #[non_exhaustive]
    ScratchTooSmall {
        /// The bytes that the plan needs.
        needed: usize,
        /// The bytes that were lent.
        found: usize,
    },

    /// The count, the total or the check of a call that did not run to its end was asked for. The
    /// plan's next call starts afresh.
    #[error("the plan's last call failed, and left no result")]
    NoResult,

    /// PTX was built with a later release of `warpwise-kernels`, whose kernels this one cannot launch.
    #[error(
        "the kernel `{kernel}` was built for interface version {found}, and this warpwise knows \
         versions up to {newest}; update warpwise, or rebuild the PTX"
    )]
    #[non_exhaustive]
    NewerPtx {
        /// A kernel of the PTX.
        kernel: String,
        /// The version in its stamp.
        found: u64,
        /// The newest version that works.
        newest: u64,
    },

    /// A length on the device was given to a kernel that was built before kernels took one.
    #[error("the kernel `{kernel}` is too old to take its length from the device; rebuild the PTX")]
    #[non_exhaustive]
    OlderPtx {
        /// The kernel.
        kernel: &'static str,
    },

    /// A raw address cannot hold the items: it is null or misaligned, or they would wrap past 2^64.
    #[error("address {address:#x} cannot hold {len} items that are aligned to {align} bytes")]
    #[non_exhaustive]
    BadAddress {
        /// The address.
        address: u64,
        /// The number of items.
        len: usize,
        /// The alignment of an item.
        align: usize,
    },

    /// The driver reported some other failure.
    #[error("could not {operation}: {message} (CUDA error {code})")]
    #[non_exhaustive]
    Driver {
        /// What was being done.
        operation: String,
        /// The driver's `CUresult`.
        code: i32,
        /// The driver's description of it, and its log if a module did not compile.
        message: String,
    },

    /// PTX does not parse, a launch does not suit its kernel, or a kernel did something wrong on
    /// the emulator.
    #[error(transparent)]
    Emulator(emulator::Error),
}

impl From<emulator::Error> for Error {
    fn from(error: emulator::Error) -> Self {
        match error {
            emulator::Error::OutOfMemory { needed, free } => Self::OutOfMemory { needed, free },
            other => Self::Emulator(other),
        }
    }
}

impl Error {
    /// Whether this says that there is no GPU that can run the kernels. [`Device::auto`] then
    /// takes the emulator.
    ///
    /// [`Device::auto`]: crate::Device::auto
    pub fn is_lack_of_gpu(&self) -> bool {
        matches!(self, Self::NoGpu { .. } | Self::DriverTooOld { .. } | Self::GpuTooOld { .. })
    }

    /// Whether a smaller job might succeed. Loading or launching a kernel takes memory too.
    /// For the Python package; not a stable interface.
    #[doc(hidden)]
    pub fn is_lack_of_gpu_memory(&self) -> bool {
        const CUDA_ERROR_OUT_OF_MEMORY: i32 = 2;
        matches!(
            self,
            Self::OutOfMemory { .. }
                | Self::OverMemoryCap { .. }
                | Self::Driver { code: CUDA_ERROR_OUT_OF_MEMORY, .. }
        )
    }

    /// Fails unless `argument` has the `expected` length.
    pub(crate) fn check_len(argument: &'static str, expected: usize, found: usize) -> Result<()> {
        if found == expected {
            Ok(())
        } else {
            Err(Self::LengthMismatch { argument, expected, found })
        }
    }

    /// Fails if `len` items are more than a plan has room for.
    pub(crate) fn check_capacity(len: usize, capacity: usize) -> Result<()> {
        if len <= capacity { Ok(()) } else { Err(Self::OverCapacity { len, capacity }) }
    }

    /// Fails if `what` cannot take `len` items.
    pub(crate) fn check_limit(what: &'static str, len: usize, limit: u64) -> Result<()> {
        if len as u64 <= limit { Ok(()) } else { Err(Self::TooLong { what, len, limit }) }
    }
}
