//! Reporting the bad input that a kernel has found.

use warpwise_kernels::kernels::fault::{Fault, decode};

use crate::scratch::as_item;
use crate::span::Span;
use crate::{Error, Result};

/// Waits for the stream, and takes the fault out of `word` if it holds one.
pub fn check(word: Span<'_>) -> Result<()> {
    let Some((fault, index)) = decode(as_item::<u64>(word).read_one()?) else { return Ok(()) };
    word.zero()?;
    let index = index as usize;
    Err(match fault {
        Fault::OffsetFalls => Error::OffsetFalls { index },
        Fault::OffsetPastEnd => Error::OffsetPastEnd { index },
        Fault::NoSuchCell => Error::NoSuchCell { index },
    })
}

/// Defines the methods of a plan that has `self.$defers: bool` and `fn fault_word(&self) -> Span`.
macro_rules! deferrable_checks {
    ($($defers:ident).+) => {
        /// Sets whether later calls return without waiting. At first they wait, and report bad
        /// input themselves. A deferred call can be captured in a graph, and leaves its error to
        /// [`Self::check`].
        pub fn defer_checks(&mut self, defers: bool) {
            self.$($defers).+ = defers;
        }

        /// Waits for the stream, and reports bad input of any call since the last check. Results
        /// from that call on mean nothing.
        ///
        /// # Errors
        /// What the call would have returned, or [`Error::Driver`](crate::Error::Driver).
        pub fn check(&mut self) -> Result<()> {
            crate::fault::check(self.fault_word())
        }
    };
}
pub(crate) use deferrable_checks;
