//! Of host data, of any length.

use super::plan::FlagIndices;
use crate::error::Result;
use crate::memory::Buffer;
use crate::plans::convert;
use crate::plans::offload::{Offload, PieceLens, Results, Trays};
use crate::plans::select::SelectFlagged;

impl Offload {
    /// See [`flag_indices`](crate::flag_indices).
    pub fn flag_indices(&self, flags: &[u8]) -> Result<Vec<u64>> {
        let whole = self.if_it_fits(|stream| {
            let mut plan = FlagIndices::new(stream, flags.len())?;
            let mut indices = Buffer::uninitialized(stream, flags.len())?;
            plan.run(&Buffer::from_slice(stream, flags)?, &mut indices)?;
            indices.slice(..plan.count()?)?.to_vec()
        })?;
        whole.map_or_else(|| self.flag_indices_in_pieces(flags), Ok)
    }

    /// A piece's indices do not start at 0, so they are written out and selected.
    fn flag_indices_in_pieces(&self, flags: &[u8]) -> Result<Vec<u64>> {
        convert::load(self.stream().device())?;
        let (belt, (mut plan, mut numbers, input, output)) =
            self.in_pieces(PieceLens::of::<u64>(flags.len()), |stream, len| {
                let (plan, numbers) =
                    (SelectFlagged::new(stream, len)?, Buffer::uninitialized(stream, len)?);
                Ok((plan, numbers, Trays::new(stream, len)?, Trays::new(stream, len)?))
            })?;
        let mut results = Results::of(flags)?;
        for turn in belt.turns(flags.len()) {
            let mut batch = turn.batch();
            if let Some(piece) = turn.done {
                output.download(piece, results.extend(plan.count()?)?, &mut batch)?;
            }
            if let Some(piece) = turn.ready {
                let mut numbers = numbers.slice_mut(..piece.len)?;
                numbers.count_from(piece.start)?;
                plan.run(&numbers, input.get(piece)?, output.get_mut(piece)?)?;
            }
            input.upload(turn.next, flags, &mut batch)?;
            turn.finish(batch)?;
        }
        Ok(results.into_vec())
    }
}
