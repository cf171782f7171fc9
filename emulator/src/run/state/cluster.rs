//! The state of a resident cluster. In a launch that has none, each block is its own.

use rustc_hash::FxHashMap;

use super::block::Block;
use super::machine::Machine;
use super::mbarrier::MbarrierState;
use super::warp::Warp;
use crate::error::Result;
use crate::memory::address::UNINIT;
use crate::memory::init::InitMask;

/// What all blocks of a cluster can reach of one.
pub struct SharedMemory {
    pub bytes: Vec<u8>,
    pub init: InitMask,
    /// By offset.
    pub mbarriers: FxHashMap<usize, MbarrierState>,
    /// Whether its block has ended.
    pub is_gone: bool,
}

impl SharedMemory {
    fn new(machine: &Machine<'_>) -> Self {
        let len = machine.shared.kept_bytes();
        let mut init = InitMask::new(len, machine.device.config.checks);
        // Cooperative groups work with whatever is there.
        init.set(machine.shared.reserved_range());
        Self { bytes: vec![UNINIT; len], init, mbarriers: FxHashMap::default(), is_gone: false }
    }
}

/// Both lists are by rank.
pub struct Cluster {
    pub index: u32,
    pub blocks: Vec<Block>,
    pub shared: Vec<SharedMemory>,
}

impl Cluster {
    pub fn start(machine: &mut Machine<'_>, index: u32) -> Result<Self> {
        let size = machine.launch.cluster_blocks() as u32;
        let blocks = (0..size).map(|rank| Block::start(machine, index * size + rank));
        let blocks = blocks.collect::<Result<_>>()?;
        Ok(Self { index, blocks, shared: (0..size).map(|_| SharedMemory::new(machine)).collect() })
    }

    pub fn is_done(&self) -> bool {
        self.shared.iter().all(|shared| shared.is_gone)
    }

    pub fn warps(&self) -> impl Iterator<Item = &Warp> + Clone {
        self.blocks.iter().flat_map(|block| &block.warps)
    }
}
