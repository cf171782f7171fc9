//! The reduction along an axis.

use super::Params;
use super::carry::{self, Carries};
use super::fold::{Fold, InTile};
use super::tile::Run;
use super::tuning::{BLOCKS, THREADS, run};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::Shared;
use crate::intrinsics::thread::no_unroll;
use crate::{Block, Monoid};

/// Writes the result of each line.
///
/// # Safety
/// The grid has a block of `THREADS` for each tile. Its shared memory has the carries, then any
/// stage, and then the results of a tile. The output is apart from all else, and nothing else uses
/// the memory meanwhile.
#[inline(always)]
pub unsafe fn reduce<F: Fold>(params: Params, fold: F) {
    let block = Block::of::<THREADS, BLOCKS>();
    let (tiling, run) = (&params.tiling, run(size_of::<F::Input>()));
    let (width, len) = (tiling.width.max(1), (tiling.len as u32).max(1));
    let stage = carry::after::<F::Whole>().cast::<F::Input>();
    let results =
        stage.at(if tiling.is_staged() { THREADS * run as u32 } else { 0 }).cast::<InTile<F>>();
    let (own, look_back) = Run::take::<F::Whole>(block, tiling, params.chain, run);
    let items = own.load(block, tiling, (params.input.cast(), stage), fold.padding());

    let first_result = results.at((own.first_row() / len) * width + own.column);
    let (mut open, mut result, ends, mut starts_line) =
        (F::InTile::IDENTITY, first_result, own.ends(), true);
    for item in 0..run {
        open = fold.step(open, items[item], own.first_row() + item as u32, starts_line);
        starts_line = ends(item);
        if starts_line {
            result.write(open);
            result = Shared::new(opaque(result.at(width).address()));
        }
    }
    let carries = Carries::scan::<F::InTile, F::Whole>(block, tiling, (&own, run), open);

    if let Some(look_back) = look_back {
        let lift = |total| F::lift(total, own.above);
        let prefix =
            carries.look_back(block, (tiling, &own), (&look_back, look_back.is_last()), lift);
        if look_back.is_last() && own.group == 0 && own.lines > 0 {
            let total = F::Whole::combine(prefix, lift(carries.total(tiling, own.column)));
            fold.write(params.output, own.results_start, total);
        }
        return;
    }

    if own.behind > 0 && own.has(own.first_end) {
        first_result.write(F::InTile::combine(
            carries.above::<F::InTile>(tiling, &own),
            first_result.read(),
        ));
    }
    block.sync();
    let (mut line, step) =
        (own.group, if tiling.folds > 1 { THREADS.into() } else { tiling.inner });
    while line < own.lines {
        no_unroll();
        let result = F::lift(
            results.at(line * width + own.column).read(),
            u64::from(line * len).wrapping_neg(),
        );
        fold.write(params.output, own.results_start + u64::from(line) * step, result);
        line += THREADS / width;
    }
}
