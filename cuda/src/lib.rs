//! CUDA's runtime and driver calls, answered by the emulator. This is the inside of `warpwise run`,
//! and any release may change it.
//!
//! A program loads stand-ins for NVIDIA's libraries, which only forward each call over a socket. The
//! device and its findings live in the process that serves it, and so outlast a crash.

#![cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
#![doc(hidden)]

// Layers, lowest first: `wire`, `status`, `fault`, `cubin`, `fatbin`, `libraries`, `peer`, `report`,
// `order`, `device`, `api`, `server`.
mod api;
mod cubin;
mod device;
mod fatbin;
mod fault;
mod libraries;
mod order;
mod peer;
mod report;
mod server;
mod status;
#[expect(dead_code, reason = "half of it is for the stand-in")]
mod wire;

pub use device::modules::Selection;
pub use fault::Stop;
pub use libraries::refusal;
pub use report::finding::{Actor, Finding, Site};
pub use report::log::{Event, Report};
pub use server::Server;
