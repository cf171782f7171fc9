//! The accesses that later work may still race with.
//!
//! An access is forgotten when the host has waited for it, or when a later one stands for it. So the
//! history grows with the memory in use, and not with the number of launches.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use warpwise_emulator::__private::{PAGE_BYTES, PageMask, Phase, Usage};

use super::clock::{Clock, Stamp};

/// Accesses that one instruction of a task has made. `T` tells a report of the task.
pub struct Access<T> {
    pub task: Arc<T>,
    pub stamp: Stamp,
    /// Empty unless it is a kernel.
    pub frames: Vec<u32>,
    pub usage: Usage,
    pub phase: Phase,
}

/// Those of them in one page.
pub struct Record<T> {
    pub access: Arc<Access<T>>,
    pub bytes: Arc<PageMask>,
}

/// Records by their address divided by [`PAGE_BYTES`].
pub type Pages<T> = BTreeMap<u64, Vec<Record<T>>>;

/// What a task comes after.
pub struct Past<'a> {
    pub all: &'a Clock,
    /// Before it has waited for the kernels that it depends on programmatically.
    pub at_start: &'a Clock,
}

pub struct Race<T> {
    pub old: Arc<Access<T>>,
    pub new: Arc<Access<T>>,
    pub address: u64,
    pub is_harmless: bool,
}

pub struct History<T> {
    pages: Pages<T>,
    /// The records that were there at the last sweep, and those that have come since.
    kept: usize,
    added: usize,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { pages: Pages::new(), kept: 0, added: 0 }
    }
}

impl<T> History<T> {
    /// The worst race with each earlier task.
    pub fn races(&self, new: &Pages<T>, past: &Past<'_>) -> Vec<Race<T>> {
        let mut races = BTreeMap::<Stamp, Race<T>>::new();
        for (page, news) in new {
            let Some(olds) = self.pages.get(page) else { continue };
            for old in olds.iter().filter(|old| !past.at_start.has(old.access.stamp)) {
                let stamp = old.access.stamp;
                for new in news.iter().filter(|new| conflict(&old.access, &new.access, past)) {
                    let Some(offset) = old.bytes.first_common(&new.bytes) else { continue };
                    let is_harmless = is_harmless((old, olds), (new, news));
                    if races.get(&stamp).is_none_or(|race| race.is_harmless && !is_harmless) {
                        let (old, new) = (old.access.clone(), new.access.clone());
                        let address = page * PAGE_BYTES + offset as u64;
                        races.insert(stamp, Race { old, new, address, is_harmless });
                    }
                }
            }
        }
        races.into_values().collect()
    }

    pub fn add(&mut self, new: Pages<T>, past: &Clock) {
        for (page, news) in new {
            let olds = self.pages.entry(page).or_default();
            let mut covered = BTreeMap::<Usage, PageMask>::new();
            olds.retain_mut(|Record { access, bytes }| {
                if !past.has(access.stamp) {
                    return true;
                }
                let covered = covered.entry(access.usage).or_insert_with(|| {
                    union(news.iter().filter(|new| stands_for(new.access.usage, access.usage)))
                });
                if bytes.first_common(covered).is_some() {
                    Arc::make_mut(bytes).remove(covered);
                }
                !bytes.is_empty()
            });
            self.added += news.len();
            olds.extend(news);
        }
    }

    /// Forgets what the host has waited for: all at once, or else when enough has come to pay.
    pub fn sweep(&mut self, awaited: &Clock, issued: &Clock) {
        if awaited.covers(issued) {
            *self = Self::default();
        } else if self.added > self.kept {
            self.pages.retain(|_, records| {
                records.retain(|record| !awaited.has(record.access.stamp));
                !records.is_empty()
            });
            (self.kept, self.added) = (self.pages.values().map(Vec::len).sum(), 0);
        }
    }

    pub fn page(&self, page: u64) -> &[Record<T>] {
        self.pages.get(&page).map_or(&[], Vec::as_slice)
    }

    /// Forgets the pages of memory that is freed. Returns their accesses.
    pub fn remove(&mut self, range: &Range<u64>) -> Vec<Arc<Access<T>>> {
        let pages = range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES);
        let records = self.pages.extract_if(pages, |_, _| true).flat_map(|(_, records)| records);
        records.map(|record| record.access).collect()
    }
}

pub fn union<'a, T: 'a>(records: impl Iterator<Item = &'a Record<T>>) -> PageMask {
    let mut union = PageMask::default();
    records.for_each(|record| union.join(&record.bytes));
    union
}

/// For an `old` access that has not ended when the task of `new` starts.
fn conflict<T>(old: &Access<T>, new: &Access<T>, past: &Past<'_>) -> bool {
    // A trigger makes no write visible, but what was read before it has been read.
    let is_spent = !old.usage.writes() && !old.phase.has_triggered;
    let is_ordered = past.all.has(old.stamp) && (new.phase.has_waited || is_spent);
    !is_ordered
        && (old.usage.writes() || new.usage.writes())
        && !(old.usage.is_atomic() && new.usage.is_atomic())
}

/// Each record comes with those of its page.
fn is_harmless<T>(old: (&Record<T>, &[Record<T>]), new: (&Record<T>, &[Record<T>])) -> bool {
    let is_first_guess = |(read, page): (&Record<T>, &[Record<T>])| {
        let swaps = page.iter().filter(|other| {
            other.access.stamp == read.access.stamp && other.access.usage == Usage::CompareAndSwap
        });
        union(swaps).covers(&read.bytes)
    };
    match (old.0.access.usage, new.0.access.usage) {
        (Usage::Write | Usage::Rewrite, Usage::Rewrite) => true,
        (Usage::Read, other) if other.is_atomic() => is_first_guess(old),
        (other, Usage::Read) if other.is_atomic() => is_first_guess(new),
        _ => false,
    }
}

/// Whether all that races with an `old` access also races with a `new` one that comes after it.
fn stands_for(new: Usage, old: Usage) -> bool {
    new == old || new == Usage::Write || (new, old) == (Usage::Rewrite, Usage::Write)
}
