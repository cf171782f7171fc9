//! Which bytes have been written.

use std::ops::Range;

/// A struct's padding ends at a multiple of its alignment, which is seldom more than this.
const PADDED_ALIGNMENT: usize = 16;
/// The next struct of an array is sought this far away.
const PADDING_REACH: usize = 1 << 10;

/// A flag for each byte of a region. An unchecked emulator keeps none, and takes all as written.
#[derive(Default)]
pub struct InitMask(Vec<bool>);

impl InitMask {
    /// For `len` uninitialised bytes.
    pub fn new(len: usize, is_checked: bool) -> Self {
        Self(vec![false; if is_checked { len } else { 0 }])
    }

    #[inline]
    pub fn is_init(&self, range: Range<usize>) -> bool {
        !self.0.get(range).unwrap_or_default().contains(&false)
    }

    /// Whether none of the range has been written.
    #[inline]
    pub fn is_blank(&self, range: Range<usize>) -> bool {
        self.0.get(range).is_some_and(|flags| !flags.contains(&true))
    }

    /// For a region that grows by uninitialised bytes, or shrinks.
    pub fn resize(&mut self, len: usize, is_checked: bool) {
        self.0.resize(if is_checked { len } else { 0 }, false);
    }

    #[inline]
    pub fn set(&mut self, range: Range<usize>) {
        self.0.get_mut(range).unwrap_or_default().fill(true);
    }

    pub fn unset(&mut self, range: Range<usize>) {
        self.0.get_mut(range).unwrap_or_default().fill(false);
    }

    /// Whether an unwritten byte looks like the padding in an array of structs: it is shortly behind
    /// written ones, and so are others near it.
    #[cold]
    pub fn is_like_padding(&self, at: usize) -> bool {
        let near = &self.0[at.saturating_sub(PADDING_REACH)..self.0.len().min(at + PADDING_REACH)];
        let mut gaps = near.windows(2).filter(|pair| pair == &[true, false]);
        self.0[at - at % PADDED_ALIGNMENT] && gaps.nth(1).is_some()
    }

    /// The runs of unwritten bytes, as offsets from the start of `range`.
    pub fn unwritten(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let flags = self.0.get(range).filter(|it| it.contains(&false)).unwrap_or_default();
        let mut end = 0;
        let runs = flags.chunk_by(bool::eq).filter_map(|run| {
            end += run.len();
            (!run[0]).then(|| end - run.len()..end)
        });
        runs.collect()
    }

    /// The flags of `range`, for [`paste`](Self::paste).
    pub fn copy(&self, range: Range<usize>) -> Self {
        Self(self.0.get(range).unwrap_or_default().to_vec())
    }

    pub fn paste(&mut self, range: Range<usize>, copied: &Self) {
        self.0.get_mut(range).unwrap_or_default().copy_from_slice(&copied.0);
    }
}
