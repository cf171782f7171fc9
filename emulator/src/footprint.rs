//! The global memory that a launch has touched, from which races between launches are found.

use rustc_hash::FxHashMap;

/// A footprint is kept in pages of this size, which is also the host's.
pub const PAGE_BYTES: u64 = 1 << 12;
const WORDS: usize = PAGE_BYTES as usize / 64;

/// Some of the bytes of a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageMask([u64; WORDS]);

impl Default for PageMask {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl PageMask {
    /// The bytes from `start` to before `end`.
    pub fn of(start: usize, end: usize) -> Self {
        let mut mask = Self::default();
        mask.add(start, end);
        mask
    }

    /// Adds the bytes from `start` to before `end`.
    #[inline]
    pub fn add(&mut self, start: usize, end: usize) {
        for word in start / 64..end.div_ceil(64) {
            let (low, high) = (start.saturating_sub(word * 64), (end - word * 64).min(64));
            self.0[word] |= u64::MAX << low & u64::MAX >> (64 - high);
        }
    }

    /// Adds the bytes of `other`.
    pub fn join(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    /// Takes away the bytes of `other`.
    pub fn remove(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= !other);
    }

    /// The first byte that both have.
    pub fn first_common(&self, other: &Self) -> Option<usize> {
        let mut common = self.0.iter().zip(&other.0).map(|(a, b)| a & b).enumerate();
        common
            .find(|&(_, bits)| bits != 0)
            .map(|(at, bits)| at * 64 + bits.trailing_zeros() as usize)
    }

    /// Whether it has every byte of `other`.
    pub fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(word, other)| other & !word == 0)
    }

    /// Whether it has no byte.
    pub fn is_empty(&self) -> bool {
        self.0 == [0; WORDS]
    }
}

/// What an access does, as far as another launch can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Usage {
    /// A plain load.
    Read,
    /// A load that is atomic across the device, or volatile.
    AtomicRead,
    /// A store of that kind.
    AtomicWrite,
    /// A read-modify-write that is atomic across the device.
    AtomicUpdate,
    /// One of those, which a plain read may give its first guess.
    CompareAndSwap,
    /// A plain store of the bytes that were there already.
    Rewrite,
    /// Any other write.
    Write,
}

impl Usage {
    /// Whether it is a write.
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }

    /// Whether it may meet another such access unordered.
    pub fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Rewrite | Self::Write)
    }
}

/// Where an access stands to the two `griddepcontrol` instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Phase {
    /// A wait for the launch's prerequisites happens before it.
    pub has_waited: bool,
    /// Its block has let the launch's dependents start.
    pub has_triggered: bool,
}

/// Accesses of one kind by one instruction.
#[derive(Debug)]
pub struct Accesses {
    /// The instruction, and then the calls that led to it.
    pub frames: Vec<u32>,
    /// What they do.
    pub usage: Usage,
    /// When they do it.
    pub phase: Phase,
    /// The bytes, by their address divided by [`PAGE_BYTES`].
    pub pages: FxHashMap<u64, Box<PageMask>>,
}

/// All that a launch has done to global memory.
#[derive(Debug, Default)]
pub struct Footprint {
    /// In the order in which they first happened.
    pub accesses: Vec<Accesses>,
    /// Whether some block waits for the prerequisites before it lets the dependents start.
    pub waits_before_trigger: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_has_exactly_the_bytes_that_were_added() {
        let of = PageMask::of;
        for (start, end) in [(0, 1), (3, 64), (63, 65), (64, 128), (100, 4096), (4095, 4096)] {
            let held: Vec<_> =
                (0..4096).filter_map(|at| of(start, end).first_common(&of(at, at + 1))).collect();
            assert_eq!(held, Vec::from_iter(start..end));
        }
    }
}
