//! The accesses to each word of a buffer or of a block's shared memory.
//!
//! A word has a few recent records, which most accesses need alone. Those that they push out go to
//! its earlier ones, unless a later access stands for them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::earlier::Earlier;
use super::judge::{Gap, Judge};
use crate::error::{Error, Result};
use crate::lanes::Mask;
use crate::limits;
use crate::run::check::order::happens_before::HappensBefore;
use crate::run::check::order::numbering::Distance;
use crate::run::check::order::record::{Agent, Mode, Record, WORD};
use crate::run::check::order::release::ReleaseSequence;

const PAGE_WORDS: usize = 64;

/// An earlier access that a new one races with.
#[derive(Clone, Copy)]
pub struct Conflict {
    pub old: Record,
    pub gap: Gap,
    /// Whether both store the same bytes.
    pub is_equal: bool,
    /// Whether it is one of the word's earlier records.
    pub is_further: bool,
}

/// Oldest first.
type Word = SmallVec<[Record; 2]>;
type Lists = Option<Box<[Earlier; PAGE_WORDS]>>;

struct Page {
    words: [Word; PAGE_WORDS],
    /// The earlier reads, and the earlier writes.
    earlier: [Lists; 2],
}

#[derive(Default)]
pub struct Shadow {
    pages: Vec<Option<Box<Page>>>,
    /// By offset.
    pub releases: FxHashMap<usize, ReleaseSequence>,
    record_bytes: usize,
    earlier_bytes: usize,
    touched_pages: usize,
    is_written: bool,
    has_forgotten: bool,
}

impl Shadow {
    #[inline]
    pub fn bytes(&self) -> usize {
        // A release sequence may have a small table of its own.
        self.record_bytes
            + self.earlier_bytes
            + self.releases.len() * 3 * size_of::<ReleaseSequence>()
    }

    /// Of the memory that it stands for.
    #[inline]
    pub fn touched_bytes(&self) -> usize {
        self.touched_pages * PAGE_WORDS * WORD
    }

    /// A large input that all blocks read is seldom written, and then its readers do not matter.
    #[inline]
    pub fn keep_in_bounds(&mut self) -> Result<()> {
        if self.has_forgotten && self.is_written {
            let what =
                "bytes in the checker's record of the readers of a buffer that is then written";
            return Err(Error::over_limit(what, limits::READER_BYTES));
        }
        if !self.is_written && self.earlier_bytes > limits::READER_BYTES {
            self.pages.iter_mut().flatten().for_each(|page| page.earlier = [None, None]);
            (self.earlier_bytes, self.has_forgotten) = (0, true);
        }
        Ok(())
    }

    /// Brings the records of some words into the cache, with all the misses in flight at once.
    #[inline]
    pub fn prefetch(&self, indices: impl Iterator<Item = usize>) {
        let times = indices.filter_map(|index| {
            let (page, at) = (self.page(index)?, index % PAGE_WORDS);
            let earlier = page.earlier[0].as_ref().and_then(|lists| lists[at].latest());
            Some(page.words[at].last()?.time ^ earlier.map_or(0, |it| it.time))
        });
        std::hint::black_box(times.max());
    }

    #[inline]
    fn page(&self, index: usize) -> Option<&Page> {
        self.pages.get(index / PAGE_WORDS)?.as_deref()
    }

    /// Whether the word is in use, and all lanes come after every write to it.
    #[inline]
    pub fn is_settled(&self, order: &HappensBefore<'_>, index: usize) -> bool {
        let at = index % PAGE_WORDS;
        self.page(index).is_some_and(|Page { words, earlier: [_, writes] }| {
            words[at].iter().all(|old| !old.writes() || order.all_follow(old))
                && writes.as_ref().is_none_or(|lists| lists[at].latest().is_none())
        })
    }

    /// Records a plain read of a settled word by lanes that others will follow at once.
    #[inline]
    pub fn add_readers(&mut self, index: usize, record: Record, lanes: Mask) {
        if let (Some(page), false) = (&mut self.pages[index / PAGE_WORDS], self.has_forgotten) {
            let lists = lists(&mut page.earlier[0], &mut self.earlier_bytes);
            self.earlier_bytes += lists[index % PAGE_WORDS].push_lanes(record, lanes);
        }
    }

