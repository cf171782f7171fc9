//! The checks that [`Config::checks`](crate::Config::checks) turns on.
//!
//! They watch a launch and cannot steer it, so a seed gives one schedule with them or without. The
//! run hands each `event` to the `checker`, which borrows the run's state only to read it, and
//! keeps its own apart.
//!
//! Layers, lowest first:
//!
//! - `event`, and `control_flow`, which asks questions of the program's text.
//! - `order`: which accesses happen before which.
//! - `races`: what each word has seen, and the accesses that conflict with it.
//! - `values`: what becomes of undefined and racing values.
//! - `trace`, `divergence` and `lifetime`: threads and blocks that are not there.
//! - `gathered`: what the launch has done to global memory, for races with other launches.
//! - `state`, then those who hand events to the above: `memory`, `asynchronous`, `footprint`,
//!   `warp`, `checker`.

mod asynchronous;
mod borrows;
pub mod checker;
mod control_flow;
mod divergence;
pub mod event;
mod footprint;
mod gathered;
mod lifetime;
mod memory;
mod order;
mod races;
pub mod state;
mod trace;
mod values;
mod warp;
