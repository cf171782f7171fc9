//! The accesses to a word that later ones have pushed out of its record, and do not stand for.

use rustc_hash::FxHashMap;

use super::judge::Judge;
use crate::lanes::{self, Mask, WARP};
use crate::run::check::order::record::{Mode, Record, ThreadNumber};

/// A shorter list is not searched for repeats.
const FIRST_TIDY: usize = 64;
/// How many of the latest entries a lane may join.
const RECENT: usize = 2;

/// The same access by some lanes of a warp. The record has lane 0.
struct Entry {
    record: Record,
    lanes: Mask,
}

impl Entry {
    fn records(&self) -> impl Iterator<Item = Record> {
        lanes::each(self.lanes)
            .map(|lane| Record { thread: self.record.thread + lane as u32, ..self.record })
    }
}

/// Either reads or writes, oldest first.
pub struct Earlier {
    entries: Vec<Entry>,
    /// The flags that all entries have, and those that any has.
    all: Mode,
    any: Mode,
    /// A warp that is known to follow all entries.
    follower: Option<ThreadNumber>,
}

impl Earlier {
    pub const fn new() -> Self {
        Self { entries: Vec::new(), all: Mode::all(), any: Mode::empty(), follower: None }
    }

    /// Returns the bytes by which it has grown.
    #[inline]
    pub fn push(&mut self, old: Record) -> usize {
        let lane = old.thread % WARP as u32;
        self.push_lanes(Record { thread: old.thread - lane, ..old }, 1 << lane)
    }

    /// The same for some lanes of a warp. `record` has lane 0.
    #[inline]
    pub fn push_lanes(&mut self, record: Record, lanes: Mask) -> usize {
        if let Some(entry) =
            self.entries.iter_mut().rev().take(RECENT).find(|it| it.record == record)
        {
            entry.lanes |= lanes;
            return 0;
        }
        let capacity = self.entries.capacity();
        if self.entries.len() == capacity && capacity >= FIRST_TIDY {
            self.tidy();
        }
        self.entries.push(Entry { record, lanes });
        (self.all, self.any, self.follower) =
            (self.all & record.mode, self.any | record.mode, None);
        (self.entries.capacity() - capacity) * size_of::<Entry>()
    }

    /// A thread's latest access stands for its others of the same mode.
    #[cold]
    fn tidy(&mut self) {
        let mut seen = FxHashMap::<_, Mask>::default();
        for Entry { record, lanes } in self.entries.iter_mut().rev() {
            let seen = seen.entry((record.thread, record.mode)).or_default();
            (*lanes, *seen) = (*lanes & !*seen, *seen | *lanes);
        }
        self.entries.retain(|entry| entry.lanes != 0);
        self.entries.reserve(self.entries.len());
    }

    /// Forgets the bytes of `mode`.
    #[inline]
    pub fn overwrite(&mut self, mode: Mode) {
        let bytes = mode & Mode::BYTES;
        if !self.any.intersects(bytes) {
            return;
        }
        self.entries.retain_mut(|Entry { record, .. }| {
            record.mode -= bytes;
            record.mode.intersects(Mode::BYTES)
        });
        (self.all, self.any) = match self.entries.is_empty() {
            true => (Mode::all(), Mode::empty()),
            false => (self.all - bytes, self.any - bytes),
        };
    }

    /// The latest access that `races` holds for, of those that `new` may race with.
    #[inline]
    pub fn find<T>(
        &mut self,
        judge: &Judge<'_, '_>,
        new: &Record,
        races: impl Fn(Record) -> Option<T>,
    ) -> Option<T> {
        let (either, both) = (self.any | new.mode, self.all & new.mode);
        let are_atomic = both.contains(Mode::STRONG | Mode::DEVICE_SCOPE)
            && !(either - both).intersects(Mode::SIZE)
            && !(self.any & new.mode).contains(Mode::LOCKSTEP);
        let (warp, is_plain) = (judge.order.number(0), judge.proxy.is_none());
        if !(self.any & new.mode).intersects(Mode::BYTES)
            || are_atomic
            || is_plain && self.follower == Some(warp)
        {
            return None;
        }
        let mut follows_all = is_plain;
        for entry in self.entries.iter().rev() {
            if is_plain && judge.order.all_follow(&entry.record) {
                continue;
            }
            follows_all = false;
            if let Some(found) = entry.records().find_map(&races) {
                return Some(found);
            }
        }
        self.follower = follows_all.then_some(warp).or(self.follower);
        None
    }

    #[inline]
    pub fn latest(&self) -> Option<&Record> {
        self.entries.last().map(|entry| &entry.record)
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.entries.iter().rev().flat_map(Entry::records)
    }
}
