//! The launches, for these plans and for others.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::permute::entry::{Gather, Transpose};
use warpwise_kernels::__private::permute::tuning::{ROWS, THREADS, TILE_BITS};
use warpwise_kernels::__private::permute::{Params, transpose};

use crate::device::{Device, Stream};
use crate::error::Result;
use crate::kernels::{Bound, shipped};

/// That of a gather or a scatter, unless it has nothing to move.
pub fn shape(params: &Params) -> Option<Launch> {
    // Items of no size have no pieces, and their indices are checked all the same.
    let blocks =
        (params.len * params.pieces.count.max(1)).div_ceil(u64::from(THREADS) * ROWS as u64);
    (blocks > 0).then(|| Launch::linear(blocks as u32, THREADS))
}

/// # Safety
/// The `params` keep the kernel's contract.
pub unsafe fn gather(stream: &Stream, params: Params) -> Result<()> {
    // SAFETY: the blocks cover the pieces, and the caller vouches for the rest.
    shape(&params)
        .map_or(Ok(()), |shape| unsafe { shipped::<Gather>().launch(stream, shape, (params, ())) })
}

fn transposer(item_bytes: usize) -> Bound<transpose::Params> {
    match item_bytes {
        1 => shipped::<Transpose<u8>>().bind(()),
        2 => shipped::<Transpose<u16>>().bind(()),
        4 => shipped::<Transpose<u32>>().bind(()),
        _ => shipped::<Transpose<u64>>().bind(()),
    }
}

pub fn load_transpose(device: &Device, item_bytes: usize) -> Result<()> {
    transposer(item_bytes).load(device)
}

/// Swaps the last two axes of an array of this `shape`, which is not empty.
///
/// # Safety
/// Both hold so many items of 1, 2, 4 or 8 bytes for the stream, and are apart.
pub unsafe fn transpose(
    stream: &Stream,
    item_bytes: usize,
    [input, output]: [Global<()>; 2],
    shape: [usize; 3],
) -> Result<()> {
    // A tile is square if the matrices allow it. Otherwise it has one whole axis, or whole matrices.
    let [_, row_bits, column_bits] = shape.map(|extent| extent.next_power_of_two().ilog2());
    let row_bits = row_bits.min(TILE_BITS - column_bits.min(TILE_BITS / 2));
    let column_bits = column_bits.min(TILE_BITS - row_bits);
    let tile_bits = [TILE_BITS - row_bits - column_bits, row_bits, column_bits];
    let tiles = std::array::from_fn(|axis| shape[axis].div_ceil(1 << tile_bits[axis]) as u32);
    let params = transpose::Params {
        input,
        output,
        shape: shape.map(|extent| extent as u64),
        tile_bits,
        tiles,
    };
    // SAFETY: the tiles cover the array, and the caller vouches for that.
    unsafe {
        transposer(item_bytes).launch(
            stream,
            Launch::linear(tiles.iter().product(), THREADS),
            params,
        )
    }
}
