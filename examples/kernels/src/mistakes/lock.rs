//! Two ways to break a lock around a counter. `words` holds the lock, then the counter.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use warpwise_kernels::{GlobalSlice, kernel};

#[kernel]
unsafe fn mistake_lock_inverted(words: GlobalSlice<u32>) {
    let lock = words.atomic(0);
    while lock.compare_and_swap(0, 1, Acquire) == 0 {}
    words.write(1, words.read(1) + 1);
    lock.store(0, Release);
}

#[kernel]
unsafe fn mistake_lock_without_fences(words: GlobalSlice<u32>) {
    let lock = words.atomic(0);
    while lock.compare_and_swap(0, 1, Relaxed) != 0 {}
    words.write(1, words.read(1) + 1);
    lock.store(0, Relaxed);
}
