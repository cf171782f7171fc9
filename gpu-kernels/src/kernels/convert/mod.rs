//! Cast, fill and iota: one kernel for every pair of item types.

pub mod entry;
mod format;
pub mod tuning;

use bytemuck::{Pod, Zeroable};
pub use format::Format;

use self::tuning::{ROWS, THREADS};
use super::count::Count;
use super::key::Key;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, launch_bounds, thread_idx_x};

/// The arguments of [`convert`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// `len` items, or null if the bits of each are `first + step * index`.
    pub input: Global<()>,
    /// As many: the input itself, or apart from it.
    pub output: Global<()>,
    /// The number of items.
    pub len: u64,
    /// How many of them count.
    pub count: Count,
    /// That of the input.
    pub from: Format,
    /// That of the output.
    pub to: Format,
    /// See `input`.
    pub first: u64,
    /// See `input`.
    pub step: u64,
}

/// # Safety
/// Blocks of `THREADS` cover the items. Nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn convert(params: Params) {
    launch_bounds::<THREADS, 1>();
    let first =
        u64::from(block_idx_x()) * u64::from(THREADS) * ROWS as u64 + u64::from(thread_idx_x());
    let left = params.count.of(params.len).saturating_sub(first).min(offset(ROWS));
    let share = Share { first, left: left as u32 };
    let items = match params.from.bytes {
        _ if params.input.is_null() => {
            core::array::from_fn(|row| params.first + params.step * (first + offset(row)))
        }
        1 => share.load::<u8>(params.input),
        2 => share.load::<u16>(params.input),
        4 => share.load::<u32>(params.input),
        _ => share.load::<u64>(params.input),
    };
    let items = params.from.cast(items, params.to);
    match params.to.bytes {
        1 => share.store::<u8>(params.output, items),
        2 => share.store::<u16>(params.output, items),
        4 => share.store::<u32>(params.output, items),
        _ => share.store::<u64>(params.output, items),
    }
}

/// How far a row lies from a thread's first item.
#[inline(always)]
const fn offset(row: usize) -> u64 {
    row as u64 * THREADS as u64
}

/// A thread's items.
#[derive(Clone, Copy)]
struct Share {
    first: u64,
    /// The items from there on, as far as the block has them.
    left: u32,
}

#[allow(clippy::missing_safety_doc, reason = "`convert` states the contract")]
impl Share {
    #[inline(always)]
    unsafe fn load<K: Key>(self, items: Global<()>) -> [u64; ROWS] {
        let items = items.cast::<K>().at(self.first);
        let loaded: [K; ROWS] =
            core::array::from_fn(|row| match (offset(row) as u32) < self.left {
                true => items.at(offset(row)).read(),
                false => K::FIRST,
            });
        loaded.map(K::widen)
    }

    #[inline(always)]
    unsafe fn store<K: Key>(self, items: Global<()>, bits: [u64; ROWS]) {
        for row in 0..ROWS {
            if (offset(row) as u32) < self.left {
                items.cast().at(self.first).at(offset(row)).write(K::narrow(bits[row]));
            }
        }
    }
}
