//! Running a launch.
//!
//! Layers, lowest first:
//!
//! - `state`: the machine, its blocks, warps and threads. It runs nothing.
//! - `report`: turns threads, addresses and instructions into findings.
//! - `check`: reads the state, is told of events, and reports what is wrong with them.
//! - `execute`: what each instruction does to the state. It tells the checker.
//! - `schedule`: chooses who executes next, and tells when nobody can.

mod check;
mod execute;
pub mod report;
pub mod schedule;
pub mod state;
