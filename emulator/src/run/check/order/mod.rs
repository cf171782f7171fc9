//! Happens-before: which accesses of other threads a thread is sure to come after.
//!
//! Each block counts time, which ticks when one of its threads synchronises. An access is known by
//! its epoch: its thread and time. An asynchronous access has an agent of its own, of which a
//! thread learns only by waiting.
//!
//! Layers, lowest first: `tree`, `clock`, `record`, `numbering`, `groups`, `happens_before`, and then
//! the files that add ways to synchronise: `barriers`, `release`, `completion`, `phases`.

mod barriers;
pub mod clock;
mod completion;
mod groups;
pub mod happens_before;
pub mod numbering;
pub mod phases;
pub mod record;
pub mod release;
pub mod tree;
