//! What global memory held before a launch, so that the launch can run again.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::global::GlobalMemory;
use super::init::InitMask;

const PAGE_BYTES: usize = 1 << 12;

/// An allocation, and a page of it.
type Page = (u32, usize);

#[derive(Default)]
pub struct Journal {
    pages: FxHashMap<Page, (Box<[u8]>, InitMask)>,
    latest: Option<Page>,
}

impl Journal {
    /// Call this before writing a range that is not empty.
    #[inline]
    pub fn save(&mut self, memory: &GlobalMemory, allocation: u32, range: Range<usize>) {
        for page in range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES) {
            if self.latest.replace((allocation, page)) == Some((allocation, page)) {
                continue;
            }
            self.pages.entry((allocation, page)).or_insert_with(|| {
                let (saved, start) = (&memory[allocation], page * PAGE_BYTES);
                let range = start..saved.bytes.len().min(start + PAGE_BYTES);
                (saved.bytes[range.clone()].into(), saved.init.copy(range))
            });
        }
    }

    pub fn undo(self, memory: &mut GlobalMemory) {
        for ((allocation, page), (bytes, init)) in self.pages {
            let range = page * PAGE_BYTES..page * PAGE_BYTES + bytes.len();
            memory[allocation].bytes[range.clone()].copy_from_slice(&bytes);
            memory[allocation].init.paste(range, &init);
        }
    }
}
