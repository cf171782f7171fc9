//! The one launch that sorts the lines which fit a block.

use std::marker::PhantomData;

use warpwise_emulator::Launch;
use warpwise_kernels::__private::lines::{CLASSES, Lines, class_of};
use warpwise_kernels::__private::short_lines::entry::Sort;
use warpwise_kernels::__private::short_lines::tuning::{
    MAX_THREADS, MIN_THREADS, RUN, RUN_BITS, STATIC_SHARED_BYTES,
};
use warpwise_kernels::__private::short_lines::{Params, shared_bytes};

use crate::device::Device;
use crate::error::Result;
use crate::kernels::{Bits, Element, Ships, Typed};
use crate::plans::workspace::Workspace;

#[derive(Clone, Copy, Debug)]
pub struct ShortSort<K> {
    /// The greatest class that it takes.
    pub most_class: u32,
    keys: PhantomData<K>,
}

impl<K: Element> ShortSort<K> {
    /// For calls whose values, if they are not indices, have up to so many bytes.
    pub fn new(device: &Device, value_bytes: usize) -> Self {
        let bytes =
            shared_bytes(MAX_THREADS, size_of::<K>().max(value_bytes)) + STATIC_SHARED_BYTES;
        let threads =
            if bytes <= device.info().shared_bytes_per_block { MAX_THREADS } else { MIN_THREADS };
        Self { most_class: threads.ilog2() + RUN_BITS, keys: PhantomData }
    }

    /// The longest line that it takes.
    pub fn most_len(self) -> usize {
        1 << self.most_class
    }

    pub fn load(self, device: &Device) -> Result<()> {
        Self::kernel().load(device)
    }

    /// # Safety
    /// `params` keeps the kernel's contract. There are some items, and the lines to sort
    /// are of classes that it takes.
    pub unsafe fn queue(self, workspace: &mut Workspace, params: Params) -> Result<()> {
        let Lines { count, len, long_class, .. } = params.lines;
        let class = if params.lines.are_even() { class_of(len) } else { long_class as u32 - 1 };
        let threads = MIN_THREADS.max(1 << class.saturating_sub(RUN_BITS));
        let slots = u64::from(threads) * RUN as u64;
        let tiles = match params.lines.are_even() {
            true => count.div_ceil(slots >> class),
            // A segment fills at least half its slots, and each class ends with a partial tile.
            false => (2 * len / slots + CLASSES as u64).min(count + 1),
        };
        let value_bytes =
            if params.values.is_null() { 0 } else { params.sorted_values.bytes as usize };
        let shape = Launch::linear(tiles as u32, threads)
            .with_shared_bytes(shared_bytes(threads, size_of::<K>().max(value_bytes)));
        // SAFETY: the grid covers the tiles, and the caller vouches for the rest.
        workspace.queue(|stream| unsafe { Self::kernel().launch(stream, shape, (params, ())) })
    }

    fn kernel() -> Typed<Sort<Bits<K>>> {
        Bits::<K>::kernel()
    }
}
