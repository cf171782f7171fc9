//! Transposing each of many matrices, through tiles that are shaped to suit them.

use bytemuck::{Pod, Zeroable};

use super::tuning::{THREADS, TILE_BITS, TRANSPOSE_BATCH as BATCH};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::WARP_SIZE;
use crate::kernels::key::Key;
use crate::{Block, static_shared};

const TILE: u32 = 1 << TILE_BITS;

/// The arguments of [`transpose`]. Each array is of matrices, rows and columns, in that order.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The matrices, in C order.
    pub input: Global<()>,
    /// Room for as many items.
    pub output: Global<()>,
    /// The shape of the input.
    pub shape: [u64; 3],
    /// The bits that count a tile's extents. They add up to `TILE_BITS`.
    pub tile_bits: [u32; 3],
    /// The tiles along each.
    pub tiles: [u32; 3],
}

/// Where shared memory keeps a place of the tile, so that a column meets few bank conflicts.
#[inline(always)]
const fn padded(place: u32) -> u32 {
    place + place / WARP_SIZE
}

/// # Safety
/// The grid has a block of `THREADS` for each tile. The output is apart from the input, and nothing
/// else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn transpose<K: Key>(params: Params) {
    let block = Block::of::<THREADS, 4>();
    let staged = static_shared!(staged: [K; padded(TILE) as usize]);
    let ([_, row_bits, column_bits], [_, rows, columns]) = (params.tile_bits, params.shape);
    let [_, down, across] = params.tiles.map(|tiles| tiles.max(1));
    let tile =
        [block_idx_x() / across / down, block_idx_x() / across % down, block_idx_x() % across];
    let corner: [u64; 3] =
        core::array::from_fn(|axis| u64::from(tile[axis]) << params.tile_bits[axis]);
    let extent: [u32; 3] =
        core::array::from_fn(|axis| (params.shape[axis] - corner[axis]).min(TILE.into()) as u32);
    let is_inside =
        |cell: [u32; 3]| (cell[0] < extent[0]) & (cell[1] < extent[1]) & (cell[2] < extent[2]);
    let split = |place: u32, middle_bits: u32, last_bits: u32| {
        let low = |number: u32, bits: u32| number & !(!0 << bits);
        [
            place >> (middle_bits + last_bits),
            low(place >> last_bits, middle_bits),
            low(place, last_bits),
        ]
    };
    let offset = |[matrix, middle, last]: [u64; 3], width: u64| {
        matrix * (rows * columns) + middle * width + last
    };

    let input = params.input.cast::<K>().at(offset(corner, columns));
    let mut first = thread_idx_x();
    while first < TILE {
        no_unroll();
        let place = |step: usize| first + step as u32 * THREADS;
        let batch: [K; BATCH] =
            core::array::from_fn(|step| match split(place(step), row_bits, column_bits) {
                cell if is_inside(cell) => input.at(offset(cell.map(u64::from), columns)).read(),
                _ => K::FIRST,
            });
        for step in 0..BATCH {
            staged.item(padded(place(step))).write(batch[step]);
        }
        first += opaque(BATCH as u32 * THREADS);
    }
    block.sync();

    let output = params.output.cast::<K>().at(offset([corner[0], corner[2], corner[1]], rows));
    for step in 0..TILE / THREADS {
        let [matrix, column, row] = split(step * THREADS + thread_idx_x(), column_bits, row_bits);
        let item = staged.item(padded((matrix << row_bits | row) << column_bits | column)).read();
        if is_inside([matrix, row, column]) {
            output.at(offset([matrix, column, row].map(u64::from), rows)).write(item);
        }
    }
}
