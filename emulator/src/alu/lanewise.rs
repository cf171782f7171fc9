//! Lifting a function of one lane to a warp.

use crate::lanes::{self, Mask, Row, WARP};

/// The most operands of a computation.
pub const INPUTS: usize = 4;

/// A function of some rows, applied to at least the lanes of a mask.
pub type Compute = Box<dyn Fn([&Row; INPUTS], Mask, &mut Row) + Send + Sync>;

/// Lifts a function of one lane's `N` operands to a warp.
pub fn lanewise<const N: usize>(
    function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
) -> Compute {
    Box::new(move |inputs, mask, output| {
        let mut compute =
            |lane: usize| output[lane] = function(std::array::from_fn(|at| inputs[at][lane]));
        // A plain loop vectorises.
        if mask == Mask::MAX {
            (0..WARP).for_each(&mut compute);
        } else {
            lanes::each(mask).for_each(&mut compute);
        }
    })
}
