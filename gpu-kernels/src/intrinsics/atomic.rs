//! Atomic accesses: at block scope in shared memory, at device scope in global memory.
//! They are relaxed unless their name gives an ordering.

use super::memory::{Global, Shared};

impl Shared<u32> {
    /// Adds 1.
    ///
    /// # Safety
    /// The word is in bounds and initialised, and every concurrent access to it is atomic.
    #[inline(always)]
    pub unsafe fn increment(self) {
        ptx!("red.relaxed.cta.shared.add.u32 [{}], 1;", in(reg32) self.address());
    }
}

impl Global<u32> {
    /// Counts up to `last` and then wraps to 0, returning what was there.
    ///
    /// # Safety
    /// The word is in bounds and initialised, and every concurrent access to it is atomic.
    #[inline(always)]
    pub unsafe fn fetch_inc(self, last: u32) -> u32 {
        let old;
        ptx!(
            "atom.relaxed.gpu.global.inc.u32 {}, [{}], {};",
            out(reg32) old, in(reg64) self.address(), in(reg32) last
        );
        old
    }

    /// `fetch_inc` that also acquires and releases.
    ///
    /// # Safety
    /// As for `fetch_inc`.
    #[inline(always)]
    pub unsafe fn fetch_inc_acqrel(self, last: u32) -> u32 {
        let old;
        ptx!(
            "atom.acq_rel.gpu.global.inc.u32 {}, [{}], {};",
            out(reg32) old, in(reg64) self.address(), in(reg32) last
        );
        old
    }
}

impl Global<u64> {
    /// Loads the word.
    ///
    /// # Safety
    /// The word is in bounds and initialised, and every concurrent access to it is atomic.
    #[inline(always)]
    pub unsafe fn load_relaxed(self) -> u64 {
        let value;
        ptx!("ld.relaxed.gpu.global.b64 {}, [{}];", out(reg64) value, in(reg64) self.address());
        value
    }

    /// Stores the word.
    ///
    /// # Safety
    /// The word is in bounds, and every concurrent access to it is atomic.
    #[inline(always)]
    pub unsafe fn store_relaxed(self, value: u64) {
        ptx!("st.relaxed.gpu.global.b64 [{}], {};", in(reg64) self.address(), in(reg64) value);
    }

    /// Adds `value`, and returns what was there.
    ///
    /// # Safety
    /// As for `load_relaxed`.
    #[inline(always)]
    pub unsafe fn fetch_add(self, value: u64) -> u64 {
        let old;
        ptx!(
            "atom.relaxed.gpu.global.add.u64 {}, [{}], {};",
            out(reg64) old, in(reg64) self.address(), in(reg64) value
        );
        old
    }

    /// Stores `new` if the word is `expected`, and returns what was there.
    ///
    /// # Safety
    /// As for `load_relaxed`.
    #[inline(always)]
    pub unsafe fn compare_and_swap(self, expected: u64, new: u64) -> u64 {
        let old;
        ptx!(
            "atom.relaxed.gpu.global.cas.b64 {}, [{}], {}, {};",
            out(reg64) old, in(reg64) self.address(), in(reg64) expected, in(reg64) new
        );
        old
    }
}
