//! A thread's place in the launch, and the block barrier.

#[cfg(target_arch = "nvptx64")]
use core::arch::nvptx;

#[cfg(target_arch = "nvptx64")]
unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.barrier.cta.red.or.aligned.all"]
    fn barrier_or(barrier: u32, predicate: bool) -> bool;
}

macro_rules! registers {
    ($($doc:literal: $($name:ident = $intrinsic:ident),*;)*) => {$($(
        #[doc = $doc]
        #[inline(always)]
        pub fn $name() -> u32 {
            // SAFETY: reads a special register.
            gpu_only!(unsafe { nvptx::$intrinsic() })
        }
    )*)*};
}

registers! {
    "This thread's place in its block, along one axis.":
        thread_idx_x = _thread_idx_x, thread_idx_y = _thread_idx_y, thread_idx_z = _thread_idx_z;
    "This block's place in the grid, along one axis.":
        block_idx_x = _block_idx_x, block_idx_y = _block_idx_y, block_idx_z = _block_idx_z;
    "The threads of a block along one axis.":
        block_dim_x = _block_dim_x, block_dim_y = _block_dim_y, block_dim_z = _block_dim_z;
    "The blocks of the grid along one axis.":
        grid_dim_x = _grid_dim_x, grid_dim_y = _grid_dim_y, grid_dim_z = _grid_dim_z;
}

/// This thread's index in its block, with x counting fastest as it does in warps.
#[inline(always)]
pub fn thread_rank() -> u32 {
    thread_idx_x() + block_dim_x() * (thread_idx_y() + block_dim_y() * thread_idx_z())
}

/// The threads of a block.
#[inline(always)]
pub fn block_threads() -> u32 {
    block_dim_x() * block_dim_y() * block_dim_z()
}

/// Waits for the whole block, and orders its earlier memory accesses before its later ones.
///
/// # Safety
/// Every thread of the block makes this same call.
#[inline(always)]
pub unsafe fn sync_threads() {
    gpu_only!(nvptx::_syncthreads())
}

/// [`sync_threads`], which also tells whether `predicate` holds in any thread.
///
/// # Safety
/// Every thread of the block makes this same call.
#[inline(always)]
pub unsafe fn sync_threads_or(predicate: bool) -> bool {
    gpu_only!(barrier_or(0, predicate))
}

/// Suspends this thread for about this long.
#[inline(always)]
pub fn nanosleep(nanoseconds: u32) {
    // SAFETY: only waits.
    unsafe { ptx!("nanosleep.u32 {};", in(reg32) nanoseconds) }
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
