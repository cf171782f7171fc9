//! The reduction of lines that are long enough for their threads to take turns down them.
//!
//! The order of the items does not matter, so they need no stage. A thread folds any number of them
//! before it meets the others.

use super::Params;
use super::carry::Carries;
use super::fold::Fold;
use super::tile::{Place, Tiling};
use super::tuning::{FOLD_BATCH, MAX_RUN, long_run};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::{Block, Monoid};

/// # Safety
/// As for [`super::reduce::reduce`], with a tiling that has `turns`.
#[inline(always)]
pub unsafe fn reduce<F: Fold>(block: Block, params: &Params, fold: F) {
    let tiling = &params.tiling;
    let Tiling { len, inner, turns, .. } = *tiling;
    let (place, look_back) = Place::take::<F::Whole>(block, tiling, params.chain);
    let (line, turn) = (place.group / turns.max(1), place.group % turns.max(1));
    let (outer, column) =
        (place.outer + u64::from(line), place.first_column + u64::from(place.column));
    let is_idle = u64::from(line) >= tiling.lines || outer >= tiling.outer || column >= inner;
    let above = u64::from(place.part) * u64::from(tiling.height);
    let rows = if is_idle { 0 } else { (len - above).min(tiling.height.into()) as u32 };

    let first = params.input.cast().at((outer * len + above + u64::from(turn)) * inner + column);
    let open = fold_rows(fold, (first, inner), [turn, rows, turns]);
    let carries = Carries::scan::<F::InTile, F::Whole>(block, tiling, [turn, turns, 1], open);
    let total = |thread: u32| F::lift(carries.of(thread + (turns - 1) * tiling.width), above);

    let is_last = place.part + 1 == tiling.parts;
    let prefix = look_back.map_or(F::Whole::IDENTITY, |look_back| {
        let earlier = [place.part, if is_last { place.part } else { 0 }];
        carries.look_back(block, (tiling, place.column), (&look_back, earlier), total)
    });
    if is_last && turn == 0 && !is_idle {
        let result = F::Whole::combine(prefix, total(thread_idx_x()));
        fold.write(params.output, outer * inner + column, result);
    }
}

/// Folds every `turns`th row from `row` up to `end`. Rows are `inner` items apart, and `first` is in `row`.
///
/// # Safety
/// Those items may be read.
#[inline(always)]
unsafe fn fold_rows<F: Fold>(
    fold: F,
    (first, inner): (Global<F::Input>, u64),
    [mut row, end, turns]: [u32; 3],
) -> <F::InTile as Monoid>::Item {
    let run = long_run(size_of::<F::Input>());
    let (mut place, step) = (first, inner * u64::from(turns));
    // The first row stands if none is better.
    let mut open = fold.step(F::InTile::IDENTITY, fold.padding(), row, true);
    let mut left = end.saturating_sub(row).div_ceil(turns.max(1)) as i32;
    while left > 0 {
        no_unroll();
        let mut items = [fold.padding(); MAX_RUN];
        for item in 0..run {
            if (item as i32) < left {
                items[item] = place.read();
            }
            place = place.at(step).opaque();
        }
        for batch in 0..run / FOLD_BATCH {
            if ((batch * FOLD_BATCH) as i32) < left {
                for item in 0..FOLD_BATCH {
                    open = fold.step(open, items[batch * FOLD_BATCH + item], row, false);
                    row = opaque(row + turns);
                }
            }
        }
        left -= opaque(run as u32) as i32;
    }
    open
}
