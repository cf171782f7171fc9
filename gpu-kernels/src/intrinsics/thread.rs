//! A thread's place in the launch, and the block barrier.

#[cfg(target_arch = "nvptx64")]
use core::arch::nvptx;

/// This thread's index in its block.
#[inline(always)]
pub fn thread_idx_x() -> u32 {
    // SAFETY: reads a special register.
    gpu_only!(unsafe { nvptx::_thread_idx_x() })
}

/// This block's index in the grid.
#[inline(always)]
pub fn block_idx_x() -> u32 {
    // SAFETY: reads a special register.
    gpu_only!(unsafe { nvptx::_block_idx_x() })
}

/// The number of threads in a block.
#[inline(always)]
pub fn block_dim_x() -> u32 {
    // SAFETY: reads a special register.
    gpu_only!(unsafe { nvptx::_block_dim_x() })
}

/// The number of blocks in the grid.
#[inline(always)]
pub fn grid_dim_x() -> u32 {
    // SAFETY: reads a special register.
    gpu_only!(unsafe { nvptx::_grid_dim_x() })
}

/// Waits for the whole block, and orders its earlier memory accesses before its later ones.
///
/// # Safety
/// Every thread of the block makes this same call.
#[inline(always)]
pub unsafe fn sync_threads() {
    gpu_only!(nvptx::_syncthreads())
}

/// Asks for few enough registers that `BLOCKS` blocks of `THREADS` fit a multiprocessor.
///
/// rustc has no attribute for this, so the PTX builder turns the comment into directives.
#[inline(always)]
pub fn launch_bounds<const THREADS: u32, const BLOCKS: u32>() {
    // SAFETY: emits a comment.
    unsafe { ptx!("// launch_bounds {} {}", const THREADS, const BLOCKS) }
}

/// Keeps the loop whose body starts with this call from being unrolled by ptxas.
#[inline(always)]
pub fn no_unroll() {
    // SAFETY: emits a hint.
    unsafe { ptx!(".pragma \"nounroll\";") }
}
