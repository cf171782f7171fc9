//! Making findings.
//!
//! Layers, lowest first: `source`, `describe`, `draft`, `reports`.

pub mod describe;
pub mod draft;
pub mod reports;
mod source;
