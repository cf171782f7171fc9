//! The recent accesses to each word of a buffer or of a block's shared memory.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::clock::Time;
use super::happens_before::{HappensBefore, ReleaseSequence};
use super::numbering::{Distance, ThreadNumber};
use crate::run::state::point::Point;

pub const WORD: usize = 4;
const PAGE_WORDS: usize = 64;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AccessFlags: u8 {
        const READS = 1;
        const WRITES = 1 << 1;
        /// Atomic or volatile, among the threads of its block at least.
        const STRONG = 1 << 2;
        const DEVICE_SCOPE = 1 << 3;
        /// Volatile in shared memory with no fence, as in code that counts on lockstep.
        const LOCKSTEP = 1 << 4;
    }
}

#[derive(Clone, Copy)]
pub struct Record {
    pub thread: ThreadNumber,
    pub time: Time,
    pub point: Point,
    /// The bytes of the word, one bit each.
    pub bytes: u8,
    pub flags: AccessFlags,
    /// Whether some thread that read this write with a strong access has been forgotten.
    pub has_lost_readers: bool,
}

impl Record {
    /// Whether the two may go unordered.
    #[inline]
    fn is_compatible(&self, other: &Self, distance: impl Fn() -> Distance) -> bool {
        let (either, both) = (self.flags | other.flags, self.flags & other.flags);
        if self.bytes & other.bytes == 0 || !either.contains(AccessFlags::WRITES) {
            return true;
        }
        both.contains(AccessFlags::STRONG)
            && match distance() {
                Distance::Grid => both.contains(AccessFlags::DEVICE_SCOPE),
                Distance::Warp => {
                    !both.contains(AccessFlags::LOCKSTEP) || both.contains(AccessFlags::WRITES)
                }
                Distance::Thread | Distance::Block => true,
            }
    }
}

/// Oldest first.
type Word = SmallVec<[Record; 2]>;
type Page = [Word; PAGE_WORDS];

#[derive(Default)]
pub struct Shadow {
    pages: Vec<Option<Box<Page>>>,
    /// By offset.
    pub releases: FxHashMap<usize, ReleaseSequence>,
    record_bytes: usize,
}

impl Shadow {
    pub fn bytes(&self) -> usize {
        // A release sequence has a small table of its own.
        self.record_bytes + (self.releases.len() * 3 * size_of::<ReleaseSequence>())
    }

    /// Records an access by `lane`, and hands each earlier one that it races with to `race`.
    #[inline]
    pub fn add(
        &mut self,
        order: &HappensBefore<'_>,
        lane: usize,
        index: usize,
        new: Record,
        mut race: impl FnMut(Record),
    ) {
        if !matches!(self.pages.get(index / PAGE_WORDS), Some(Some(_))) {
            self.add_page(index / PAGE_WORDS);
        }
        let Some(page) = &mut self.pages[index / PAGE_WORDS] else { return };
        let word = &mut page[index % PAGE_WORDS];
        let records = &word[..];
        for (at, old) in records.iter().enumerate() {
            let distance = || order.numbering.distance(old.thread, new.thread);
            if !old.is_compatible(&new, distance)
                && !order.comes_after(lane, old.thread, old.time)
                && !is_observed(order, lane, old, &new, &records[at + 1..])
            {
                race(*old);
            }
        }
        if !word.is_empty() {
            make_room(order, word, &new);
        }
        if word.len() == word.capacity() {
            self.record_bytes += 2 * size_of_val(&word[..]);
        }
        word.push(new);
    }

    #[cold]
    fn add_page(&mut self, page: usize) {
        let added = (page + 1).saturating_sub(self.pages.len());
        self.pages.resize(self.pages.len() + added, None);
        self.pages[page] = Some(Box::new([const { Word::new_const() }; PAGE_WORDS]));
        self.record_bytes += size_of::<Page>() + added * size_of::<usize>();
    }
}

/// A strong write also comes before whatever follows a strong read of it. So the block that takes
/// the last ticket may reset the counter with a weak store.
fn is_observed(
    order: &HappensBefore<'_>,
    lane: usize,
    old: &Record,
    new: &Record,
    later: &[Record],
) -> bool {
    let observes = |reader: &Record| {
        reader.flags.contains(AccessFlags::STRONG | AccessFlags::READS)
            && reader.bytes & old.bytes != 0
            && order.comes_after(lane, reader.thread, reader.time)
    };
    old.flags.contains(AccessFlags::STRONG | AccessFlags::WRITES)
        && !new.flags.contains(AccessFlags::STRONG)
        && (old.has_lost_readers || later.iter().any(observes))
}

/// A weak write stands for all that it overwrites. Of accesses like the new one, the latest at
/// each distance stays, so that a barrier which is too narrow leaves one of them unordered.
#[inline]
fn make_room(order: &HappensBefore<'_>, word: &mut Word, new: &Record) {
    if new.flags == AccessFlags::WRITES {
        word.retain(|old| {
            old.bytes &= !new.bytes;
            old.bytes != 0
        });
        return;
    }
    let mut distances = 1 << Distance::Thread as u8;
    for at in (0..word.len()).rev() {
        let old = &word[at];
        if old.flags != new.flags || old.bytes != new.bytes {
            continue;
        }
        let distance = 1 << order.numbering.distance(old.thread, new.thread) as u8;
        if distances & distance != 0 {
            if distance != 1 && new.flags.contains(AccessFlags::STRONG | AccessFlags::READS) {
                word[..at].iter_mut().for_each(|earlier| earlier.has_lost_readers = true);
            }
            word.remove(at);
        }
        distances |= distance;
    }
}
