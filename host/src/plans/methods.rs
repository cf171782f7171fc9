//! The methods that many plans have alike.

/// Defines the constructors of a plan that is a `pipeline`, a `workspace` and its `items`. The plan's
/// own `lay_out` gives the first and the regions of the second, from a device and these arguments.
macro_rules! constructors {
    ($what:literal $(, $argument:ident: $type:ty)*) => {
        #[doc = concat!("Loads the kernels, and allocates scratch ", $what, ".")]
        ///
        /// # Errors
        /// Those of [`Self::scratch_bytes`], or [`OutOfMemory`](crate::Error::OutOfMemory).
        pub fn new(stream: &$crate::device::Stream $(, $argument: $type)*) -> $crate::error::Result<Self> {
            let bytes = Self::scratch_bytes(stream.device() $(, $argument)*)?;
            Self::new_in($crate::memory::Scratch::allocate(stream, bytes)? $(, $argument)*)
        }

        /// The size of the [`Scratch`](crate::Scratch) of such a plan.
        ///
        /// # Errors
        /// [`TooLong`](crate::Error::TooLong) if no such plan, or its type of index, takes so many
        /// items; and any that the plan's own description names.
        pub fn scratch_bytes(device: &$crate::device::Device $(, $argument: $type)*) -> $crate::error::Result<usize> {
            Ok(Self::lay_out(device $(, $argument)*)?.1.bytes())
        }

        /// [`Self::new`], in lent scratch and on its stream.
        ///
        /// # Errors
        /// Those of [`Self::scratch_bytes`], or [`ScratchTooSmall`](crate::Error::ScratchTooSmall).
        pub fn new_in(scratch: $crate::memory::Scratch $(, $argument: $type)*) -> $crate::error::Result<Self> {
            let (pipeline, regions) = Self::lay_out(scratch.device() $(, $argument)*)?;
            pipeline.load(scratch.device())?;
            let workspace = $crate::plans::workspace::Workspace::new(scratch, regions)?;
            Ok(Self { pipeline, workspace, items: std::marker::PhantomData })
        }
    };
}
pub(super) use constructors;

/// Defines `new` and `scratch_bytes` of a plan for the user's `$code`, from its own `new_in` and its
/// `regions` for a capacity.
macro_rules! custom_constructors {
    ($code:ident: $type:ty) => {
        /// Loads the kernels, and allocates scratch for up to `capacity` items.
        ///
        /// # Errors
        /// Those of [`Self::new_in`], or [`OutOfMemory`](crate::Error::OutOfMemory).
        pub fn new(stream: &$crate::device::Stream, $code: $type, capacity: usize) -> Result<Self> {
            let bytes = Self::scratch_bytes(stream.device(), capacity)?;
            Self::new_in(Scratch::allocate(stream, bytes)?, $code, capacity)
        }

        /// The size of the [`Scratch`] of such a plan.
        ///
        /// # Errors
        /// [`TooLong`](crate::Error::TooLong) if no such plan takes so many items.
        pub fn scratch_bytes(_device: &$crate::device::Device, capacity: usize) -> Result<usize> {
            Ok(Self::regions(capacity)?.bytes())
        }
    };
}
pub(super) use custom_constructors;

/// Defines the method of a plan whose calls can take their length from `self.$workspace`.
macro_rules! with_len_method {
    ($($workspace:ident).+) => {
        /// Makes the next call use only the first `count[0]` items of its inputs, or all if those
        /// are fewer. That is read on the device at this point of the stream, so nothing waits.
        /// Outputs are as long as ever, and their items past the results stay as they were.
        ///
        /// # Errors
        /// [`LengthMismatch`](crate::Error::LengthMismatch) unless `count` is one item, or
        /// [`WrongStream`](crate::Error::WrongStream).
        pub fn with_len<'a>(&mut self, count: impl Into<Slice<'a, u64>>) -> Result<&mut Self> {
            self.$($workspace).+.set_count(count.into().span)?;
            Ok(self)
        }
    };
}
pub(super) use with_len_method;

/// Defines the methods of a plan whose calls leave the number of `$what` in `self.$workspace`.
macro_rules! count_methods {
    ($($workspace:ident).+, $what:literal) => {
        #[doc = concat!("Waits for the last call, and returns the number of ", $what, ".")]
        ///
        /// # Errors
        /// [`NoResult`](crate::Error::NoResult) if that call failed, or
        /// [`Driver`](crate::Error::Driver) if queued work did.
        pub fn count(&self) -> Result<usize> {
            Ok(self.$($workspace).+.read_result::<u64>()? as usize)
        }

        /// The one item where each call leaves that number, for later work on the stream.
        pub fn count_on_device(&self) -> Slice<'_, u64> {
            self.$($workspace).+.result()
        }
    };
}
pub(super) use count_methods;

/// Defines the methods of a plan whose kernels report bad input to `self.$workspace`.
macro_rules! deferrable_checks {
    ($($workspace:ident).+) => {
        /// Sets whether later calls return without waiting. At first they wait, and report bad
        /// input themselves. A deferred call can be captured in a graph, and leaves its error to
        /// [`Self::check`].
        pub fn defer_checks(&mut self, defers: bool) {
            self.$($workspace).+.defers_checks = defers;
        }

        /// Waits for the stream, and reports bad input of any call since the last check. Results
        /// from that call on mean nothing.
        ///
        /// # Errors
        /// What the call would have returned, [`NoResult`](crate::Error::NoResult) if the last
        /// one failed, or [`Driver`](crate::Error::Driver).
        pub fn check(&mut self) -> Result<()> {
            self.$($workspace).+.check()
        }
    };
}
pub(super) use deferrable_checks;

/// Defines the method of a plan whose rule for floats is kept by `self.$ties`.
macro_rules! float_order_method {
    ($($ties:ident).+) => {
        /// Sets how later calls compare zeros and NaNs. By value, a call on floats reads its input
        /// again where that order differs, so it cannot work in place.
        ///
        /// # Errors
        /// [`Driver`](crate::Error::Driver) if the kernel for that does not load.
        pub fn set_float_order(&mut self, floats: $crate::FloatOrder) -> Result<()> {
            self.$($ties).+.set(self.workspace.stream().device(), floats)
        }
    };
}
pub(super) use float_order_method;
