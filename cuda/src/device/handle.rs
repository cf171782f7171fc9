//! The handles that a program gets for streams, events, modules and the like.

use std::sync::atomic::{AtomicU64, Ordering};

/// No process can map this, so a handle differs from every pointer.
const FIRST: u64 = 0x7700 << 48;

/// No handle is given twice, so a stale one is always an error.
pub fn new() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(FIRST);
    NEXT.fetch_add(16, Ordering::Relaxed)
}
