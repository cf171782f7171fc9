//! Run lengths of host data, of any length.

use super::by_key::RunLengths;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::{Buffer, Slice};
use crate::plans::offload::{Offload, Piece, PieceLens, Results, Trays};
use crate::plans::one_call::outputs;

impl Offload {
    /// See [`run_lengths`](crate::run_lengths).
    pub fn run_lengths<K: Element>(&self, keys: &[K]) -> Result<(Vec<K>, Vec<u64>)> {
        let whole = self.if_it_fits(|stream| {
            let mut plan = RunLengths::new(stream, keys.len())?;
            let (mut firsts, mut lengths) = outputs(stream, keys.len())?;
            plan.run(&Buffer::from_slice(stream, keys)?, &mut firsts, &mut lengths)?;
            let runs = ..plan.count()?;
            Ok((firsts.slice(runs)?.to_vec()?, lengths.slice(runs)?.to_vec()?))
        })?;
        whole.map_or_else(|| self.run_lengths_in_pieces(keys), Ok)
    }

    /// A piece begins with the last key of the one before, so its first run continues that key's.
    fn run_lengths_in_pieces<K: Element>(&self, keys: &[K]) -> Result<(Vec<K>, Vec<u64>)> {
        let (belt, (mut plan, [input, firsts], lengths)) =
            self.in_pieces(PieceLens::of::<u64>(keys.len()), |stream, len| {
                let len = len + 1;
                let key_trays = [Trays::new(stream, len)?, Trays::new(stream, len)?];
                Ok((RunLengths::new(stream, len)?, key_trays, Trays::<u64>::new(stream, len)?))
            })?;
        let (mut all_firsts, mut all_lengths) = (Results::of(keys)?, Results::of(keys)?);
        for turn in belt.turns(keys.len()) {
            let mut batch = turn.batch();
            if let Some(piece) = turn.done {
                let (runs, mut own) = (plan.count()?, 0..);
                if let Some(length) = all_lengths.last_mut() {
                    *length += Slice::new(lengths.front(piece, 1)?).read_one()? - 1;
                    own = 1..;
                }
                let count = runs - own.start;
                batch.download(
                    firsts.front(piece, runs)?.part(own.clone())?,
                    all_firsts.extend(count)?,
                )?;
                batch
                    .download(lengths.front(piece, runs)?.part(own)?, all_lengths.extend(count)?)?;
            }
            if let Some(piece) = turn.ready.map(Piece::with_previous) {
                plan.run(input.get(piece)?, firsts.get_mut(piece)?, lengths.get_mut(piece)?)?;
            }
            input.upload(turn.next.map(Piece::with_previous), keys, &mut batch)?;
            turn.finish(batch)?;
        }
        Ok((all_firsts.into_vec(), all_lengths.into_vec()))
    }
}
