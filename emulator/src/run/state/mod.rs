//! The state of a launch.
//!
//! Layers, lowest first: `point`, `device`, `machine`, `special`, `thread`, `watch`, `warp`, `block`,
//! `mbarrier`, `cluster`.

pub mod block;
pub mod cluster;
pub mod device;
pub mod machine;
pub mod mbarrier;
pub mod point;
mod special;
pub mod thread;
pub mod warp;
pub mod watch;
