//! Launch bounds for a card with less shared memory than an H100.
//!
//! A kernel's own bounds ration its registers for the blocks that fit an H100. Where fewer threads
//! fit, each may have more registers, and would spill for nothing.

use core::fmt;

/// What the driver keeps of each block's shared memory. A multiprocessor has that and one block's.
const RESERVED_SHARED_BYTES: usize = 1024;

/// The most shared memory that one block of a card can have, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct SharedLimit(pub usize);

impl SharedLimit {
    /// What each of `blocks` can have, on one multiprocessor.
    pub const fn each_of(self, blocks: u32) -> usize {
        (self.0 + RESERVED_SHARED_BYTES) / blocks as usize - RESERVED_SHARED_BYTES
    }

    /// How many blocks that each have `bytes` fit a multiprocessor, from 1 to `most`.
    pub fn blocks(self, bytes: usize, most: u32) -> u32 {
        (1..=most).rfind(|&blocks| self.each_of(blocks) >= bytes).unwrap_or(1)
    }
}

/// The most threads in a block, and how many such blocks share a multiprocessor.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Bounds {
    pub threads: u32,
    pub blocks: u32,
}

impl Bounds {
    /// A shipped kernel's module, with these bounds in place of its own.
    pub fn applied_to(self, ptx: &str) -> impl fmt::Display {
        fmt::from_fn(move |formatter| {
            ptx.lines().try_for_each(|line| match line.split_once(' ') {
                Some((".maxntid", _)) => writeln!(formatter, ".maxntid {}", self.threads),
                Some((".minnctapersm", _)) => writeln!(formatter, ".minnctapersm {}", self.blocks),
                _ => writeln!(formatter, "{line}"),
            })
        })
    }
}
