//! Of host data, of any length. Each piece starts from the total of those before it.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::{bf16, f16};
use warpwise_kernels::__private::half::Half;

use super::plan::{Kind, Scan};
use crate::error::Result;
use crate::kernels::{Element, Operator, WideningSum};
use crate::memory::{Buffer, Slice, SliceMut, zeroed_vec};
use crate::plans::convert;
use crate::plans::offload::{Offload, PieceLens, Trays};

impl Offload {
    /// See [`inclusive_scan`](crate::inclusive_scan).
    pub fn scan<T: Pod, O: Operator<T>>(
        &self,
        items: &[T],
        operator: O,
        kind: Kind,
    ) -> Result<Vec<O::Output>> {
        let len = items.len();
        let whole = self.if_it_fits(|stream| {
            let mut plan = Scan::new(stream, operator, len)?;
            let output = Buffer::uninitialized(stream, len)?;
            plan.queue(kind, Buffer::from_slice(stream, items)?.span(), output.span())?;
            output.to_vec()
        })?;
        if let Some(results) = whole {
            return Ok(results);
        }
        let mut results = zeroed_vec(len)?;
        match O::__ROUNDS_TO {
            Half::F16 => {
                self.scan_halves::<f16>(cast_slice(items), kind, cast_slice_mut(&mut results))
            }
            Half::BF16 => {
                self.scan_halves::<bf16>(cast_slice(items), kind, cast_slice_mut(&mut results))
            }
            _ => self
                .scan_pieces((items, operator, kind), &mut results, |to, from| to.copy_from(from)),
        }?;
        Ok(results)
    }

    /// The total passes from piece to piece before it is rounded.
    fn scan_halves<H: Element>(&self, items: &[H], kind: Kind, results: &mut [H]) -> Result<()>
    where
        WideningSum: Operator<H, Output = f32>,
    {
        convert::load(self.stream().device())?;
        self.scan_pieces((items, WideningSum, kind), results, |to, from| to.cast_from(from))
    }

    fn scan_pieces<T: Pod, O: Operator<T>, U: Pod>(
        &self,
        (items, operator, kind): (&[T], O, Kind),
        results: &mut [U],
        deliver: fn(&mut SliceMut<'_, U>, Slice<'_, O::Output>) -> Result<()>,
    ) -> Result<()> {
        let (belt, (mut plan, input, scanned, output)) =
            self.in_pieces(PieceLens::of::<O::Output>(items.len()), |stream, len| {
                let (plan, scanned) =
                    (Scan::new(stream, operator, len)?, Buffer::uninitialized(stream, len)?);
                Ok((plan, Trays::new(stream, len)?, scanned, Trays::new(stream, len)?))
            })?;
        for turn in belt.turns(items.len()) {
            if turn.done.is_some() {
                plan.set_initial(Some(plan.total_on_device().read_one()?));
            }
            if let Some(piece) = turn.ready {
                let scanned = scanned.slice(..piece.len)?;
                plan.queue(kind, input.get(piece)?.span, scanned.span)?;
                deliver(&mut output.get_mut(piece)?, scanned)?;
            }
            let mut batch = turn.batch();
            if let Some(piece) = turn.done {
                output.download(piece, &mut results[piece.range()], &mut batch)?;
            }
            input.upload(turn.next, items, &mut batch)?;
            turn.finish(batch)?;
        }
        Ok(())
    }
}
