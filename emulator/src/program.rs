//! A kernel and the functions that it calls, decoded for running a warp at a time.

use crate::instruction::{Instruction, PassMode, Pc, Slots};
use crate::lanes::Row;
use crate::memory::shared::SharedLayout;

/// What a function's address leads to.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// An index into [`Program::routines`].
    Routine(usize),
    Printf,
    AssertFail,
    Malloc,
    Free,
}

/// A decoded kernel or device function.
#[derive(Debug, Default)]
pub struct Routine {
    pub entry: Pc,
    /// Its registers, which no other routine uses.
    pub registers: std::ops::Range<usize>,
    /// Its local variables and parameters.
    pub frame_bytes: usize,
    pub frame_align: usize,
    /// The frame pointer, then the parameters that are registers. A kernel has none.
    pub received: Slots,
    pub parameters: Vec<PassMode>,
    pub results: Vec<PassMode>,
}

/// A special register that keeps its value while a thread lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    Thread(usize),
    BlockDim(usize),
    Block(usize),
    GridDim(usize),
    Lane,
    Warp,
    Multiprocessor,
    Multiprocessors,
    DynamicSharedBytes,
    TotalSharedBytes,
    Cluster(usize),
    Clusters(usize),
    BlockInCluster(usize),
    ClusterDim(usize),
    Rank,
    ClusterBlocks,
    IsExplicitCluster,
    /// The address of the grid's barrier, or 0, shifted down by this many bits.
    GridWorkspace(u32),
    /// The lanes whose number compares so with this lane's: below, equal, above.
    LaneMask([bool; 3]),
}

/// A place in the source.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Where the function that holds this place was inlined: an earlier location.
    pub caller: Option<u32>,
}

#[derive(Default)]
pub struct Program {
    pub code: Vec<Instruction>,
    pub constants: Vec<Row>,
    pub registers: usize,
    /// The first registers, in order.
    pub specials: Vec<Special>,
    /// The kernel comes first.
    pub routines: Vec<Routine>,
    /// By address.
    pub callees: rustc_hash::FxHashMap<u64, Callee>,
    pub shared: SharedLayout,
    pub locations: Vec<Location>,
    pub has_cluster_barrier: bool,
    pub has_warpgroups: bool,
    pub names_system_scope: bool,
}

impl Program {
    pub fn prints(&self) -> bool {
        self.callees.values().any(|callee| matches!(callee, Callee::Printf))
    }

    pub fn uses_heap(&self) -> bool {
        self.callees.values().any(|callee| matches!(callee, Callee::Malloc | Callee::Free))
    }
}
