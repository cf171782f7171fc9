//! A kernel and the functions that it calls, decoded for running a warp at a time.

use smallvec::SmallVec;

use crate::alu::atomic::Update;
use crate::alu::lanewise::Compute;
use crate::lanes::Row;
use crate::memory::shared::SharedLayout;
use crate::types::{Space, Type};

/// An index into [`Program::code`].
pub type Pc = u32;

/// A register of a warp, or a constant of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u32);

impl Slot {
    const CONSTANT: u32 = 1 << 31;

    pub const fn register(index: usize) -> Self {
        Self(index as u32)
    }

    pub const fn constant(index: usize) -> Self {
        Self(index as u32 | Self::CONSTANT)
    }

    pub fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }

    pub fn index(self) -> usize {
        (self.0 & !Self::CONSTANT) as usize
    }
}

pub type Slots = SmallVec<[Slot; 4]>;

pub struct Instruction {
    pub operation: Operation,
    /// The predicate, and whether it is negated.
    pub guard: Option<(Slot, bool)>,
    pub inputs: Slots,
    pub outputs: Slots,
    pub line: u32,
    /// An index into [`Program::locations`].
    pub location: Option<u32>,
    /// A PTX instruction may decode to several of these. This marks the one that counts.
    pub is_counted: bool,
    /// The value with which one input settles an `and` or an `or` of predicates.
    pub deciding_input: Option<bool>,
}

/// What an instruction does. Each says what its inputs are.
pub enum Operation {
    /// One output, from the inputs.
    Compute(Compute),
    /// The first input where the third is true, and else the second.
    Select,
    /// Reads a counter that rises with the work done.
    Clock,
    ActiveMask,
    /// The input is the address. There is an output for each item.
    Load(Access),
    /// The address, then each item.
    Store(Access),
    /// The address and the operands. The output, if any, is the old value.
    Atomic(Access, Update),
    Fence(Order),
    /// The member mask, then the operands.
    Collective(Collective),
    /// The barrier's number, its thread count or 0 for all, and a reduction's predicate.
    Barrier(Barrier),
    Branch(Pc),
    /// The input picks the target.
    IndexedBranch(Box<[Pc]>),
    /// The callee's address, the frame pointer, then the arguments that are not in the frame.
    Call(Box<Call>),
    /// The results that are in registers.
    Return,
    Exit,
    Trap,
    Nothing,
}

impl Operation {
    /// Where a branch may go.
    pub fn targets(&mut self) -> &mut [Pc] {
        match self {
            Self::Branch(target) => std::slice::from_mut(target),
            Self::IndexedBranch(targets) => targets,
            _ => &mut [],
        }
    }
}

/// The threads among which an operation is atomic, or orders memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Block,
    /// Also the system, since the host does nothing during a launch.
    Device,
}

/// The ordering of a strong access or a fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub scope: Scope,
    pub acquires: bool,
    pub releases: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub space: Space,
    pub ty: Type,
    /// The size of all the items together.
    pub bytes: usize,
    pub offset: u64,
    /// `None` for a plain access.
    pub order: Option<Order>,
    pub is_volatile: bool,
}

/// An operation for which lanes of a warp wait for each other. Equal ones meet, wherever they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Synchronize,
    Shuffle(Shuffle),
    Vote(Vote),
    MatchAny(Type),
    MatchAll(Type),
    Reduce(Update, Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}

#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    pub kind: BarrierKind,
    /// Whether all threads must come by this very instruction.
    pub is_aligned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierKind {
    Wait,
    Arrive,
    Count,
    All,
    Any,
}

/// Where an argument or a result lies.
#[derive(Clone, Copy, Debug)]
pub enum Carrier {
    /// The next of the instruction's or the routine's slots.
    Slot,
    Frame {
        offset: usize,
        bytes: usize,
    },
}

pub struct Call {
    pub arguments: Vec<Carrier>,
    pub results: Vec<Carrier>,
}

/// What a function's address leads to.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// An index into [`Program::routines`].
    Routine(usize),
    Printf,
    AssertFail,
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
    pub parameters: Vec<Carrier>,
    pub results: Vec<Carrier>,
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
}
