//! A plan's working memory.

use bytemuck::Pod;
use warpwise_kernels::kernels::Chain;
use warpwise_kernels::look_back_words;

use crate::span::Span;
use crate::{Buffer, Result, Slice, Stream};

/// A cache line, which is also more than any item needs.
const ALIGN: usize = 128;

/// `N` regions in one allocation, so that running out of memory reports the whole need.
#[derive(Debug)]
pub struct Scratch<const N: usize> {
    memory: Buffer<u8>,
    /// The offset and size of each region, in bytes.
    regions: [(usize, usize); N],
}

impl<const N: usize> Scratch<N> {
    pub fn new(stream: &Stream, sizes: [usize; N]) -> Result<Self> {
        let mut end: usize = 0;
        let regions = sizes.map(|size| {
            let start = end.checked_next_multiple_of(ALIGN).unwrap_or(usize::MAX);
            end = start.saturating_add(size);
            (start, size)
        });
        Ok(Self { memory: Buffer::uninitialized(stream, end)?, regions })
    }

    pub fn zeroed(stream: &Stream, sizes: [usize; N]) -> Result<Self> {
        let scratch = Self::new(stream, sizes)?;
        scratch.memory.span().zero()?;
        Ok(scratch)
    }

    pub fn stream(&self) -> &Stream {
        self.memory.span().stream
    }

    /// The regions, as bytes.
    pub fn regions(&self) -> [Span<'_>; N] {
        let all = self.memory.span();
        self.regions.map(|(start, len)| Span { address: all.address + start as u64, len, ..all })
    }
}

/// A region of scratch as the one item that it holds.
pub fn as_item<T: Pod>(region: Span<'_>) -> Slice<'_, T> {
    Slice::new(Span { len: 1, item_bytes: size_of::<T>(), ..region })
}

/// The size of a look-back's region.
pub fn chain_bytes(tiles: usize) -> usize {
    look_back_words(tiles) * size_of::<u64>()
}

/// A zeroed region of scratch as that of a look-back.
pub fn as_chain(region: Span<'_>) -> Chain {
    Chain { scratch: region.pointer(), words: (region.bytes() / size_of::<u64>()) as u64 }
}
