//! Collectives of one full warp. None assumes that lanes run in lockstep.

mod rank;
mod reduce;
mod scan;
pub mod tile;

pub use rank::{Cursors, Ranking};
pub use reduce::reduce;
pub use scan::{Scanned, scan, scan_tile};
