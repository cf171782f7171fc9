//! Of host data, of any length. The best of all are among the best of each piece.

use super::plan::TopK;
use crate::device::Stream;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::{Buffer, SliceMut, zeroed_vec};
use crate::plans::offload::{Offload, PieceLens, Trays};
use crate::plans::one_call::outputs;
use crate::plans::order::Ranking;

/// A piece has at least so many items for each that it passes on. With a greater k, all are sorted.
const MIN_ITEMS_FOR_EACH: usize = 4;

/// Items, and where each was.
type Found<K> = (Vec<K>, Vec<u64>);

impl Offload {
    /// See [`top_k`](crate::top_k).
    pub fn top_k<K: Element>(&self, items: &[K], k: usize, ranking: Ranking) -> Result<Found<K>> {
        let whole = self.if_it_fits(|stream| {
            let mut plan = new_plan(stream, items.len(), k, ranking)?;
            let (mut values, mut indices) = outputs(stream, k)?;
            plan.run(
                &Buffer::from_slice(stream, items)?,
                &mut values,
                &mut indices,
                ranking.order,
            )?;
            Ok((values.to_vec()?, indices.to_vec()?))
        })?;
        if let Some(found) = whole.or_else(|| (k == 0).then(Found::default)) {
            return Ok(found);
        }
        let Some((candidates, places)) = self.best_of_each_piece(items, k, ranking)? else {
            return self.first_sorted(items, ranking, [k, k]);
        };
        let (values, among) = self.top_k(&candidates, k, ranking)?;
        Ok((values, among.into_iter().map(|candidate| places[candidate as usize]).collect()))
    }

    /// Equal ones are in their first order. It is `None` if pieces would be too short to gain much.
    fn best_of_each_piece<K: Element>(
        &self,
        items: &[K],
        k: usize,
        ranking: Ranking,
    ) -> Result<Option<Found<K>>> {
        let mut lens = PieceLens::of::<K>(items.len());
        lens.least = lens.least.max(k.saturating_mul(MIN_ITEMS_FOR_EACH));
        if lens.least > lens.most {
            return Ok(None);
        }
        let set_up = self.in_pieces(lens, |stream, len| {
            let plan = new_plan(stream, len, k, ranking)?;
            Ok((plan, Trays::new(stream, len)?, Trays::new(stream, k)?, Trays::new(stream, k)?))
        });
        let (belt, (mut plan, input, best, indices)) = match set_up {
            Err(error) if error.is_lack_of_gpu_memory() => return Ok(None),
            set_up => set_up?,
        };

        // A last piece of under k items passes them all on.
        let short = Some(items.len() % belt.piece_len).filter(|&last| last < k).unwrap_or(0);
        let (items, tail) = items.split_at(items.len() - short);
        let chosen = items.len().div_ceil(belt.piece_len) * k;
        let (mut values, mut places) =
            (zeroed_vec(chosen + short)?, zeroed_vec::<u64>(chosen + short)?);
        for turn in belt.turns(items.len()) {
            let mut batch = turn.batch();
            if let Some(piece) = turn.done {
                best.download(piece, &mut values[piece.index * k..][..k], &mut batch)?;
                indices.download(piece, &mut places[piece.index * k..][..k], &mut batch)?;
            }
            if let Some(piece) = turn.ready {
                let outputs = (best.front(piece, k)?, indices.front(piece, k)?);
                plan.run(
                    input.get(piece)?,
                    SliceMut::new(outputs.0),
                    SliceMut::new(outputs.1),
                    ranking.order,
                )?;
            }
            input.upload(turn.next, items, &mut batch)?;
            turn.finish(batch)?;
        }
        for (places, start) in places[..chosen].chunks_mut(k).zip((0..).step_by(belt.piece_len)) {
            places.iter_mut().for_each(|place| *place += start);
        }
        values[chosen..].copy_from_slice(tail);
        places[chosen..].iter_mut().zip(items.len() as u64..).for_each(|(place, at)| *place = at);
        Ok(Some((values, places)))
    }
}

fn new_plan<K: Element>(
    stream: &Stream,
    len: usize,
    k: usize,
    ranking: Ranking,
) -> Result<TopK<K>> {
    let mut plan = TopK::new(stream, len, k)?;
    plan.set_float_order(ranking.floats)?;
    Ok(plan)
}
