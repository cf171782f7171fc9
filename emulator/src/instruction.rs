//! Decoded instructions.
//!
//! Operations are nested by class, so that whoever treats a class as one need not list its members,
//! and no match needs a wildcard.

use smallvec::SmallVec;

use crate::alu::atomic::AtomicOp;
use crate::alu::collective::{Aggregate, Shuffle};
use crate::alu::lanewise::Compute;
use crate::alu::matrix::Product;
use crate::asynchronous::{Asynchronous, Mbarrier};
use crate::ordering::Semantics;
use crate::types::{Space, Type};

/// An index into the program's code.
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
    /// An index into the program's locations.
    pub location: Option<u32>,
    /// A PTX instruction may decode to several of these. This marks the one that counts.
    pub is_counted: bool,
    /// The value with which one input settles an `and` or an `or` of predicates.
    pub deciding_input: Option<bool>,
    /// Whether it is a `mov`, which the assembler does away with where it can.
    pub is_move: bool,
}

/// What an instruction does. Each says what its inputs are.
pub enum Operation {
    Value(Value),
    Access(Access),
    Fence(Semantics),
    /// The member mask, then the operands.
    Collective(Collective),
    /// The barrier's number, its thread count or 0 for all, and a reduction's predicate.
    Barrier(Barrier),
    Aligned(Aligned),
    Asynchronous(Asynchronous),
    Control(Control),
    Dependency(Dependency),
    Nop,
}

/// What orders a launch with those that may overlap it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependency {
    /// Lets the launches that depend on it start.
    Trigger,
    /// Waits for the end of those that it depends on.
    Wait,
}

/// An operation that writes one register, and does nothing else.
pub enum Value {
    /// A function of the inputs.
    Compute(Compute),
    /// The first input where the third is true, and else the second.
    Select,
    /// Reads a counter that rises with the work done.
    Clock,
    ActiveMask,
}

/// An operation that takes its lanes elsewhere than the next instruction.
pub enum Control {
    Branch(Pc),
    /// The input picks the target.
    IndexedBranch(Box<[Pc]>),
    /// The callee's address, the frame pointer, then the arguments that are not in the frame.
    Call(Box<Call>),
    /// The results that are in registers.
    Return,
    Exit,
    Trap,
}

impl Operation {
    pub fn as_access(&self) -> Option<&Access> {
        if let Self::Access(access) = self { Some(access) } else { None }
    }

    pub fn as_collective(&self) -> Option<Collective> {
        if let Self::Collective(collective) = self { Some(*collective) } else { None }
    }

    pub fn as_barrier(&self) -> Option<Barrier> {
        if let Self::Barrier(barrier) = self { Some(*barrier) } else { None }
    }

    pub fn as_aligned(&self) -> Option<&Aligned> {
        if let Self::Aligned(aligned) = self { Some(aligned) } else { None }
    }

    pub fn as_mbarrier(&self) -> Option<Mbarrier> {
        if let Self::Asynchronous(Asynchronous::Mbarrier(it)) = self { Some(*it) } else { None }
    }

    #[inline]
    pub fn as_control(&self) -> Option<&Control> {
        if let Self::Control(control) = self { Some(control) } else { None }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let Self::Control(Control::Call(call)) = self { Some(call) } else { None }
    }

    /// Where a branch may go.
    pub fn targets(&mut self) -> &mut [Pc] {
        let Self::Control(control) = self else { return &mut [] };
        match control {
            Control::Branch(target) => std::slice::from_mut(target),
            Control::IndexedBranch(targets) => targets,
            Control::Call(_) | Control::Return | Control::Exit | Control::Trap => &mut [],
        }
    }
}

/// The first input of each is the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    /// There is an output for each item.
    Load,
    /// There is an input for each item.
    Store,
    /// Two operands follow. The output, if any, is the old value.
    Atomic(AtomicOp),
}

impl AccessKind {
    pub fn reads(self) -> bool {
        match self {
            Self::Load | Self::Atomic(_) => true,
            Self::Store => false,
        }
    }

    pub fn may_write(self) -> bool {
        match self {
            Self::Store | Self::Atomic(_) => true,
            Self::Load => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub kind: AccessKind,
    pub space: Space,
    pub ty: Type,
    /// The size of all the items together.
    pub bytes: usize,
    pub offset: u64,
    /// `None` for a weak access.
    pub semantics: Option<Semantics>,
    pub is_volatile: bool,
    /// Through the cache that takes no notice of the launch's own writes.
    pub is_read_only: bool,
}

impl Access {
    /// Of the widest vector, `.v8`.
    pub const MOST_ITEMS: usize = 8;

    /// Of one item.
    pub fn weak(kind: AccessKind, space: Space, ty: Type, offset: u64) -> Self {
        let (bytes, semantics) = (ty.bytes(), None);
        Self { kind, space, ty, bytes, offset, semantics, is_volatile: false, is_read_only: false }
    }
}

/// An operation for which lanes of a warp wait for each other. Equal ones meet, wherever they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    /// `bar.warp.sync`
    Sync,
    Shuffle(Shuffle),
    Aggregate(Aggregate),
}

/// An operation that all lanes of a warp run together, at one instruction.
pub enum Aligned {
    /// Does no more than wait for the lanes that have not ended.
    Converge,
    /// The same, where none may have ended.
    Assemble,
    /// From the address of a row in each lane, where each lane's part of each tile lies.
    Rows,
    /// Of the tile in each input.
    Transpose,
    /// The registers of `a`, `b` and `c`.
    Multiply(Box<Product>),
    /// The descriptors of `a` and `b`, whether to add `c`, any registers of `a`, and those of `c`.
    MultiplyTiles(Box<TileProduct>),
    /// Closes a group of the warpgroup's products.
    Commit,
    /// Waits for all but this many of its latest groups.
    Await(u32),
}

/// One warp's share of a `wgmma`. The arrays are for `a` and `b`.
pub struct TileProduct {
    pub product: Product,
    pub is_a_in_registers: bool,
    pub is_negated: [bool; 2],
    /// Whether neighbours in memory differ in m or n, and not in k.
    pub is_transposed: [bool; 2],
}

impl TileProduct {
    pub const FIXED_INPUTS: usize = 3;
    /// The warps of a warpgroup.
    pub const WARPS: usize = 4;
}

#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    pub kind: BarrierKind,
    /// Whether all threads must come by this very instruction.
    pub is_aligned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierKind {
    Sync,
    Arrive,
    Count,
    All,
    Any,
}

/// How an argument or a result is passed.
#[derive(Clone, Copy, Debug)]
pub enum PassMode {
    /// The next of the instruction's or the routine's slots.
    Slot,
    Frame {
        offset: usize,
        bytes: usize,
    },
}

pub struct Call {
    pub arguments: Vec<PassMode>,
    pub results: Vec<PassMode>,
}
