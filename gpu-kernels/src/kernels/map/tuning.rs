//! The shapes of the kernels with a map. Each is its engine's, for a thread that holds the inputs.

use super::{MapInput, Sizes};
use crate::kernels::shape::{Policy, Shape, WIDEST_NARROW_BYTES};
use crate::kernels::{reduce, scan, select};

/// A reduction holds only its inputs, and never a tile of the results `T`.
pub const fn reduce<I: MapInput, T>() -> Policy {
    let inputs = Sizes::of::<I>();
    // One narrow input takes the plain reduction's tile. Several would not fit the registers.
    let input_bytes = if I::BYTES.len() == 1 { inputs.total } else { inputs.registers };
    let policy = reduce::tuning::policy(input_bytes, size_of::<T>()).with_runs_for(inputs.widest);
    // `ptxas` keeps many results at once, so a map that widens its items gets fewer of them.
    let widening = size_of::<T>() / max(inputs.registers, WIDEST_NARROW_BYTES);
    let rows = max(policy.shape.rows / max(widening, 1), 1);
    Policy { shape: Shape { rows, ..policy.shape }, ..policy }
}

/// A scan holds its inputs, and then the results `T`.
pub const fn scan<I: MapInput, T>() -> Policy {
    let inputs = Sizes::of::<I>();
    scan::tuning::policy(max(inputs.registers, size_of::<T>()))
        .with_runs_for(max(inputs.widest, size_of::<T>()))
}

/// So does a selection. Four blocks would leave too few registers for wide items.
pub const fn select<I: MapInput, T>() -> Policy {
    use select::tuning::{BLOCKS, THREADS, shape};
    let inputs = Sizes::of::<I>();
    let held_bytes = max(inputs.registers, size_of::<T>());
    let blocks = if held_bytes > WIDEST_NARROW_BYTES { BLOCKS - 1 } else { BLOCKS };
    Policy { threads: THREADS, blocks, shape: shape(held_bytes) }.with_runs_for(inputs.widest)
}

const fn max(first: usize, second: usize) -> usize {
    if first > second { first } else { second }
}
