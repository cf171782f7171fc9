//! Atomic accesses and fences: at block scope in shared memory, at device scope in global memory.

use core::sync::atomic::Ordering::{self, Acquire, Relaxed, Release, SeqCst};

use bytemuck::Pod;

use super::bits::word;
use super::memory::{Global, Shared};

/// The address of a word. After inlining, the variant is a constant.
#[derive(Clone, Copy)]
pub enum Place {
    // As wide as the other, or LLVM keeps the enum in local memory.
    Shared(u64),
    Global(u64),
}

/// A read-modify-write with one operand.
#[derive(Clone, Copy)]
pub enum Update {
    Add,
    AddFloat,
    MinUnsigned,
    MinSigned,
    MaxUnsigned,
    MaxSigned,
    And,
    Or,
    Xor,
    Swap,
}

/// The instruction `$before.SCOPE.SPACE$after`, with the operand `address`.
macro_rules! scoped {
    ($place:expr, $before:literal, $after:expr, $($operands:tt)*) => {
        match $place {
            Place::Shared(address) => {
                ptx!(concat!($before, ".cta.shared", $after), $($operands)*, address = in(reg32) address as u32)
            }
            Place::Global(address) => {
                ptx!(concat!($before, ".gpu.global", $after), $($operands)*, address = in(reg64) address)
            }
        }
    };
}

/// An `atom` instruction in any ordering.
macro_rules! atom {
    ($place:expr, $order:expr, $($rest:tt)*) => {{
        $place.fence_if_sequential($order);
        match $order {
            Relaxed => scoped!($place, "atom.relaxed", $($rest)*),
            Acquire => scoped!($place, "atom.acquire", $($rest)*),
            Release => scoped!($place, "atom.release", $($rest)*),
            _ => scoped!($place, "atom.acq_rel", $($rest)*),
        }
    }};
}

/// Accesses to words of one width.
pub trait Word: Sized {
    /// # Safety
    /// The word at `place` is in bounds and aligned.
    unsafe fn load(place: Place, order: Ordering) -> Self;
    /// # Safety
    /// The word at `place` is in bounds and aligned.
    unsafe fn store(self, place: Place, order: Ordering);
    /// # Safety
    /// The word at `place` is in bounds and aligned.
    unsafe fn update(self, update: Update, place: Place, order: Ordering) -> Self;
    /// # Safety
    /// The word at `place` is in bounds and aligned.
    unsafe fn swap_if(self, expected: Self, place: Place, order: Ordering) -> Self;
}

macro_rules! word {
    ($word:ty, $bits:literal, $register:ident) => {
        impl Word for $word {
            #[inline(always)]
            unsafe fn load(place: Place, order: Ordering) -> Self {
                let value;
                place.fence_if_sequential(order);
                macro_rules! load {
                    ($name:literal) => {
                        scoped!(place, $name, concat!(".b", $bits, " {}, [{address}];"), out($register) value)
                    };
                }
                match order {
                    Relaxed => load!("ld.relaxed"),
                    Acquire | SeqCst => load!("ld.acquire"),
                    _ => panic!("a load cannot release"),
                }
                value
            }

            #[inline(always)]
            unsafe fn store(self, place: Place, order: Ordering) {
                place.fence_if_sequential(order);
                macro_rules! store {
                    ($name:literal) => {
                        scoped!(place, $name, concat!(".b", $bits, " [{address}], {};"), in($register) self)
                    };
                }
                match order {
                    Relaxed | SeqCst => store!("st.relaxed"),
                    Release => store!("st.release"),
                    _ => panic!("a store cannot acquire"),
                }
            }

            #[inline(always)]
            unsafe fn update(self, update: Update, place: Place, order: Ordering) -> Self {
                let old;
                macro_rules! update {
                    ($name:literal) => {
                        atom!(
                            place, order, concat!($name, $bits, " {}, [{address}], {};"),
                            out($register) old, in($register) self
                        )
                    };
                }
                match update {
                    Update::Add => update!(".add.u"),
                    Update::AddFloat => update!(".add.f"),
                    Update::MinUnsigned => update!(".min.u"),
                    Update::MinSigned => update!(".min.s"),
                    Update::MaxUnsigned => update!(".max.u"),
                    Update::MaxSigned => update!(".max.s"),
                    Update::And => update!(".and.b"),
                    Update::Or => update!(".or.b"),
                    Update::Xor => update!(".xor.b"),
                    Update::Swap => update!(".exch.b"),
                }
                old
            }

            #[inline(always)]
            unsafe fn swap_if(self, expected: Self, place: Place, order: Ordering) -> Self {
                let old;
                atom!(
                    place, order, concat!(".cas.b", $bits, " {}, [{address}], {}, {};"),
                    out($register) old, in($register) expected, in($register) self
                );
                old
            }
        }
    };
}

word!(u32, "32", reg32);
word!(u64, "64", reg64);

impl Place {
    /// Counts a `u32` up to `last` and then wraps it to 0. Returns what was there.
    ///
    /// # Safety
    /// The word is in bounds and aligned.
    #[inline(always)]
    pub unsafe fn fetch_inc(self, last: u32, order: Ordering) -> u32 {
        let old;
        atom!(self, order, ".inc.u32 {}, [{address}], {};", out(reg32) old, in(reg32) last);
        old
    }

    #[inline(always)]
    fn fence_if_sequential(self, order: Ordering) {
        match (order, self) {
            (SeqCst, Self::Shared(_)) => block_fence(),
            (SeqCst, Self::Global(_)) => device_fence(),
            _ => {}
        }
    }
}

impl Shared<u32> {
    /// Adds 1, relaxed.
    ///
    /// # Safety
    /// The word is in bounds and initialised, and every concurrent access to it is atomic.
    #[inline(always)]
    pub unsafe fn increment(self) {
        ptx!("red.relaxed.cta.shared.add.u32 [{}], 1;", in(reg32) self.address());
    }
}

impl<T: Pod> Global<T> {
    /// Stores an item of 1, 2, 4 or 8 bytes in one piece, relaxed.
    ///
    /// # Safety
    /// The item is in bounds and aligned to its size, and every concurrent access to it is atomic.
    #[inline(always)]
    pub unsafe fn store_whole(self, item: T) {
        let (address, low) = (self.address(), word(&item, 0));
        match size_of::<T>() {
            1 => ptx!("st.relaxed.gpu.global.u8 [{}], {};", in(reg64) address, in(reg32) low),
            2 => ptx!("st.relaxed.gpu.global.u16 [{}], {};", in(reg64) address, in(reg32) low),
            4 => low.store(Place::Global(address), Relaxed),
            _ => (u64::from(word(&item, 1)) << 32 | u64::from(low))
                .store(Place::Global(address), Relaxed),
        }
    }
}

/// Orders this thread's memory accesses, as the threads of its block see them.
#[inline(always)]
pub fn block_fence() {
    // SAFETY: only orders.
    unsafe { ptx!("fence.sc.cta;") }
}

/// Orders this thread's memory accesses, as all threads of the GPU see them.
#[inline(always)]
pub fn device_fence() {
    // SAFETY: only orders.
    unsafe { ptx!("fence.sc.gpu;") }
}
