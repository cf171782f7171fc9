//! The kernels of the examples. Each keeps the contract of [`warpwise_kernels::Block`], except
//! those named `mistake`: they break it on purpose, and are only for the checker.

#![no_std]

pub mod bvh;
pub mod cell_list;
pub mod cells;
pub mod grid_scan;
pub mod n_body;
pub mod operators;
pub mod partial_reduce;
pub mod queues;
pub mod sort_by;

mod mistakes {
    mod barrier_across_blocks;
    mod lock;
    mod network;
    mod reduce;
    mod scan_in_uneven_loop;
}
