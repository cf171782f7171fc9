//! The address space, and the memory behind it.
//!
//! Layers, lowest first: `value`, `address`, `shared`, `global`.

pub mod address;
pub mod global;
pub mod shared;
pub mod value;
