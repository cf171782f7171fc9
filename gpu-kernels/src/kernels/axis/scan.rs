//! The scan along an axis.

use bytemuck::Zeroable;

use super::Params;
use super::carry::{self, Carries};
use super::run::Run;
use super::tile::Place;
use super::tuning::{MAX_RUN, SCAN_BLOCKS, THREADS, run};
use crate::intrinsics::bits::{map_words, opaque, set_word};
use crate::intrinsics::thread::thread_idx_x;
use crate::kernels::conversion::Conversion;
use crate::warp::combine_if;
use crate::{Block, Monoid};

/// Writes each prefix of each line.
///
/// # Safety
/// The grid has a block of `THREADS` for each tile. Its shared memory has the carries, and then room
/// for a tile if that is staged or chained. The output is the input or apart from all else, and
/// nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn scan<M: Monoid, C: Conversion<M::Item>>(params: Params, conversion: C) {
    let block = Block::of::<THREADS, SCAN_BLOCKS>();
    let (tiling, run, stage) = (&params.tiling, run(size_of::<M::Item>()), carry::after::<M>());
    tiling.prefetch(block, params.input.cast::<C::Input>());
    let (place, look_back) = Place::take::<M>(block, tiling, params.chain);
    let own = Run::at(place, tiling, run);
    if look_back.is_some() && own.height == 0 {
        return;
    }
    let padding = conversion.padding(M::IDENTITY);
    let items = own.load(block, tiling, (params.input.cast(), stage.cast()), padding);
    // Each takes the place of its input at once. Left to itself, LLVM keeps both.
    let mut sums = [M::IDENTITY; MAX_RUN];
    for item in 0..run {
        sums[item] = map_words(conversion.input(items[item]), opaque);
    }

    let (own_first, mut open) = (sums[0], sums[0]);
    let mut scan_run = |first: M::Item, result: &dyn Fn(bool, M::Item, M::Item) -> M::Item| {
        let ends = own.ends();
        sums[0] = first;
        for item in 1..run {
            let (starts_line, before) = (ends(item - 1), open);
            open = combine_if::<M>(!starts_line, before, sums[item]);
            sums[item] = map_words(result(starts_line, before, open), opaque);
        }
    };
    if params.exclusive == 0 {
        scan_run(own_first, &|_, _, inclusive| inclusive);
    } else {
        let mut nothing = C::Output::zeroed();
        set_word(&mut nothing, 0, params.nothing as u32);
        set_word(&mut nothing, 1, (params.nothing >> 32) as u32);
        let nothing = conversion.resume(nothing);
        let first = if own.behind == 0 && (own.line > 0 || own.rows.above == 0) {
            nothing
        } else {
            M::IDENTITY
        };
        scan_run(first, &|starts_line, before, _| if starts_line { nothing } else { before });
    }
    let carries = Carries::scan::<M, M>(block, tiling, own.reach(tiling), open);
    let mut carry = carries.above::<M>(tiling, &own);
    if let Some(look_back) = look_back {
        // The sums wait in shared memory, which leaves registers for another block.
        let parked =
            |item: usize| stage.cast::<M::Item>().at(thread_idx_x()).at(item as u32 * THREADS);
        for item in 0..run {
            parked(item).write(sums[item]);
        }
        let earlier = own.earlier(tiling);
        let total = |column: u32| carries.total(tiling, column);
        let prefix = carries.look_back(block, (tiling, own.column), (&look_back, earlier), total);
        carry = combine_if::<M>(own.line == 0, prefix, carry);
        for item in 0..run {
            sums[item] = parked(item).read();
        }
        block.sync();
    }

    let mut results = [C::Output::zeroed(); MAX_RUN];
    for item in 0..run {
        results[item] =
            conversion.output(combine_if::<M>(item as u32 <= own.first_end, carry, sums[item]));
    }
    own.store(block, tiling, (params.output.start.cast(), stage.cast()), results);
}
