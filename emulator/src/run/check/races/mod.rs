//! Finding data races.
//!
//! Layers, lowest first: `judge`, `earlier`, `shadow`, `race`, `probe`, `replay`.

mod earlier;
pub mod judge;
pub mod probe;
pub mod race;
pub mod replay;
pub mod shadow;
