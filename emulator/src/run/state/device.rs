//! What outlasts a launch.

use crate::config::{Config, Listener};
use crate::memory::global::GlobalMemory;

/// The source of every choice in a schedule.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// A launch may end at any instruction, so no instruction leaves this half updated. All else that
/// a launch keeps, the checker's shadow memory included, is dropped with it.
pub struct Device {
    pub config: Config,
    pub memory: GlobalMemory,
    pub random: Random,
    pub listener: Listener,
    /// Where cooperative launches keep their grid's barrier, once there has been one.
    pub grid_workspace: Option<u64>,
    /// Whether it serves a whole program, whose checked launches each leave a footprint.
    pub is_hosted: bool,
}
