//! Stable radix sort, in three launches.
//!
//! 1. [`histogram`] counts every digit of the keys, takes a `census` of a sample of them, and makes
//!    a `plan` from both.
//! 2. [`passes`] partitions by each digit of the plan, least significant first, as Onesweep does
//!    (Adinets and Merrill, arXiv:2206.01784). The plan may leave out the low digits. Keys that
//!    agree in the others are then a *bucket*.
//! 3. [`finish`] sorts *windows* of whole buckets in shared memory. A bucket that is too long for
//!    that is a *segment*, which the whole grid partitions again: see [`segments`].
//!
//! The sample only chooses among routes, each of which sorts any keys. A [`tiny`] input takes one
//! launch instead. Long rows and segments of a user's are given to the finish by a [`seed`].

pub mod census;
mod cost;
mod digits;
pub mod entry;
pub mod finish;
pub mod fit;
pub mod histogram;
mod marks;
pub mod passes;
mod plan;
mod route;
pub mod seed;
pub mod segments;
pub mod sweep;
pub mod tiny;
pub mod tuning;
mod writer;

use bytemuck::{Pod, Zeroable};
use census::Census;
use digits::MAX_LEVELS;
use finish::Schedule;
pub use marks::Mark;
pub use plan::{Finishing, Plan, most_marks};
pub use route::Route;
use segments::Lists;

pub use crate::grid::digit_look_back::States;
use crate::intrinsics::bits::set_word;
use crate::intrinsics::memory::Global;
use crate::kernels::count::Count;
use crate::kernels::key::Recoding;
use crate::kernels::sort::tuning::RADIX;

/// The arguments of each kernel of a sort. Nothing else uses the memory meanwhile.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The unsorted items. If the values are null, each is its key's index.
    pub input: Items,
    /// Where they end up. Keys and values are each their own input, or apart from all else.
    pub output: Items,
    /// Room for another copy. Passes go back and forth between it and the output.
    pub alternate: Items,
    /// The number of items.
    pub len: u64,
    /// How many of them count. See `counted`.
    pub count: Count,
    /// Turns numbers into keys, and back.
    pub recoding: Recoding,
    /// The bits of a key that decide its order. They are one run.
    pub bits: u64,
    /// The fixed part of the scratch.
    pub control: Global<Control>,
    /// The look-back states of every tile.
    pub states: Global<States>,
    /// Room for [`most_marks`].
    pub marks: Global<Mark>,
    /// Room for the work on segments.
    pub lists: Lists,
    /// The tiles of a pass.
    pub tiles: u32,
    /// The items of each.
    pub tile_len: u32,
    /// The most items that a block of [`finish`] holds.
    pub window_capacity: u32,
    /// The blocks of [`finish`].
    pub finishers: u32,
    /// The keys in the census.
    pub samples: u32,
    /// 0 if the sorted keys need not be written.
    pub wants_keys: u32,
    /// A plan with so many passes wins whatever it costs, unless this is 0. Tests use it to stand in
    /// for a wrong estimate.
    pub preferred_passes: u32,
    /// Zero.
    pub padding: u32,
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
    /// The same for the items that count. Kernels that are short of registers call this only where
    /// they need the length.
    ///
    /// # Safety
    /// See [`Count::of`].
    #[inline(always)]
    unsafe fn counted(mut self) -> Self {
        if !self.count.0.is_null() {
            self.len = self.count.of(self.len);
            self.tiles = self.len.div_ceil(self.tile_len.max(1).into()) as u32;
            self.samples = self.samples.min(1 << self.len.max(1).ilog2().div_ceil(2));
        }
        self
    }

    /// Whether writing the output would overwrite some input.
    #[inline(always)]
    fn is_in_place(&self) -> bool {
        let Self { input, output, .. } = self;
        input.keys.address() == output.keys.address()
            || !output.values.is_null() && input.values.address() == output.values.address()
    }

    /// The output, or else the alternate buffer.
    #[inline(always)]
    fn buffer(&self, is_output: bool) -> Items {
        // Field by field, or LLVM would index the parameters and copy them to local memory.
        let choose = |output, alternate| if is_output { output } else { alternate };
        Items {
            keys: choose(self.output.keys, self.alternate.keys),
            values: choose(self.output.values, self.alternate.values),
        }
    }
}

impl Items {
    /// The key and the value at `index`.
    #[inline(always)]
    fn at<K, V>(self, index: u64) -> (Global<K>, Global<V>) {
        (self.keys.cast().at(index), self.values.cast().at(index))
    }
}

/// The part of a sort's scratch whose size is fixed. It is zeroed once; kernels leave it ready.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Control {
    /// How many keys have each value, in each byte of the rotated key. Zero between sorts.
    counts: [[u64; RADIX]; 8],
    /// For each level, where the keys with each digit start.
    starts: [[u64; RADIX]; MAX_LEVELS],
    /// The blocks of the first launch that have ended. Zero between sorts.
    arrivals: Line,
    /// What the first launch has found in some key. Zero between sorts.
    surprises: Line,
    /// The tiles of all passes that have been taken.
    tickets: Line,
    /// Those that have been written.
    written: Line,
    schedule: Schedule,
    censuses: [Census; MAX_LEVELS],
    /// The plan of the last sort.
    plan: Plan,
    /// The bits of [`finish::Method`] that it has used.
    methods: u32,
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
