//! The scan along an axis.

use bytemuck::Zeroable;

use super::Params;
use super::carry::{self, Carries};
use super::tile::Run;
use super::tuning::{BLOCKS, MAX_RUN, THREADS, run};
use crate::intrinsics::bits::set_word;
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
    let block = Block::of::<THREADS, BLOCKS>();
    let (tiling, run, stage) = (&params.tiling, run(size_of::<M::Item>()), carry::after::<M>());
    let (own, look_back) = Run::take::<M>(block, tiling, params.chain, run);
    let padding = conversion.padding(M::IDENTITY);
    let items = own.load(block, tiling, (params.input.cast(), stage.cast()), padding);

    let mut sums = [conversion.input(items[0]); MAX_RUN];
    for item in 1..run {
        let goes_on = !own.ends_line(item - 1);
        sums[item] = combine_if::<M>(goes_on, sums[item - 1], conversion.input(items[item]));
    }
    let carries = Carries::scan::<M, M>(block, tiling, (&own, run), sums[run - 1]);
    let mut carry = carries.above::<M>(tiling, &own);
    if let Some(look_back) = look_back {
        carry = M::combine(
            carries.look_back(block, (tiling, &own), (&look_back, true), |total| total),
            carry,
        );
    }

    let mut results = [C::Output::zeroed(); MAX_RUN];
    for item in 0..run {
        results[item] =
            conversion.output(combine_if::<M>(item as u32 <= own.first_end, carry, sums[item]));
    }
    if params.exclusive != 0 {
        let mut nothing = C::Output::zeroed();
        set_word(&mut nothing, 0, params.nothing as u32);
        set_word(&mut nothing, 1, (params.nothing >> 32) as u32);
        for item in (1..run).rev() {
            results[item] = if own.ends_line(item - 1) { nothing } else { results[item - 1] };
        }
        results[0] =
            if own.behind == 0 && own.above == 0 { nothing } else { conversion.output(carry) };
    }
    own.store(block, tiling, (params.output.start.cast(), stage.cast()), results);
}
