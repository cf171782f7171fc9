//! Copying a strided view into C order.

use bytemuck::{Pod, Zeroable};

use super::tuning::{DIMENSIONS, ROWS, THREADS};
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, launch_bounds, thread_idx_x};
use crate::kernels::key::Key;
use crate::unrolled::array;

/// One dimension of a view.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Dimension {
    /// Its length.
    pub extent: u64,
    /// The items from one index to the next.
    pub stride: i64,
}

/// The arguments of [`strided`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The view's first item.
    pub input: Global<()>,
    /// Room for its items.
    pub output: Global<()>,
    /// The number of those, and at least 1.
    pub len: u64,
    /// From the last to the first, and then zeros.
    pub dimensions: [Dimension; DIMENSIONS],
    /// Unless this is 0, each output is a byte that says whether the item has any of these bits.
    pub tested_bits: u64,
    /// Unless this is null, only the outputs whose byte here is not 0 are written.
    pub mask: Global<u8>,
}

/// # Safety
/// Blocks of `THREADS` cover the items. The output is apart from all else.
#[inline(always)]
pub unsafe fn strided<K: Key>(params: Params) {
    launch_bounds::<THREADS, 1>();
    let first =
        u64::from(block_idx_x()) * u64::from(THREADS) * ROWS as u64 + u64::from(thread_idx_x());
    let at = |row: usize| first + row as u64 * u64::from(THREADS);
    let items: [K; ROWS] = array(|row| {
        let (mut rest, mut offset) = (at(row).min(params.len - 1), 0_u64);
        for dimension in 0..DIMENSIONS {
            let Dimension { extent, stride } = params.dimensions[dimension];
            let outer = if rest < extent || extent == 0 { 0 } else { rest / extent };
            offset = offset.wrapping_add((rest - outer * extent).wrapping_mul(stride as u64));
            rest = outer;
        }
        let bytes = offset.wrapping_mul(size_of::<K>() as u64);
        Global::<K>::new(params.input.address().wrapping_add(bytes)).read()
    });
    for row in 0..ROWS {
        if at(row) < params.len && (params.mask.is_null() || params.mask.at(at(row)).read() != 0) {
            match params.tested_bits {
                0 => params.output.cast().at(at(row)).write(items[row]),
                bits => {
                    params.output.cast().at(at(row)).write(u8::from(items[row].widen() & bits != 0))
                }
            }
        }
    }
}
