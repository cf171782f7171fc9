//! The scratch and the grid of a kernel that has a block for each tile, and looks back.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::MAX_TILES;
use warpwise_kernels::__private::shape::Policy;

use super::workspace::Regions;
use crate::error::{Error, Result};

/// For up to `capacity` items, in tiles of at least `tile_len`. Errors call the plan `what`.
pub fn regions(what: &'static str, capacity: usize, tile_len: usize) -> Result<Regions> {
    Error::check_limit(what, capacity, MAX_TILES * tile_len as u64)?;
    Ok(Regions::chained(tiles(capacity, tile_len)))
}

pub fn launch(len: usize, policy: Policy) -> Launch {
    Launch::linear(tiles(len, policy.tile_len()) as u32, policy.threads)
}

/// With no items, one block still writes the result.
fn tiles(len: usize, tile_len: usize) -> usize {
    len.div_ceil(tile_len).max(1)
}
