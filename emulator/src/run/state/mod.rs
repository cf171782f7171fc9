//! The state of a launch.
//!
//! Layers, lowest first: `point`, `device`, `machine`, `thread`, `watch`, `warp`, `block`.

pub mod block;
pub mod device;
pub mod machine;
pub mod point;
pub mod thread;
pub mod warp;
pub mod watch;
