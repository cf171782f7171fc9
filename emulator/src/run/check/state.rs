//! What the checker keeps of a launch, a cluster, a block and a warp.

use rustc_hash::{FxHashMap, FxHashSet};

use super::borrows::Borrows;
use super::control_flow::{ControlFlow, loads_open_at_arrival};
use super::gathered::Gathered;
use super::lifetime::Visitors;
use super::order::clock::Clock;
use super::order::happens_before::{BlockClocks, HappensBefore, LaunchClocks, WarpClocks};
use super::order::phases::Phases;
use super::order::record::Record;
use super::races::replay::LateWrites;
use super::races::shadow::Shadow;
use super::trace::Trace;
use super::values::accumulators::Accumulators;
use super::values::stains::Stains;
use super::values::taint::Taints;
use crate::instruction::{Pc, TileProduct};
use crate::lanes::{Mask, WARP};
use crate::limits;
use crate::run::report::harm::Causes;
use crate::run::state::block::BARRIERS;
use crate::run::state::machine::Machine;
use crate::run::state::warp::Warp;

const WARPGROUPS: usize = limits::BLOCK_THREADS as usize / WARP / TileProduct::WARPS;

pub(super) struct LaunchState {
    pub clocks: LaunchClocks,
    /// By allocation.
    pub shadows: FxHashMap<u32, Shadow>,
    /// What these shadows take, and those of the resident blocks.
    pub shadow_bytes: usize,
    /// The global memory that they stand for.
    pub touched_bytes: usize,
    /// The accesses of lanes since a thread last ended, other than those that may be waiting.
    pub accesses: u64,
    /// [`Clock::steps_made`] at that time.
    pub first_step: u64,
    pub open_loads: FxHashSet<Pc>,
    pub flow: ControlFlow,
    pub borrows: Borrows,
    /// Gathered in the first run, and read in a replay.
    pub late_writes: LateWrites,
    pub footprint: Option<Gathered>,
}

impl LaunchState {
    pub fn new(machine: &Machine<'_>, late_writes: LateWrites) -> Self {
        Self {
            clocks: LaunchClocks::new(&machine.launch, machine.program),
            shadows: FxHashMap::default(),
            shadow_bytes: 0,
            touched_bytes: 0,
            accesses: 0,
            first_step: Clock::steps_made(),
            open_loads: loads_open_at_arrival(machine.program),
            flow: ControlFlow::default(),
            borrows: Borrows::new(machine),
            late_writes,
            footprint: machine.device.is_hosted.then(Gathered::default),
        }
    }
}

/// The lists are by rank.
#[derive(Default)]
pub(super) struct ClusterState {
    pub shared: Vec<SharedState>,
    pub blocks: Vec<(BlockState, Vec<WarpState>)>,
    pub barrier: Phases,
}

#[derive(Default)]
pub(super) struct SharedState {
    pub shadow: Shadow,
    pub stains: Stains<Causes>,
    /// By offset.
    pub mbarriers: FxHashMap<usize, Phases>,
    pub visitors: Visitors,
    /// The block's waits for the launch's prerequisites.
    pub waits: Vec<Record>,
}

#[derive(Default)]
pub(super) struct BlockState {
    pub clocks: BlockClocks,
    /// What the warps that have arrived at each barrier come after.
    pub barriers: [Clock; BARRIERS],
    /// The same for the warps that have given their warpgroup registers to multiply.
    pub warpgroups: [Clock; WARPGROUPS],
    /// Whether a thread has let the launch's dependents start.
    pub has_triggered: bool,
}

#[derive(Default)]
pub(super) struct WarpState {
    pub clocks: WarpClocks,
    pub taints: Taints,
    pub accumulators: Accumulators,
    pub trace: Trace,
    /// The lanes that are known to come after a wait for the launch's prerequisites.
    pub have_waited: Mask,
}

/// The part of the checker that watches one running warp.
pub struct WarpChecker<'c> {
    pub(super) launch: &'c mut LaunchState,
    pub(super) shared: &'c mut [SharedState],
    pub(super) cluster_barrier: &'c mut Phases,
    pub(super) block: &'c mut BlockState,
    pub(super) warp: &'c mut WarpState,
}

impl WarpChecker<'_> {
    pub(super) fn order(&mut self, warp: &Warp) -> HappensBefore<'_> {
        HappensBefore::new(
            &mut self.launch.clocks,
            &mut self.block.clocks,
            &mut self.warp.clocks,
            warp,
        )
    }
}
