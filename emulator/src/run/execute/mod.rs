//! What each instruction does.
//!
//! Layers, lowest first: `context`, `step`, `spin`, `fault`, `access`, `printf`, `call`,
//! `collective`, `barrier`, `dispatch`. Those above `step` are plain functions of it, so their
//! imports show all that they call.

mod access;
pub mod barrier;
mod call;
mod collective;
pub mod context;
pub mod dispatch;
mod fault;
mod printf;
mod spin;
pub mod step;
