//! Of host data, of any length.

use bytemuck::Pod;

use super::condition::Condition;
use super::plan::{Select, Unique};
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::{Buffer, Scratch};
use crate::plans::offload::{Offload, Piece, PieceLens, Results, Trays};
use crate::plans::one_call::outputs;

impl Offload {
    /// See [`partition`](crate::partition). The second result is empty unless it `keeps_rest`.
    pub fn select<T: Pod>(
        &self,
        items: &[T],
        condition: &impl Condition<T>,
        keeps_rest: bool,
    ) -> Result<(Vec<T>, Vec<T>)> {
        let rest_of = |len: usize| if keeps_rest { len } else { 0 };
        let new_plan = |len| {
            let bytes = Select::<T>::scratch_bytes(self.stream().device(), len)?;
            Select::with_kernel(Scratch::allocate(self.stream(), bytes)?, condition.recipe(), len)
        };
        let len = items.len();
        let whole = self.if_it_fits(|stream| {
            let (mut plan, chosen) = (new_plan(len)?, Buffer::uninitialized(stream, len)?);
            let rest = Buffer::uninitialized(stream, rest_of(len))?;
            let input = Buffer::from_slice(stream, items)?;
            plan.queue(input.span(), chosen.span(), keeps_rest.then(|| rest.span()))?;
            let count = plan.count()?;
            Ok((chosen.slice(..count)?.to_vec()?, rest.slice(..rest_of(len - count))?.to_vec()?))
        })?;
        if let Some(results) = whole {
            return Ok(results);
        }

        let (belt, (mut plan, [input, chosen, rest])) =
            self.in_pieces(PieceLens::of::<T>(len), |stream, len| {
                let trays = |len| Trays::new(stream, len);
                Ok((new_plan(len)?, [trays(len)?, trays(len)?, trays(rest_of(len))?]))
            })?;
        let (mut selected, mut rejected) =
            (Results::of(items)?, Results::of(&items[..rest_of(len)])?);
        for turn in belt.turns(len) {
            let mut batch = turn.batch();
            if let Some(piece) = turn.done {
                let count = plan.count()?;
                chosen.download(piece, selected.extend(count)?, &mut batch)?;
                rest.download(piece, rejected.extend(rest_of(piece.len - count))?, &mut batch)?;
            }
            if let Some(piece) = turn.ready {
                let rest = keeps_rest.then(|| rest.front(piece, piece.len)).transpose()?;
                plan.queue(input.get(piece)?.span, chosen.front(piece, piece.len)?, rest)?;
            }
            input.upload(turn.next, items, &mut batch)?;
            turn.finish(batch)?;
        }
        Ok((selected.into_vec(), rejected.into_vec()))
    }

    /// See [`unique`](crate::unique).
    pub fn unique<T: Element>(&self, items: &[T]) -> Result<Vec<T>> {
        let whole = self.if_it_fits(|stream| {
            let mut plan = Unique::new(stream, items.len())?;
            let (mut input, mut output) = outputs(stream, items.len())?;
            input.as_slice_mut().copy_from_host(items)?;
            plan.run(&input, &mut output)?;
            output.slice(..plan.count()?)?.to_vec()
        })?;
        if let Some(results) = whole {
            return Ok(results);
        }

        // A piece begins with the last item of the one before, whose run is then not its own.
        let (belt, (mut plan, input, output)) =
            self.in_pieces(PieceLens::of::<T>(items.len()), |stream, len| {
                let len = len + 1;
                Ok((Unique::new(stream, len)?, Trays::new(stream, len)?, Trays::new(stream, len)?))
            })?;
        let mut results = Results::of(items)?;
        for turn in belt.turns(items.len()) {
            let mut batch = turn.batch();
            if let Some(piece) = turn.done {
                let own =
                    output.front(piece, plan.count()?)?.part(usize::from(piece.index > 0)..)?;
                batch.download(own, results.extend(own.len)?)?;
            }
            if let Some(piece) = turn.ready.map(Piece::with_previous) {
                plan.run(input.get(piece)?, output.get_mut(piece)?)?;
            }
            input.upload(turn.next.map(Piece::with_previous), items, &mut batch)?;
            turn.finish(batch)?;
        }
        Ok(results.into_vec())
    }
}
