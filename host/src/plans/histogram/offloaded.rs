//! Of host data, of any length.

use super::plan::Histogram;
use crate::device::Stream;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::Buffer;
use crate::plans::offload::{Offload, PieceLens, Trays};

impl Offload {
    /// The counts in the bins of the plan that `new_plan` makes.
    pub fn histogram<T: Element>(
        &self,
        items: &[T],
        new_plan: impl Fn(&Stream) -> Result<Histogram<T>>,
    ) -> Result<Vec<u64>> {
        let set_up = |stream: &Stream| {
            let plan = new_plan(stream)?;
            Buffer::uninitialized(stream, plan.bins()).map(|counts| (plan, counts))
        };
        let whole = self.if_it_fits(|stream| {
            let (mut plan, mut counts) = set_up(stream)?;
            plan.run(&Buffer::from_slice(stream, items)?, &mut counts)?;
            counts.to_vec()
        })?;
        if let Some(counts) = whole {
            return Ok(counts);
        }

        let (belt, ((mut plan, mut counts), input)) = self
            .in_pieces(PieceLens::of::<T>(items.len()), |stream, len| {
                Ok((set_up(stream)?, Trays::new(stream, len)?))
            })?;
        let mut totals = vec![0; plan.bins()];
        for turn in belt.turns(items.len()) {
            if turn.done.is_some() {
                totals.iter_mut().zip(counts.to_vec()?).for_each(|(total, count)| *total += count);
            }
            if let Some(piece) = turn.ready {
                plan.run(input.get(piece)?, &mut counts)?;
            }
            let mut batch = turn.batch();
            input.upload(turn.next, items, &mut batch)?;
            turn.finish(batch)?;
        }
        Ok(totals)
    }
}
