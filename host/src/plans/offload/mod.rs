//! Work on data in host memory: whole if it fits the device, and else in pieces. Each module uses only
//! those before it.

mod results;
mod station;

mod belt;
mod shared;

mod trays;

pub use belt::{Belt, Piece, PieceLens};
pub use results::Results;
pub use shared::{release_memory, set_memory_cap, shared};
pub use station::Offload;
pub use trays::Trays;