    /// Records an access, and hands earlier ones that it races with to `found`.
    #[inline]
    pub fn add(
        &mut self,
        judge: &Judge<'_, '_>,
        index: usize,
        mut new: Record,
        has_changed: bool,
        mut found: impl FnMut(Conflict),
    ) {
        if !matches!(self.pages.get(index / PAGE_WORDS), Some(Some(_))) {
            self.add_page(index / PAGE_WORDS);
        }
        let Some(page) = &mut self.pages[index / PAGE_WORDS] else { return };
        let (Page { words, earlier }, at) = (&mut **page, index % PAGE_WORDS);
        let word = &mut words[at];
        self.is_written |= new.writes();
        let version = word.last().map_or(0, |last| last.version);
        new.version = version.saturating_add(new.mode.contains(Mode::STRONG | Mode::WRITES).into());
        if word.is_empty() {
            return word.push(new);
        }

        let [reads, writes] = earlier.each_mut().map(|lists| lists.as_mut().map(|it| &mut it[at]));
        let is_equal = |old: &Record| {
            !has_changed && !(old.mode | new.mode).contains(Mode::READS) && old.version == version
        };
        let conflict = |old: Record, reads: Option<&Earlier>| {
            let gap = judge.gap(&old, &new)?;
            let is_ordered = gap == Gap::Order && is_observed(judge, &old, &new, word, reads);
            (!is_ordered).then(|| Conflict {
                old,
                gap,
                is_equal: is_equal(&old),
                is_further: false,
            })
        };
        // One race with a read, and one with a write, tell all that the others would.
        let (mut has_raced, mut is_in_tie) = ([false; 2], false);
        let rivals = word.iter().filter(|old| (old.mode | new.mode).contains(Mode::WRITES));
        for conflict in rivals.filter_map(|&old| conflict(old, reads.as_deref())) {
            has_raced[usize::from(conflict.old.writes())] = true;
            is_in_tie |= conflict.is_equal;
            found(conflict);
        }
        let mut found = |conflict| found(Conflict { is_further: true, ..conflict });
        if let Some(writes) = writes {
            let is_settled = has_raced[1] || new.mode.overwrites() && !has_changed;
            let conflict = (!is_settled)
                .then(|| writes.find(judge, &new, |old| conflict(old, reads.as_deref())));
            conflict.flatten().into_iter().for_each(&mut found);
            if new.mode.overwrites() && has_changed {
                writes.overwrite(new.mode);
            }
        }
        if let Some(reads) = reads.filter(|_| new.writes()) {
            let conflict =
                (!has_raced[0]).then(|| reads.find(judge, &new, |old| conflict(old, None)));
            conflict.flatten().into_iter().for_each(&mut found);
            if new.mode.overwrites() {
                reads.overwrite(new.mode);
            }
        }

        make_room(judge, word, &new, is_in_tie, |old| {
            if self.has_forgotten {
                return;
            }
            let lists = lists(&mut earlier[usize::from(old.writes())], &mut self.earlier_bytes);
            self.earlier_bytes += lists[at].push(old);
        });
        if word.len() == word.capacity() {
            self.record_bytes += 2 * size_of_val(&word[..]);
        }
        word.push(new);
    }

    #[cold]
    fn add_page(&mut self, page: usize) {
        let added = (page + 1).saturating_sub(self.pages.len());
        self.pages.resize_with(self.pages.len() + added, || None);
        let words = [const { Word::new_const() }; PAGE_WORDS];
        self.pages[page] = Some(Box::new(Page { words, earlier: [None, None] }));
        self.record_bytes += size_of::<Page>() + added * size_of::<usize>();
        self.touched_pages += 1;
    }
}

/// Makes them if there are none yet, and counts their `bytes`.
#[inline]
fn lists<'a>(lists: &'a mut Lists, bytes: &mut usize) -> &'a mut [Earlier; PAGE_WORDS] {
    lists.get_or_insert_with(|| {
        *bytes += size_of::<[Earlier; PAGE_WORDS]>();
        Box::new([const { Earlier::new() }; PAGE_WORDS])
    })
}

/// A strong write also comes before whatever follows a strong read of it. So the block that takes
/// the last ticket may reset the counter with a weak store.
fn is_observed(
    judge: &Judge<'_, '_>,
    old: &Record,
    new: &Record,
    word: &[Record],
    reads: Option<&Earlier>,
) -> bool {
    let observes = |reader: Record| {
        reader.mode.contains(Mode::STRONG | Mode::READS)
            && reader.version >= old.version
            && reader.overlaps(old)
            && judge.order.follows(judge.lane, &reader)
    };
    let earlier = reads.into_iter().flat_map(Earlier::records);
    old.mode.contains(Mode::STRONG | Mode::WRITES)
        && !new.mode.contains(Mode::STRONG)
        && word.iter().copied().chain(earlier).any(observes)
}

/// A plain write stands for all that it overwrites, except the equal writes that it `is_in_tie`
/// with. Of accesses like the new one, the latest at each distance stays.
#[inline]
fn make_room(
    judge: &Judge<'_, '_>,
    word: &mut Word,
    new: &Record,
    is_in_tie: bool,
    mut keep: impl FnMut(Record),
) {
    if new.mode.overwrites() {
        word.retain(|old| {
            if is_in_tie && old.writes() && old.overlaps(new) {
                keep(*old);
            }
            old.mode -= new.mode & Mode::BYTES;
            old.mode.intersects(Mode::BYTES)
        });
        return;
    }
    // An update observes all before it, and any write races with any read-only load.
    let stands_for_all = new.mode.contains(Mode::READ_ONLY)
        || new.mode.contains(Mode::READS | Mode::WRITES) && new.mode.agent() == Agent::Thread;
    let is_signalled = matches!(new.mode.agent(), Agent::Signalled | Agent::SignalledBulk);
    let mut distances = 1 << Distance::Thread as u8;
    for at in (0..word.len()).rev() {
        if word[at].mode != new.mode {
            continue;
        }
        let distance = judge.order.numbering.distance(word[at].thread, new.thread);
        if distances & 1 << distance as u8 != 0 {
            let old = word.remove(at);
            let is_own = distance == Distance::Thread && !is_signalled;
            if !(stands_for_all || is_own || judge.order.is_behind_barrier(&old)) {
                keep(old);
            }
        }
        distances |= 1 << distance as u8;
    }
}
