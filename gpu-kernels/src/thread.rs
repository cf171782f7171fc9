//! A thread's place along each axis of the launch, and fences. The names are those of `cuda_std`.
//!
//! [`Block`](crate::Block) numbers threads and blocks across all three axes.

pub use crate::intrinsics::atomic::{block_fence, device_fence};
pub use crate::intrinsics::thread::{
    block_dim_x, block_dim_y, block_dim_z, block_idx_x, block_idx_y, block_idx_z, grid_dim_x,
    grid_dim_y, grid_dim_z, nanosleep, thread_idx_x, thread_idx_y, thread_idx_z,
};
