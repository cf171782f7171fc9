//! What arithmetic instructions compute, as pure functions of bits.
//!
//! Layers, lowest first: `lanewise`, `integer`, `float`, `convert`, `atomic`, `collective`.

pub mod atomic;
pub mod collective;
pub mod convert;
pub mod float;
pub mod integer;
pub mod lanewise;
