//! What all plans share: their scratch, the state in it, and how results and faults come back.
//!
//! Kernels carry counters and look-back epochs from one call to the next, so that nothing is cleared
//! in between. A call that does not run to its end leaves those torn, and the next one resets them.

use bytemuck::Pod;
use warpwise_kernels::__private::fault::{Fault, decode};
use warpwise_kernels::__private::{Chain, Global};
use warpwise_kernels::look_back_words;

use crate::device::Stream;
use crate::error::{Error, Result};
use crate::memory::{Extent, Layout, Operand, Region, Scratch, Slice, Span};

/// The largest item.
const RESULT_BYTES: usize = 64;

/// The regions of a plan's scratch.
#[derive(Clone, Copy, Debug)]
pub struct Regions {
    layout: Layout,
    fault: Region<u64>,
    result: Region<[u8; RESULT_BYTES]>,
    chain: Region<u64>,
    /// What is zero before the first call.
    state: Region<u8>,
}

impl Regions {
    /// For a plan with no look-back.
    pub fn new() -> Self {
        Self::with_chain_words(0)
    }

    /// For a plan whose look-back chains up to so many tiles.
    pub fn chained(tiles: usize) -> Self {
        Self::with_chain_words(look_back_words(tiles))
    }

    fn with_chain_words(words: usize) -> Self {
        let mut layout = Layout::default();
        let (fault, result, chain) = (layout.add(1), layout.add(1), layout.add(words));
        Self { layout, fault, result, chain, state: layout.whole() }
    }

    /// Adds items that are zero before the first call, and that each call leaves ready for the next.
    /// All such come before any [`Self::room`].
    pub fn state<T>(&mut self, len: usize) -> Region<T> {
        let region = self.layout.add(len);
        self.state = self.layout.whole();
        region
    }

    /// Adds items that a call writes before it reads them.
    pub fn room<T>(&mut self, len: usize) -> Region<T> {
        self.layout.add(len)
    }

    pub fn bytes(&self) -> usize {
        self.layout.bytes()
    }
}

/// A plan's scratch, in use.
#[derive(Debug)]
pub struct Workspace {
    scratch: Scratch,
    regions: Regions,
    /// Whether the last call stopped before its end.
    is_torn: bool,
    pub defers_checks: bool,
}

impl Workspace {
    pub fn new(scratch: Scratch, regions: Regions) -> Result<Self> {
        scratch.check_covers(&regions.layout)?;
        scratch.get(regions.state).zero()?;
        Ok(Self { scratch, regions, is_torn: false, defers_checks: false })
    }

    pub fn stream(&self) -> &Stream {
        self.scratch.all().stream
    }

    pub fn get<T>(&self, region: Region<T>) -> Span<'_, T> {
        self.scratch.get(region)
    }

    /// The look-back's scratch, as a kernel's argument.
    pub fn chain(&self) -> Chain {
        let words = self.get(self.regions.chain);
        Chain { scratch: words.pointer(), words: words.len as u64 }
    }

    /// Checks that `span` is fit to be `len` items of a call. Errors call it `name`.
    pub fn operand<'a, T>(
        &self,
        name: &'static str,
        span: Span<'a, T>,
        len: usize,
    ) -> Result<Operand<'a, T>> {
        let operand = Operand::new(name, span, self.stream(), len)?;
        if self.scratch.is_lent() {
            operand.extent.check_apart(Extent::of("the scratch", self.scratch.all()))?;
        }
        Ok(operand)
    }

    /// Queues a call, all of whose work is that of `launches`.
    pub fn queue(&mut self, launches: impl FnOnce(&Stream) -> Result<()>) -> Result<()> {
        if self.is_torn {
            self.reset()?;
        }
        // Set beforehand, so that a panic leaves it set too.
        self.is_torn = true;
        launches(self.stream())?;
        self.is_torn = false;
        Ok(())
    }

    /// Zeroes the state, but keeps a fault that waits for its check.
    fn reset(&self) -> Result<()> {
        let kept = if self.defers_checks { self.get(self.regions.fault).bytes() } else { 0 };
        self.get(self.regions.state).part(kept..)?.zero()
    }

    /// The one item where each call leaves its total or its count.
    pub fn result<T: Pod>(&self) -> Slice<'_, T> {
        Slice::new(self.get(self.regions.result.first()))
    }

    /// Waits for the last call, and returns that item.
    pub fn read_result<T: Pod>(&self) -> Result<T> {
        self.read(self.result())
    }

    /// Where kernels report bad input.
    pub fn fault(&self) -> Global<u64> {
        self.get(self.regions.fault).pointer()
    }

    /// Waits for the last call, and takes out the fault if there is one.
    pub fn check(&self) -> Result<()> {
        let word = self.get(self.regions.fault);
        let Some((fault, index)) = decode(self.read(Slice::new(word))?) else { return Ok(()) };
        word.zero()?;
        let index = index as usize;
        Err(match fault {
            Fault::OffsetFalls => Error::OffsetFalls { index },
            Fault::OffsetPastEnd => Error::OffsetPastEnd { index },
            Fault::NoSuchCell => Error::NoSuchCell { index },
        })
    }

    pub fn check_unless_deferred(&self) -> Result<()> {
        if self.defers_checks { Ok(()) } else { self.check() }
    }

    fn read<T: Pod>(&self, item: Slice<'_, T>) -> Result<T> {
        // A GPU that has failed says why.
        let item = item.read_one()?;
        if self.is_torn { Err(Error::NoResult) } else { Ok(item) }
    }
}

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
