//! Making findings.
//!
//! Layers, lowest first: `source`, `describe`, `draft`, `harm`, `reports`.

pub mod describe;
pub mod draft;
pub mod harm;
pub mod reports;
pub mod source;
