//! The reduction along an axis.

use super::carry::{self, Carries};
use super::fold::{Fold, InTile};
use super::run::Run;
use super::tile::Place;
use super::tuning::{REDUCE_BLOCKS, THREADS, WIDE_REDUCE_BLOCKS, run};
use super::{Params, long};
use crate::intrinsics::bits::{map_words, opaque};
use crate::intrinsics::memory::Shared;
use crate::intrinsics::thread::{block_idx_x, no_unroll};
use crate::{Block, Monoid};

/// Writes the result of each line. Unless they are `long`, a tile has whole ones.
///
/// # Safety
/// The grid has a block of `THREADS` for each tile. Its shared memory has the carries, then any
/// stage, and then the results of a tile. The output is apart from all else, and nothing else uses
/// the memory meanwhile.
#[inline(always)]
pub unsafe fn reduce<F: Fold>(params: Params, fold: F) {
    let block = match const { size_of::<InTile<F>>() > 4 } {
        true => Block::of::<THREADS, WIDE_REDUCE_BLOCKS>(),
        false => Block::of::<THREADS, REDUCE_BLOCKS>(),
    };
    let (tiling, run) = (&params.tiling, run(size_of::<F::Input>()));
    if tiling.turns > 0 {
        return long::reduce(block, &params, fold);
    }
    let width = tiling.width.max(1);
    let stage = carry::after::<F::Whole>().cast::<F::Input>();
    let results =
        stage.at(if tiling.is_staged() { THREADS * run as u32 } else { 0 }).cast::<InTile<F>>();
    let own = Run::at(Place::of(tiling, block_idx_x(), 0), tiling, run);
    let items = own.load(block, tiling, (params.input.cast(), stage), fold.padding());

    // Each branch converts them anew, or LLVM would keep them both ways.
    let input = |item: usize| map_words(items[item], opaque);
    let first_result = results.at(own.line * width + own.column);
    let mut open = fold.step(F::InTile::IDENTITY, items[0], own.first_row(), true);
    if block.warp().ballot(!own.is_unbroken()) == 0 {
        for item in 1..run {
            open = fold.step(open, input(item), own.first_row() + item as u32, false);
        }
    } else {
        let (mut result, ends) = (first_result, own.ends());
        for item in 0..run {
            if ends(item) {
                result.write(open);
                result = Shared::new(opaque(result.at(width).address()));
            }
            if item + 1 < run {
                open =
                    fold.step(open, input(item + 1), own.first_row() + item as u32 + 1, ends(item));
            }
        }
    }
    let carries = Carries::scan::<F::InTile, F::Whole>(block, tiling, own.reach(tiling), open);
    if own.behind > 0 && own.first_end < own.count() {
        first_result.write(F::InTile::combine(
            carries.above::<F::InTile>(tiling, &own),
            first_result.read(),
        ));
    }
    block.sync();

    let (lines, _) = own.rows.locate(own.height);
    let (mut line, step) =
        (own.group, if tiling.folds > 1 { THREADS.into() } else { tiling.inner });
    while line < lines && !own.is_idle {
        no_unroll();
        let result = F::lift(results.at(line * width + own.column).read(), own.rows.offset(line));
        fold.write(params.output, own.results_start + u64::from(line) * step, result);
        line += THREADS / width;
    }
}
