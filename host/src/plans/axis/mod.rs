//! Scans and reductions along an axis.

mod tiling;

mod pipeline;

mod arg;
mod plan;

mod one_call;

pub use arg::ArgReduce;
pub use one_call::{
    argmax, argmin, axis_argmax, axis_argmin, axis_exclusive_scan, axis_inclusive_scan, axis_reduce,
};
pub use plan::{AxisReduce, AxisScan};
