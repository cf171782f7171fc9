//! The pipeline of every selection: one launch.

use bytemuck::bytes_of;
use warpwise_kernels::kernels::Global;
use warpwise_kernels::kernels::scan::MAX_TILES;
use warpwise_kernels::kernels::select::Params;
use warpwise_kernels::tuning::{SELECT_THREADS, Shape};

use crate::backend::Function;
use crate::ptx::Kernel;
use crate::scratch::{Scratch, as_chain, as_item, chain_bytes};
use crate::span::{Argument, Span};
use crate::{Error, Launch, Result, Slice, Stream};

#[derive(Debug)]
pub struct Pipeline {
    pub function: Function,
    capacity: usize,
    tile: usize,
    /// The count, and the look-back's slots.
    scratch: Scratch<2>,
}

impl Pipeline {
    pub fn new<T>(stream: &Stream, kernel: Kernel<'static>, capacity: usize) -> Result<Self> {
        let tile = Shape::scan(size_of::<T>()).tile_len(SELECT_THREADS);
        Error::check_limit("a selection", capacity, MAX_TILES * tile as u64)?;
        let sizes = [size_of::<u64>(), chain_bytes(capacity.div_ceil(tile).max(1))];
        let scratch = Scratch::zeroed(stream, sizes)?;
        Ok(Self { function: stream.load(kernel)?, capacity, tile, scratch })
    }

    pub fn stream(&self) -> &Stream {
        self.scratch.stream()
    }

    pub fn count(&self) -> Slice<'_, u64> {
        as_item(self.scratch.regions()[0])
    }

    /// # Safety
    /// The spans have the kernel's items, and `chooser` is its last argument. That reads no other
    /// memory than `flags`.
    pub unsafe fn queue(
        &self,
        (chooser, flags): (&[u8], Option<Argument<'_>>),
        input: Span<'_>,
        selected: Span<'_>,
        rejected: Option<Span<'_>>,
    ) -> Result<()> {
        let (stream, len) = (self.stream(), input.len);
        Error::check_capacity(len, self.capacity)?;
        let input = input.argument("the input", stream, len)?;
        let selected = selected.argument("the output", stream, len)?;
        let rejected = rejected.map(|span| span.argument("the second output", stream, len));
        let rejected = rejected.transpose()?;
        Argument::check_outputs([Some(input), flags], [Some(selected), rejected])?;

        let [count, slots] = self.scratch.regions();
        let params = Params {
            input: input.pointer(),
            chosen: selected.pointer(),
            rest: rejected.map_or(Global::new(0), Argument::pointer),
            len: len as u64,
            count: count.pointer(),
            chain: as_chain(slots),
        };
        let launch = Launch::linear(len.div_ceil(self.tile).max(1) as u32, SELECT_THREADS);
        // SAFETY: the arguments were checked, and the scratch covers the capacity.
        unsafe { stream.queue().launch(self.function, launch, &[bytes_of(&params), chooser]) }
    }
}

/// Defines the methods of a plan whose `self.pipeline.count()` has the number of `$what`.
macro_rules! count_methods {
    ($what:literal) => {
        #[doc = concat!("Waits for the last call, and returns the number of ", $what, ".")]
        ///
        /// # Errors
        /// [`Error::Driver`](crate::Error::Driver) if queued work failed.
        pub fn count(&self) -> Result<usize> {
            Ok(self.count_on_device().read_one()? as usize)
        }

        /// The one item where each call leaves that number, for later work on the stream.
        pub fn count_on_device(&self) -> Slice<'_, u64> {
            self.pipeline.count()
        }
    };
}
pub(crate) use count_methods;
