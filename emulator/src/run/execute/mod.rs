//! What each instruction does.
//!
//! Layers, lowest first: `context`, `step`, `spin`, `fault`, `access`, `printf`, `heap`,
//! `call`, `collective`, `barrier`, `cluster`, `mbarrier`, `tensor`, `copy`, `warpgroup`,
//! `aligned`, `dispatch`. Those above `step` are plain functions of it, so their imports show all that
//! they call.

mod access;
mod aligned;
pub mod barrier;
mod call;
pub mod cluster;
mod collective;
pub mod context;
mod copy;
pub mod dispatch;
mod fault;
mod heap;
mod mbarrier;
mod printf;
mod spin;
pub mod step;
mod tensor;
pub mod warpgroup;
