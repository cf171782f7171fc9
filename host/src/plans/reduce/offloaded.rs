//! Of host data, of any length. Each piece starts from the total of those before it.

use bytemuck::{Pod, cast, cast_slice};
use half::{bf16, f16};
use warpwise_kernels::__private::half::Half;

use super::plan::Reduce;
use crate::error::Result;
use crate::kernels::{Operator, WideningSum};
use crate::memory::Buffer;
use crate::plans::offload::{Offload, PieceLens, Trays};

impl Offload {
    /// The items, combined, or `None` if there are none.
    pub fn reduce<T: Pod, O: Operator<T>>(
        &self,
        items: &[T],
        operator: O,
    ) -> Result<Option<O::Output>> {
        if items.is_empty() {
            return Ok(None);
        }
        let whole = self.if_it_fits(|stream| {
            let mut plan = Reduce::new(stream, operator, items.len())?;
            plan.resume(Buffer::from_slice(stream, items)?.span(), None)?;
            plan.total()
        })?;
        if whole.is_some() {
            return Ok(whole);
        }
        match O::__ROUNDS_TO {
            Half::F16 => Ok(self.total_of_halves(cast_slice(items), f16::from_f32)?.map(cast)),
            Half::BF16 => Ok(self.total_of_halves(cast_slice(items), bf16::from_f32)?.map(cast)),
            _ => self.reduce_pieces(items, operator),
        }
    }

    /// The total is rounded once, at the end.
    fn total_of_halves<H: Pod>(&self, items: &[H], round: fn(f32) -> H) -> Result<Option<H>>
    where
        WideningSum: Operator<H, Output = f32>,
    {
        Ok(self.reduce_pieces(items, WideningSum)?.map(round))
    }

    fn reduce_pieces<T: Pod, O: Operator<T>>(
        &self,
        items: &[T],
        operator: O,
    ) -> Result<Option<O::Output>> {
        let (belt, (mut plan, input)) = self
            .in_pieces(PieceLens::of::<T>(items.len()), |stream, len| {
                Ok((Reduce::new(stream, operator, len)?, Trays::new(stream, len)?))
            })?;
        let mut total = None;
        for turn in belt.turns(items.len()) {
            if turn.done.is_some() {
                total = Some(plan.total()?);
            }
            if let Some(piece) = turn.ready {
                plan.resume(input.get(piece)?.span, total)?;
            }
            let mut batch = turn.batch();
            input.upload(turn.next, items, &mut batch)?;
            turn.finish(batch)?;
        }
        Ok(total)
    }
}
