//! Which launches and copies come before which, whatever order they were run in.

pub mod clock;
pub mod history;
