//! Naming a thread, and its place in the program.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::instruction::Pc;
use crate::limits;

/// A thread of the launch: its block's number in the grid, and its own in the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadId {
    pub block: u32,
    pub thread: u32,
}

/// A program point: an instruction, and the calls by which a thread came to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point(u32);

impl Point {
    const PC_BITS: u32 = limits::INSTRUCTIONS.ilog2();
    /// Chains of calls that can be told apart.
    const CONTEXTS: usize = 1 << (32 - Self::PC_BITS);

    pub fn new(pc: Pc, context: u32) -> Self {
        Self(pc | context << Self::PC_BITS)
    }

    pub fn pc(self) -> Pc {
        self.0 % (1 << Self::PC_BITS)
    }

    /// 0 in the kernel itself, and else given by [`Contexts::enter`].
    pub fn context(self) -> u32 {
        self.0 >> Self::PC_BITS
    }
}

/// The calling contexts of a launch: each call that has been made, with those that led to it.
#[derive(Default)]
pub struct Contexts(IndexSet<Point, FxBuildHasher>);

impl Contexts {
    /// The context inside `call`. `None` if there are too many to tell apart.
    pub fn enter(&mut self, call: Point) -> Option<u32> {
        if self.0.len() + 1 < Point::CONTEXTS {
            self.0.insert(call);
        }
        self.0.get_index_of(&call).map(|index| index as u32 + 1)
    }

    /// `point`, then each call that led to it.
    pub fn backtrace(&self, point: Point) -> impl Iterator<Item = Point> {
        let caller = |point: &Point| Some(self.0[point.context().checked_sub(1)? as usize]);
        std::iter::successors(Some(point), caller)
    }
}
