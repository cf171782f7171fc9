//! Copies to and from the host that run together.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use bytemuck::{Pod, cast_slice};
use smallvec::SmallVec;

use super::span::Span;
use crate::backend::{Timing, Transfer};
use crate::device::Stream;
use crate::error::{Error, Result};

/// Copies for one stream, whose targets are apart from all their other memory.
pub struct Batch<'a> {
    stream: &'a Stream,
    transfers: SmallVec<[Transfer<'a>; 2]>,
}

impl<'a> Batch<'a> {
    pub fn new(stream: &'a Stream) -> Self {
        Self { stream, transfers: SmallVec::new() }
    }

    /// Adds filling `target` with the `sources`, one after another.
    pub fn upload<T: Pod>(
        &mut self,
        sources: impl IntoIterator<Item = &'a [T]>,
        target: Span<'a, T>,
    ) -> Result<()> {
        let sources: SmallVec<[&[T]; 1]> = sources.into_iter().collect();
        Error::check_len("the source", target.len, sources.iter().map(|it| it.len()).sum())?;
        self.add(target, || {
            let sources = sources.into_iter().map(cast_slice).collect();
            Transfer::Upload { sources, target: target.address }
        })
    }

    /// Adds filling `target` from `source`.
    pub fn download<T: Pod>(&mut self, source: Span<'a, T>, target: &'a mut [T]) -> Result<()> {
        // SAFETY: the layout is the same, and a download writes only initialised bytes.
        self.download_uninit(source, unsafe {
            &mut *(ptr::from_mut(target) as *mut [MaybeUninit<T>])
        })
    }

    /// The same for a target that is initialised once the copies have succeeded.
    pub fn download_uninit<T: Pod>(
        &mut self,
        source: Span<'a, T>,
        target: &'a mut [MaybeUninit<T>],
    ) -> Result<()> {
        Error::check_len("the target", source.len, target.len())?;
        // SAFETY: these are the target's bytes, and any bytes make a `Pod`.
        let target =
            unsafe { slice::from_raw_parts_mut(target.as_mut_ptr().cast(), source.bytes()) };
        self.add(source, || Transfer::Download { source: source.address, target })
    }

    /// Waits for the stream, and runs the copies.
    pub fn run(mut self) -> Result<()> {
        // SAFETY: each span is in bounds for the stream, and as long as its host side.
        unsafe { self.stream.queue().transfer(&mut self.transfers, Timing::InOrder) }
    }

    /// Runs the copies while the stream works.
    ///
    /// # Safety
    /// The stream has been waited for since their memory was allocated, and has no work on it queued.
    pub unsafe fn run_overlapped(mut self) -> Result<()> {
        // SAFETY: as above, and the caller vouches for the order.
        unsafe { self.stream.queue().transfer(&mut self.transfers, Timing::Overlapped) }
    }

    fn add<T>(&mut self, span: Span<'a, T>, transfer: impl FnOnce() -> Transfer<'a>) -> Result<()> {
        if span.stream != self.stream {
            return Err(Error::WrongStream { argument: "a copy" });
        }
        self.transfers.extend((span.bytes() > 0).then(transfer));
        Ok(())
    }
}
