//! Moving a block's tile between global memory, shared memory and each thread's run.
//!
//! A warp moves the stretch of the tile that its own threads' runs cover, a row of 32 at a time.

use bytemuck::Pod;

use crate::Block;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{block_dim_x, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::unrolled;

/// The block's tile, and one more item.
#[inline(always)]
pub fn staged<T>() -> Shared<T> {
    dynamic_shared_mem()
}

/// The place of this lane's item in a row of its warp's stretch.
#[inline(always)]
fn place<const RUN: usize>(row: u32) -> u32 {
    warp_id() * WARP_SIZE * RUN as u32 + lane_id() + row * WARP_SIZE
}

/// Whether items of `array` may be moved with the widest accesses. Only memory of another library
/// can have less alignment than that.
#[inline(always)]
fn has_vectors<T>(array: Global<T>) -> bool {
    Global::<T>::new(align_of::<T>() as u64).is_vector_aligned() || array.is_vector_aligned()
}

/// Stages the `len` items of `array` that `locate` finds. The last also fills all later places, so
/// that a comparison never meets anything but the input.
///
/// # Safety
/// The whole block calls this, and may write the tile and read the items. There is at least one.
#[inline(always)]
pub unsafe fn load<T: Pod, const RUN: usize>(
    array: Global<T>,
    len: u32,
    locate: impl Fn(u32) -> Global<T>,
) {
    let source = |row: u32| locate(place::<RUN>(row).min(len - 1));
    let stage = |row: u32, item: T| staged::<T>().at(place::<RUN>(row)).write_vector(item);
    if has_vectors(array) {
        let items: [T; RUN] = unrolled::array(|row| source(row as u32).read_vector());
        for row in 0..RUN {
            stage(row as u32, items[row]);
        }
    } else {
        // The bound is opaque so that the loop stays rolled.
        for row in 0..opaque(RUN as u32) {
            stage(row, source(row).read());
        }
    }
    if thread_idx_x() == block_dim_x() - 1 {
        let last = staged::<T>().at(place::<RUN>(RUN as u32 - 1));
        last.at(1).write_vector(last.read_vector());
    }
}

/// This thread's run of the tile.
///
/// # Safety
/// It is staged, and nothing writes it meanwhile.
#[inline(always)]
pub unsafe fn read_run<T: Pod, const RUN: usize>() -> [T; RUN] {
    unrolled::array(|item| {
        staged::<T>().at(thread_idx_x() * RUN as u32 + item as u32).read_vector()
    })
}

/// # Safety
/// Nothing else uses this thread's run of the tile meanwhile.
#[inline(always)]
pub unsafe fn write_run<T: Pod, const RUN: usize>(run: &[T; RUN]) {
    for item in 0..RUN {
        staged::<T>().at(thread_idx_x() * RUN as u32 + item as u32).write_vector(run[item]);
    }
}

/// Writes the first `len` items of the threads' runs to `target`.
///
/// # Safety
/// The whole block calls this, may write those items, and is done with what is staged.
#[inline(always)]
pub unsafe fn store<T: Pod, const RUN: usize>(
    block: Block,
    run: &[T; RUN],
    target: Global<T>,
    len: u32,
) {
    write_run(run);
    block.warp().sync();
    // Opaque, or LLVM would keep the places of the load in registers all this time.
    let first = opaque(place::<RUN>(0));
    let (source, target) = (staged::<T>().at(first), target.at(first.into()));
    let is_present = |row: u32| ((row * WARP_SIZE) as i32) < len as i32 - first as i32;
    let item = |row: u32| source.at(row * WARP_SIZE).read_vector();
    if has_vectors(target) {
        let items: [T; RUN] = unrolled::array(|row| item(row as u32));
        for row in 0..RUN as u32 {
            if is_present(row) {
                target.at((row * WARP_SIZE).into()).write_vector(items[row as usize]);
            }
        }
    } else {
        for row in 0..opaque(RUN as u32) {
            if is_present(row) {
                target.at((row * WARP_SIZE).into()).write(item(row));
            }
        }
    }
}
