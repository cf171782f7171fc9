//! The state of a warp: its registers, and where each lane stands.

use smallvec::{SmallVec, smallvec};

use super::machine::Machine;
use super::point::{Point, ThreadId};
use super::special::special_row;
use super::thread::Thread;
use super::watch::Watch;
use crate::instruction::{Collective, Pc, Slot};
use crate::lanes::{self, Mask, Row, WARP};
use crate::memory::address::UNINIT;
use crate::program::Program;

/// What a register holds before it is written, and what a shuffle gets from an absent lane.
pub const UNDEFINED: u64 = u64::from_le_bytes([UNINIT; 8]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    /// Waiting for the other lanes that a collective names.
    AtCollective,
    /// At the barrier with this number, waiting for the rest of the warp.
    AtBarrier(u8),
    /// At the barrier with this number, waiting for other warps.
    Arrived(u8),
    /// Waiting for the rest of the warp to come to the same instruction.
    AtAligned,
    /// Waiting for the other warps of its warpgroup to commit their products.
    AtWarpgroup,
    /// Waiting for the cluster's barrier.
    AtCluster,
}

/// Lanes that stand at one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub pc: Pc,
    pub lanes: Mask,
    pub state: State,
}

/// The lanes of all these paths.
#[inline]
pub fn lanes_of(paths: &[Path]) -> Mask {
    paths.iter().fold(0, |lanes, path| lanes | path.lanes)
}

/// A collective that lanes wait at.
pub struct Rendezvous {
    pub collective: Collective,
    pub mask: Mask,
    /// The lanes that wait at an equal collective, with the same mask.
    pub arrived: Mask,
}

pub struct Warp {
    pub block: u32,
    /// Of that block in its cluster.
    pub rank: u8,
    pub index: u32,
    pub registers: Vec<Row>,
    /// Every live lane is on one path, except while it runs.
    pub paths: SmallVec<[Path; 4]>,
    /// The last warp of a block may have fewer than 32.
    pub lanes: Mask,
    /// The lanes that have not ended.
    pub live: Mask,
    /// The lanes that, since they last looped back, read memory that others may change.
    pub polled: Mask,
    /// The lanes that have arrived at the cluster's barrier since it last completed, and those that
    /// have not waited for it since they arrived.
    pub arrived_at_cluster: Mask,
    pub owe_cluster_wait: Mask,
    /// The groups of products that it has committed.
    pub product_groups: u32,
    /// Empty if the kernel has neither local memory nor calls.
    pub threads: Vec<Thread>,
    pub watch: Option<Box<Watch>>,
}

impl Warp {
    pub fn new(machine: &Machine<'_>, block: u32, index: u32) -> Self {
        let (program, first_thread) = (machine.program, index as usize * WARP);
        let live = lanes::such_that(|lane| first_thread + lane < machine.launch.block_threads());
        let mut registers = vec![[UNDEFINED; WARP]; program.registers];
        for (row, &special) in registers.iter_mut().zip(&program.specials) {
            *row = special_row(machine, special, block, first_thread);
        }
        let kernel = &program.routines[0];
        let stacks = if kernel.frame_bytes > 0 || !program.callees.is_empty() { WARP } else { 0 };
        Self {
            block,
            rank: (block as usize % machine.launch.cluster_blocks()) as u8,
            index,
            registers,
            paths: smallvec![Path { pc: kernel.entry, lanes: live, state: State::Ready }],
            lanes: live,
            live,
            polled: 0,
            arrived_at_cluster: 0,
            owe_cluster_wait: 0,
            product_groups: 0,
            threads: (0..stacks)
                .map(|_| Thread::new(kernel.frame_bytes, machine.device.config.checks))
                .collect(),
            watch: None,
        }
    }

    #[inline]
    pub fn row<'a>(&'a self, program: &'a Program, slot: Slot) -> &'a Row {
        if slot.is_constant() {
            &program.constants[slot.index()]
        } else {
            &self.registers[slot.index()]
        }
    }

    pub fn thread_id(&self, lane: usize) -> ThreadId {
        ThreadId { block: self.block, thread: self.index * WARP as u32 + lane as u32 }
    }

    #[inline]
    pub fn point(&self, pc: Pc, lane: usize) -> Point {
        Point::new(pc, self.threads.get(lane).map_or(0, |thread| thread.context))
    }

    pub fn lanes_in(&self, state: State) -> Mask {
        self.paths
            .iter()
            .filter(|path| path.state == state)
            .fold(0, |lanes, path| lanes | path.lanes)
    }

    pub fn ready(&self) -> Mask {
        self.lanes_in(State::Ready)
    }

    /// Where a live lane stands.
    pub fn path_of(&self, lane: usize) -> Path {
        *self
            .paths
            .iter()
            .find(|path| path.lanes >> lane & 1 != 0)
            .expect("a live lane is on a path")
    }

    /// What a lane in [`State::AtCollective`] waits for.
    pub fn rendezvous(&self, program: &Program, lane: usize) -> Rendezvous {
        let at = |path: &Path| {
            let instruction = &program.code[path.pc as usize];
            let collective = instruction.operation.as_collective();
            (collective.expect("the path waits at one"), self.row(program, instruction.inputs[0]))
        };
        let (collective, masks) = at(&self.path_of(lane));
        let mask = masks[lane] as Mask;
        let waiting = self.paths.iter().filter(|path| path.state == State::AtCollective);
        let arrived = waiting.map(|path| match at(path) {
            (other, masks) if other == collective => {
                path.lanes & lanes::such_that(|lane| masks[lane] as Mask == mask)
            }
            _ => 0,
        });
        Rendezvous { collective, mask, arrived: arrived.sum() }
    }

    /// Puts lanes on a path, with any that are there already.
    pub fn park(&mut self, pc: Pc, lanes: Mask, state: State) {
        match self.paths.iter_mut().find(|path| path.pc == pc && path.state == state) {
            Some(path) => path.lanes |= lanes,
            None if lanes != 0 => self.paths.push(Path { pc, lanes, state }),
            None => {}
        }
    }

    /// Takes lanes off their paths.
    pub fn unpark(&mut self, lanes: Mask) {
        self.paths.retain(|path| {
            path.lanes &= !lanes;
            path.lanes != 0
        });
    }

    /// The paths of `lanes`, cut down to them.
    pub fn paths_of(&self, lanes: Mask) -> SmallVec<[Path; 4]> {
        let paths = self.paths.iter().map(|path| Path { lanes: path.lanes & lanes, ..*path });
        paths.filter(|path| path.lanes != 0).collect()
    }

    /// Lets the lanes that wait in `state` try their instruction again.
    pub fn retry(&mut self, state: State) {
        let paths = self.paths_of(self.lanes_in(state));
        self.unpark(lanes_of(&paths));
        paths.iter().for_each(|path| self.park(path.pc, path.lanes, State::Ready));
    }

    /// Lets waiting lanes go on to their next instruction.
    pub fn resume(&mut self, lanes: Mask) {
        let paths = self.paths_of(lanes);
        self.unpark(lanes);
        paths.iter().for_each(|path| self.park(path.pc + 1, path.lanes, State::Ready));
    }
}
