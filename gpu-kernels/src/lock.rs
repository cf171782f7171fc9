//! A spin lock for single threads.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bytemuck::{Pod, Zeroable};

use crate::Atomic;

/// A lock that any thread may take, also while other lanes of its warp wait for it.
///
/// In shared memory it orders the threads of a block, and in global memory those of the device. It
/// starts as [`Lock::FREE`], which is all zeros. While a thread holds one, it must not wait for
/// other threads at a barrier or in a collective.
///
/// ```
/// use warpwise_kernels::{GlobalSlice, Lock};
///
/// fn multiply(locks: GlobalSlice<Lock>, products: GlobalSlice<f32>, index: usize, factor: f32) {
///     let _guard = locks.atomic(index).lock();
///     products.write(index, products.read(index) * factor);
/// }
/// ```
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Lock(u32);

impl Lock {
    /// A lock that no thread holds.
    pub const FREE: Self = Self(0);
    const HELD: Self = Self(1);
}

/// Holds a [`Lock`] until it is dropped. The next holder sees all that this one wrote.
#[must_use = "the lock is released when the guard is dropped"]
pub struct LockGuard(Atomic<u32>);

impl Atomic<Lock> {
    /// Waits for the lock, and takes it.
    #[inline(always)]
    pub fn lock(self) -> LockGuard {
        // The load comes first even when the lock is free, since it is where ptxas lets the other
        // lanes of the warp run. A lane that polls under the lock would otherwise starve them.
        loop {
            if self.word().load(Relaxed) == Lock::FREE.0
                && let Some(guard) = self.try_lock()
            {
                return guard;
            }
        }
    }

    /// Takes the lock if it is free.
    #[inline(always)]
    pub fn try_lock(self) -> Option<LockGuard> {
        // Pairs with the release in the last guard's `drop`.
        let was = self.word().compare_and_swap(Lock::FREE.0, Lock::HELD.0, Acquire);
        if was == Lock::FREE.0 { Some(LockGuard(self.word())) } else { None }
    }

    #[inline(always)]
    fn word(self) -> Atomic<u32> {
        // SAFETY: a lock is a transparent `u32`.
        unsafe { Atomic::new(self.place) }
    }
}

impl Drop for LockGuard {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.store(Lock::FREE.0, Release);
    }
}
