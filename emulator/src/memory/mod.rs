//! The address space, and the memory behind it.
//!
//! Layers, lowest first: `value`, `init`, `address`, `shared`, `storage`, `global`, `journal`.

pub mod address;
pub mod global;
pub mod init;
pub mod journal;
pub mod shared;
pub mod storage;
pub mod value;
