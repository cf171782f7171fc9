//! What a run has to say.

pub mod finding;
pub mod library;
pub mod log;
