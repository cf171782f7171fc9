//! Stable radix sort by bytes, in three launches.
//!
//! 1. [`histogram`] counts every byte of the keys, and makes a `plan` from the counts.
//! 2. [`passes`] partitions by each byte of the plan, least significant first, as Onesweep does
//!    (Adinets and Merrill, arXiv:2206.01784). It leaves out bytes that are the same in all keys.
//! 3. If the top bytes alone divide the keys into short buckets, the plan has only those, and
//!    [`finish`] sorts the buckets in shared memory.
//!
//! A [`tiny`] input takes one launch instead.

mod by_digits;
pub mod finish;
pub mod histogram;
mod interpolation;
pub mod passes;
mod plan;
pub mod sweep;
pub mod tiny;

use bytemuck::{Pod, Zeroable};
pub use plan::{Plan, most_windows};

pub use crate::grid::digit_look_back::States;
use crate::intrinsics::bits::set_word;
use crate::intrinsics::memory::Global;
use crate::key::Recoding;
use crate::tuning::DIGITS;

/// A number for each digit at each byte of the widest key.
pub type PerPlace = [[u64; DIGITS]; 8];

/// The arguments of each kernel of a sort. Nothing else uses the memory meanwhile.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The unsorted items. If the values are null, each is its key's index.
    pub input: Items,
    /// Where they end up. Keys and values are each their own input, or apart from all else.
    pub home: Items,
    /// Room for another copy.
    pub spare: Items,
    /// The number of items.
    pub len: u64,
    /// Turns numbers into keys, and back.
    pub recoding: Recoding,
    /// The fixed part of the scratch.
    pub control: Global<Control>,
    /// The look-back states of every tile.
    pub states: Global<States>,
    /// Room for the starts of [`most_windows`].
    pub window_starts: Global<u64>,
    /// The tiles of a pass.
    pub tiles: u32,
    /// The most items that a block of [`finish`] holds.
    pub window_capacity: u32,
    /// The blocks of [`finish`].
    pub finishers: u32,
    /// 0 if the sorted keys need not be written.
    pub wants_keys: u32,
}

/// Keys, and a value for each unless the kernel's type for values is `()`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Items {
    pub keys: Global<()>,
    pub values: Global<()>,
}

impl Params {
    /// Whether writing home would overwrite some input.
    #[inline(always)]
    fn is_in_place(&self) -> bool {
        let Self { input, home, .. } = self;
        input.keys.address() == home.keys.address()
            || !home.values.is_null() && input.values.address() == home.values.address()
    }
}

impl Items {
    #[inline(always)]
    fn typed<K, V>(self) -> (Global<K>, Global<V>) {
        (self.keys.cast(), self.values.cast())
    }
}

/// The part of a sort's scratch whose size is fixed. It is zeroed once; kernels leave it ready.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Control {
    /// How many keys have each digit. Zero between sorts.
    counts: PerPlace,
    /// How many keys have a lower digit.
    starts: PerPlace,
    /// The blocks of the first launch that have ended. Zero between sorts.
    arrivals: Line,
    /// The tiles of all passes that have been taken.
    tickets: Line,
    /// Those that have been written.
    written: Line,
    plan: Plan,
}

/// A counter with a cache line to itself.
type Line = [u32; 32];

/// `index` as a value of 4 or 8 bytes.
#[inline(always)]
fn index_value<V: Pod>(index: u64) -> V {
    let mut value = V::zeroed();
    set_word(&mut value, 0, index as u32);
    set_word(&mut value, 1, (index >> 32) as u32);
    value
}
