//! Taints in memory.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::flow::Label;
use crate::run::check::order::record::{Mode, WORD};

/// The tainted bytes of each word that has any.
#[derive(Default)]
pub struct Stains<L>(FxHashMap<usize, (Mode, L)>);

fn words(Range { start, end }: Range<usize>) -> impl Iterator<Item = (usize, Mode)> {
    (start / WORD..end.div_ceil(WORD)).map(move |word| (word, Mode::bytes(word, start, end)))
}

impl<L: Label> Stains<L> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn get(&self, range: Range<usize>) -> Option<L> {
        if self.is_empty() {
            return None;
        }
        let stains = words(range)
            .filter_map(|(word, bytes)| self.0.get(&word).filter(|it| it.0.intersects(bytes)));
        stains.map(|(_, label)| label.clone()).reduce(L::merge)
    }

    pub fn add(&mut self, range: Range<usize>, label: &L) {
        for (word, bytes) in words(range) {
            let stain = self.0.entry(word).or_insert_with(|| (bytes, label.clone()));
            *stain = (stain.0 | bytes, label.clone().merge(stain.1.clone()));
        }
    }

    #[inline]
    pub fn clear(&mut self, range: Range<usize>) {
        if self.is_empty() {
            return;
        }
        for (word, bytes) in words(range) {
            let Some((stained, _)) = self.0.get_mut(&word) else { continue };
            *stained -= bytes;
            if stained.is_empty() {
                self.0.remove(&word);
            }
        }
    }

    /// Removes the stains at the offsets that `is_taken`, and returns each with its offset.
    pub fn take(&mut self, is_taken: impl Fn(usize) -> bool) -> Vec<(usize, L)> {
        let taken = self.0.extract_if(|word, _| is_taken(word * WORD));
        taken.map(|(word, (_, label))| (word * WORD, label)).collect()
    }
}
