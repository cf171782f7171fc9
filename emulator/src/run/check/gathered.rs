//! The footprint of a launch, while it grows.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::footprint::{Accesses, Footprint, PAGE_BYTES, PageMask, Phase, Usage};
use crate::run::state::point::{Contexts, Point};

/// What the accesses of one [`Accesses`] have in common.
type Key = (Point, Usage, Phase);

#[derive(Default)]
pub struct Gathered {
    accesses: IndexMap<Key, FxHashMap<u64, Box<PageMask>>, FxBuildHasher>,
    masks: usize,
    pub waits_before_trigger: bool,
}

impl Gathered {
    /// Each range is an address and a length. Accesses are aligned, so none leaves its page.
    #[inline]
    pub fn add(&mut self, key: Key, ranges: impl IntoIterator<Item = (u64, usize)>) {
        let pages = self.accesses.entry(key).or_default();
        let (before, mut ranges) = (pages.len(), ranges.into_iter().peekable());
        while let Some(page) = ranges.peek().map(|(address, _)| address / PAGE_BYTES) {
            let mask = pages.entry(page).or_default();
            while let Some((address, len)) = ranges.next_if(|(it, _)| it / PAGE_BYTES == page) {
                let start = (address % PAGE_BYTES) as usize;
                mask.add(start, (start + len).min(PAGE_BYTES as usize));
            }
        }
        self.masks += pages.len() - before;
    }

    pub fn bytes(&self) -> usize {
        self.masks * size_of::<PageMask>()
    }

    pub fn finish(self, contexts: &Contexts) -> Footprint {
        let accesses = self.accesses.into_iter().map(|((point, usage, phase), pages)| {
            let frames = contexts.backtrace(point).map(Point::pc).collect();
            Accesses { frames, usage, phase, pages }
        });
        Footprint { accesses: accesses.collect(), waits_before_trigger: self.waits_before_trigger }
    }
}
