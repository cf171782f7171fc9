//! The program's process, as this one can see it.

pub mod arena;
pub mod code;
pub mod link;
pub mod memory;
pub mod symbols;
