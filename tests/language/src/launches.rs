//! Each kind of parameter.

use bytemuck::{Pod, Zeroable};
use warpwise_kernels::*;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Affine {
    pub factor: f32,
    pub term: f32,
}

type Weight = u16;

#[kernel]
pub fn one_of_each(
    ItemIndex(index): ItemIndex,
    affine: Affine,
    is_negated: bool,
    table: &[Weight],
    x: &f32,
    y: &mut f32,
    looked_up: &mut [u64; 2],
) {
    *y += affine.factor * if is_negated { -x } else { *x } + affine.term;
    *looked_up = [index as u64, table.iter().skip(index).map(|&it| u64::from(it)).take(3).sum()];
}

/// It has no race, even if the two are the same memory.
#[kernel]
unsafe fn doubles(block: Block, input: &[u32], output: GlobalSlice<u32>) {
    for index in block.share(input.len()) {
        output.write(index, 2 * input[index]);
    }
}

#[kernel]
unsafe fn reads_past_the_end(items: GlobalSlice<u32>) {
    items.write(0, items.read(items.len()));
}
