//! A GPU, through `cust`. Each module uses only those before it.

mod driver;

mod context;
mod crew;
mod discover;
mod handles;
mod module;
mod stores;

mod link;

mod queue;

mod gpu;

pub use discover::{AFTER_FORK, list};
pub use gpu::Gpu;
