//! Parsing a module. Every function's syntax is checked, but only its outline is kept: a body is
//! parsed again when a kernel needs it, so a large library costs little memory.
//!
//! Layers, lowest first: `tokens`, `constant`, `variable`, `body`, `outline`.

pub mod body;
pub mod constant;
pub mod outline;
mod tokens;
pub mod variable;
