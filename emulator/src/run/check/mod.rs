//! The checks that [`Config::checks`](crate::Config::checks) turns on.
//!
//! They watch a launch and cannot steer it, so a seed gives one schedule with them or without. The
//! run hands each `event` to the `checker`, which borrows the run's state only to read it, and
//! keeps its own apart. The other modules are private.
//!
//! Layers, lowest first: `event`, `clock`, `numbering`, `happens_before`, `shadow`, the analyses
//! (`race`, `taint`, `divergence`), and `checker`.

pub mod checker;
mod clock;
mod divergence;
pub mod event;
mod happens_before;
mod numbering;
mod race;
mod shadow;
mod taint;
