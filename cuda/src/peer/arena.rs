//! The memory that both processes map, for pinned and managed allocations.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

use memmap2::MmapOptions;
use rustix::fs::{FallocateFlags, MemfdFlags};
use warpwise_emulator::__private::{Lent, PAGE_BYTES, STRAY_BYTES, UNINIT};

use super::link::Link;
use crate::wire::Action;

/// Addresses are taken in turn, so a freed one rests until so many bytes have been allocated. Only
/// what is live takes memory.
const BYTES: u64 = 64 << 30;
/// Between allocations, so that an access that strays is laid to the right one.
const GAP: u64 = 2 * STRAY_BYTES;

/// What the program may do to some pages. The numbers are `mprotect`'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    None = 0,
    Read = 1,
    All = 3,
}

pub struct Arena {
    file: File,
    /// Where the program has it.
    base: u64,
    /// The ends of the live allocations by their starts, both as offsets.
    live: BTreeMap<u64, u64>,
    next: u64,
    /// What the program has yet to apply.
    pub changes: Vec<(Range<u64>, Protection)>,
}

impl Arena {
    pub fn share(link: &mut Link) -> io::Result<Self> {
        let file = File::from(rustix::fs::memfd_create("warpwise", MemfdFlags::CLOEXEC)?);
        file.set_len(BYTES)?;
        let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
        match link.ask(Action::Map, &[BYTES], path.as_bytes()) {
            Ok(base @ 1..) => {
                Ok(Self { file, base, live: BTreeMap::new(), next: GAP, changes: Vec::new() })
            }
            _ => Err(io::Error::other(format!("it cannot map {} GiB of addresses", BYTES >> 30))),
        }
    }

    pub fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.base) < BYTES
    }

    /// Returns the program's address of `len` unwritten bytes, and those bytes here.
    pub fn allocate(&mut self, len: usize) -> Option<(u64, Lent)> {
        let pages = (len as u64).checked_next_multiple_of(PAGE_BYTES).filter(|&it| it < BYTES)?;
        let start = self.first_fit(self.next, pages).or_else(|| self.first_fit(GAP, pages))?;
        // SAFETY: the file keeps its length, and this process maps these bytes once. The program
        // may write them at any time, as it may on a GPU; any value is valid, and none is trusted.
        let mut bytes =
            unsafe { MmapOptions::new().offset(start).len(len).map_mut(&self.file) }.ok()?;
        bytes.fill(UNINIT);
        self.live.insert(start, start + pages);
        self.next = start + pages + GAP;
        self.protect(self.base + start..self.base + start + pages, Protection::All);
        Some((self.base + start, Box::new(bytes)))
    }

    fn first_fit(&self, mut start: u64, len: u64) -> Option<u64> {
        let before = self.live.range(..start).next_back();
        for (&other, &end) in before.into_iter().chain(self.live.range(start..)) {
            if start + len + GAP <= other {
                break;
            }
            start = start.max(end + GAP);
        }
        (start + len + GAP <= BYTES).then_some(start)
    }

    pub fn free(&mut self, address: u64) {
        let start = address.wrapping_sub(self.base);
        let Some(end) = self.live.remove(&start) else { return };
        // If this fails, the pages only keep their memory.
        let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        _ = rustix::fs::fallocate(&self.file, hole, start, end - start);
        self.protect(address..self.base + end, Protection::None);
    }

    pub fn protect(&mut self, pages: Range<u64>, protection: Protection) {
        match self.changes.last_mut() {
            Some((last, same)) if last.end == pages.start && *same == protection => {
                last.end = pages.end
            }
            _ => self.changes.push((pages, protection)),
        }
    }
}
