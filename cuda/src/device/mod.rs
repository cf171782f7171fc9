//! The GPU that one process sees.
//!
//! Work runs as soon as all that it comes after has run, which is nearly always within the call that
//! issues it. Only clocks say what is ordered, so that choice hides no race.
//!
//! Layers, lowest first:
//!
//! - `properties`, `handle`, `allocations`, `transfer`, `modules`, `work`, `graph`, `streams`: its parts.
//! - `gpu`, which holds them all.
//! - `describe`, `guards`, `accesses`: what becomes of a task's accesses.
//! - `kernel`, `queue`, `capture`, `issue`: how work comes to run.

mod accesses;
pub mod allocations;
pub mod capture;
mod describe;
pub mod gpu;
pub mod graph;
mod guards;
pub mod handle;
pub mod issue;
mod kernel;
pub mod modules;
pub mod properties;
mod queue;
pub mod streams;
pub mod transfer;
pub mod work;
