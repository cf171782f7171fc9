//! What a run has to say.

pub mod finding;
pub mod log;
