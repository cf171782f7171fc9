//! What arithmetic instructions compute, as pure functions of bits.
//!
//! Layers, lowest first: `lanewise`, `integer`, `float`, `convert`, `narrow`, `atomic`,
//! `collective`, `matrix`.

pub mod atomic;
pub mod collective;
pub mod convert;
pub mod float;
pub mod integer;
pub mod lanewise;
pub mod matrix;
pub mod narrow;
