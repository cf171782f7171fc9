//! What arithmetic instructions compute, as pure functions of bits.
//!
//! Layers, lowest first: `lanewise`, `integer`, `float`, `convert`, `atomic`.

pub mod atomic;
pub mod convert;
pub mod float;
pub mod integer;
pub mod lanewise;
