//! Block histogram.

use crate::{Block, SharedSlice};

impl Block {
    /// Sets `counts` to the number of items of a blocked [tile](Self#tiles) that fall in each bin.
    ///
    /// `bin(place, item)` names an item's bin, or skips it with `None`. Its place in the tile tells
    /// it from padding.
    ///
    /// All threads pass the same `counts`. It begins and ends with a barrier, and needs no scratch.
    ///
    /// # Panics
    /// If a bin is past the end of `counts`.
    #[inline(always)]
    pub fn histogram<T: Copy, const N: usize>(
        self,
        items: [T; N],
        counts: SharedSlice<u32>,
        bin: impl Fn(usize, T) -> Option<usize>,
    ) {
        self.sync();
        for index in self.share(counts.len()) {
            counts.write(index, 0);
        }
        self.add_to_histogram(items, counts, bin);
    }

    /// [`Self::histogram`], but it adds to the `counts` that are there, and they wrap.
    ///
    /// ```
    /// use warpwise_kernels::{Block, SharedSlice};
    ///
    /// fn count_bytes(block: Block, text: &[u8], counts: SharedSlice<u32>) {
    ///     block.share(counts.len()).for_each(|bin| counts.write(bin, 0));
    ///     for start in (0..text.len()).step_by(block.threads() * 16) {
    ///         let bytes: [u8; 16] = block.load_blocked(text, start, 0);
    ///         block.add_to_histogram(bytes, counts, |place, byte| {
    ///             (start + place < text.len()).then_some(byte.into())
    ///         });
    ///     }
    /// }
    /// ```
    #[inline(always)]
    pub fn add_to_histogram<T: Copy, const N: usize>(
        self,
        items: [T; N],
        counts: SharedSlice<u32>,
        bin: impl Fn(usize, T) -> Option<usize>,
    ) {
        self.sync();
        for index in 0..N {
            if let Some(bin) = bin(self.thread() * N + index, items[index]) {
                // SAFETY: `pointer` checks the bounds, and only atomics run between the barriers.
                unsafe { counts.pointer(bin).increment() }
            }
        }
        self.sync();
    }
}
