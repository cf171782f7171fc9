//! Reporting the bad input that a kernel has found.

use warpwise_kernels::kernels::Global;
use warpwise_kernels::kernels::fault::{Fault, decode};

use crate::{Buffer, Error, Result, Stream};

/// Where a plan's kernels report, and when the plan looks there.
#[derive(Debug)]
pub struct Faults {
    word: Buffer<u64>,
    pub are_deferred: bool,
}

impl Faults {
    pub fn new(stream: &Stream) -> Result<Self> {
        Ok(Self { word: Buffer::zeroed(stream, 1)?, are_deferred: false })
    }

    pub fn pointer(&self) -> Global<u64> {
        self.word.span().pointer()
    }

    /// Waits for the stream, and takes out the fault if there is one.
    pub fn check(&self) -> Result<()> {
        let Some((fault, index)) = decode(self.word.as_slice().read_one()?) else { return Ok(()) };
        self.word.span().zero()?;
        let index = index as usize;
        Err(match fault {
            Fault::OffsetFalls => Error::OffsetFalls { index },
            Fault::OffsetPastEnd => Error::OffsetPastEnd { index },
            Fault::NoSuchCell => Error::NoSuchCell { index },
        })
    }

    pub fn check_unless_deferred(&self) -> Result<()> {
        if self.are_deferred { Ok(()) } else { self.check() }
    }
}

/// Defines the public methods of a plan that has `faults: Faults`.
macro_rules! deferrable_checks {
    () => {
        /// Sets whether later calls return without waiting. At first they wait, and report bad
        /// input themselves. A deferred call can be captured in a graph, and leaves its error to
        /// [`Self::check`].
        pub fn defer_checks(&mut self, defers: bool) {
            self.faults.are_deferred = defers;
        }

        /// Waits for the stream, and reports bad input of any call since the last check. Results
        /// from that call on mean nothing.
        ///
        /// # Errors
        /// What the call would have returned, or [`Error::Driver`](crate::Error::Driver).
        pub fn check(&mut self) -> Result<()> {
            self.faults.check()
        }
    };
}
pub(crate) use deferrable_checks;
