//! The scan along an axis.

use bytemuck::Zeroable;

use super::Params;
use super::carry::{self, Carries};
use super::tile::Run;
use super::tuning::{MAX_RUN, SCAN_BLOCKS, THREADS, run};
use crate::intrinsics::bits::{map_words, opaque, set_word};
use crate::kernels::conversion::Conversion;
use crate::warp::combine_if;
use crate::{Block, Monoid};

/// Writes each prefix of each line.
///
/// # Safety
/// The grid has a block of `THREADS` for each tile. Its shared memory has the carries, and then any
/// stage. The output is the input or apart from all else, and nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn scan<M: Monoid, C: Conversion<M::Item>>(params: Params, conversion: C) {
    let block = Block::of::<THREADS, SCAN_BLOCKS>();
    let (tiling, run, stage) = (&params.tiling, run(size_of::<M::Item>()), carry::after::<M>());
    let (own, look_back) = Run::take::<M>(block, tiling, params.chain, run);
    if look_back.is_some() && own.height == 0 {
        return;
    }
    let padding = conversion.padding(M::IDENTITY);
    let items = own.load(block, tiling, (params.input.cast(), stage.cast()), padding);

    let (mut sums, mut open) = ([M::IDENTITY; MAX_RUN], conversion.input(items[0]));
    let mut scan_run = |first: M::Item, result: &dyn Fn(bool, M::Item, M::Item) -> M::Item| {
        let ends = own.ends();
        sums[0] = first;
        for item in 1..run {
            let (starts_line, before) = (ends(item - 1), open);
            open = combine_if::<M>(!starts_line, before, conversion.input(items[item]));
            sums[item] = map_words(result(starts_line, before, open), opaque);
        }
    };
    if params.exclusive == 0 {
        scan_run(conversion.input(items[0]), &|_, _, inclusive| inclusive);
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
    let carries = Carries::scan::<M, M>(block, tiling, (&own, run), open);
    let mut carry = carries.above::<M>(tiling, &own);
    if let Some(look_back) = look_back {
        let prefix = carries.look_back(block, (tiling, &own), (&look_back, true), |total, _| total);
        carry = combine_if::<M>(own.line == 0, prefix, carry);
    }

    let mut results = [C::Output::zeroed(); MAX_RUN];
    for item in 0..run {
        results[item] =
            conversion.output(combine_if::<M>(item as u32 <= own.first_end, carry, sums[item]));
    }
    own.store(block, tiling, (params.output.start.cast(), stage.cast()), results);
}
