//! Tests of `warpwise run`. Those that need `nvcc` are ignored without one.

#![cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]

#[path = "../suite/command.rs"]
#[expect(dead_code, reason = "the other suite uses the rest")]
mod command;
mod endings;
mod findings;
mod nvcc;
mod support;
