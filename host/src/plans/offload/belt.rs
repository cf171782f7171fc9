//! Moving pieces through the device. While the kernels work on one, the next comes in and the last one's
//! results go out.

use std::ops::Range;
use std::sync::MutexGuard;

use super::station::Offload;
use crate::device::Stream;
use crate::error::Result;
use crate::memory::Batch;

/// The link idles for under a millisecond between pieces, and takes ten for so much.
const PREFERRED_BYTES: usize = 512 << 20;
/// Memory that holds no such piece is as good as none.
const MIN_LEN: usize = 1 << 10;

/// The lengths that a job's pieces may have.
#[derive(Clone, Copy)]
pub struct PieceLens {
    pub least: usize,
    pub most: usize,
}

impl PieceLens {
    /// For `len` items of type `T`.
    pub fn of<T>(len: usize) -> Self {
        let most = len.min(PREFERRED_BYTES / size_of::<T>().max(1)).max(1);
        Self { least: most.min(MIN_LEN), most }
    }
}

/// Some of a job's items.
#[derive(Clone, Copy)]
pub struct Piece {
    pub index: usize,
    pub start: usize,
    pub len: usize,
}

impl Piece {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }

    /// The same with the item before it, if there is one.
    pub fn with_previous(self) -> Self {
        let start = self.start.saturating_sub(1);
        Self { start, len: self.range().end - start, ..self }
    }
}

/// A job in pieces.
pub struct Belt<'a> {
    offload: &'a Offload,
    /// That of each piece but the last.
    pub piece_len: usize,
    _turn: Option<MutexGuard<'a, ()>>,
}

/// What happens at once. A plan's count or total is that of `done` until `ready` is queued.
pub struct Turn<'a> {
    /// Its kernels have run, and its results are to go out.
    pub done: Option<Piece>,
    /// It has come in, and its kernels are to be queued.
    pub ready: Option<Piece>,
    /// It is to come in.
    pub next: Option<Piece>,
    offload: &'a Offload,
    progress: f64,
}

impl Offload {
    /// Finds the longest pieces for which `set_up` gets its memory, and returns what that made.
    pub(crate) fn in_pieces<P>(
        &self,
        PieceLens { least, most }: PieceLens,
        mut set_up: impl FnMut(&Stream, usize) -> Result<P>,
    ) -> Result<(Belt<'_>, P)> {
        let (_turn, mut piece_len) = (self.take_turn(), most);
        loop {
            match set_up(self.stream(), piece_len) {
                Err(error) if error.is_lack_of_gpu_memory() && piece_len > least => {
                    piece_len = (piece_len - piece_len.div_ceil(4)).max(least);
                }
                Err(error) => return Err(error),
                Ok(made) => {
                    // Only then may other streams use what this one has allocated.
                    self.stream().synchronize()?;
                    self.report(0.0);
                    return Ok((Belt { offload: self, piece_len, _turn }, made));
                }
            }
        }
    }

    fn report(&self, progress: f64) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}

impl Belt<'_> {
    /// Those of a job that takes `len` items through the device once.
    pub fn turns(&self, len: usize) -> impl Iterator<Item = Turn<'_>> {
        self.turns_within(len, 0.0..1.0)
    }

    /// The same for a pass that is this `part` of its job.
    pub fn turns_within(&self, len: usize, part: Range<f64>) -> impl Iterator<Item = Turn<'_>> {
        const STAGES: usize = 3;
        let pieces = len.div_ceil(self.piece_len);
        let turns = pieces + STAGES - 1;
        (0..turns).map(move |turn| {
            let [next, ready, done] = std::array::from_fn::<_, STAGES, _>(|stage| {
                let index = turn.checked_sub(stage).filter(|&index| index < pieces)?;
                let start = index * self.piece_len;
                Some(Piece { index, start, len: self.piece_len.min(len - start) })
            });
            let progress = part.start + (part.end - part.start) * (turn + 1) as f64 / turns as f64;
            Turn { done, ready, next, offload: self.offload, progress }
        })
    }
}

impl<'a> Turn<'a> {
    pub fn batch(&self) -> Batch<'a> {
        Batch::new(self.offload.stream())
    }

    /// Runs the turn's copies, and waits for its kernels.
    pub fn finish(self, batch: Batch<'_>) -> Result<()> {
        // SAFETY: the copies are of the trays of `done` and `next`, and the kernels that are queued use
        // those of `ready`. The stream was waited for after the trays were made, and after each turn.
        unsafe { batch.run_overlapped() }?;
        self.offload.stream().synchronize()?;
        self.offload.report(self.progress);
        Ok(())
    }
}
