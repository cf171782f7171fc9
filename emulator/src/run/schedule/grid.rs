//! Choosing which blocks run.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::stuck;
use super::turn;
use crate::config::Event;
use crate::error::Result;
use crate::lanes::WARP;
use crate::limits;
use crate::run::check::checker::Checker;
use crate::run::check::event::BlockEvent;
use crate::run::execute::context::Context;
use crate::run::state::block::Block;
use crate::run::state::cluster::Cluster;
use crate::run::state::machine::Machine;

/// Threads that run at once while none waits for a block that has not started.
const USUAL_THREADS: usize = limits::MULTIPROCESSORS * 2048;
const USUAL_BLOCKS: usize = limits::MULTIPROCESSORS * 16;
/// The next cluster to start is one of this many.
const START_WINDOW: usize = 64;
/// Threads are first watched when nothing has changed for this long.
const FIRST_WATCH: u64 = 1 << 14;
/// More blocks first start when no thread has ended for this long, even if none seems to wait.
const FIRST_STALL: u64 = 1 << 22;
const PROGRESS_INTERVAL: u64 = 1 << 18;

struct Grid<'c, 'a> {
    context: &'c mut Context<'a>,
    /// The kernel's, for events.
    name: String,
    resident: Vec<Cluster>,
    /// The lowest clusters that have not started, and then the others.
    window: Vec<u32>,
    later: std::ops::Range<u32>,
    cluster_blocks: usize,
    /// In blocks.
    done: usize,
    /// How long a time with no change, or with no thread ending, is next looked into.
    next_watch: u64,
    next_stall: u64,
    periods: u64,
    next_progress: u64,
}

/// Runs the blocks of a launch to their end.
pub fn run(context: &mut Context<'_>) -> Result<()> {
    let Machine { launch, kernel, .. } = context.machine;
    let mut grid = Grid {
        later: 0..(launch.blocks() / launch.cluster_blocks()) as u32,
        cluster_blocks: launch.cluster_blocks(),
        name: kernel.signature().name(),
        context,
        resident: Vec::new(),
        window: Vec::new(),
        done: 0,
        next_watch: FIRST_WATCH,
        next_stall: FIRST_STALL,
        periods: 0,
        next_progress: PROGRESS_INTERVAL,
    };
    grid.run()
}

impl Grid<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let threads = self.context.machine.launch.block_warps() * WARP;
        let usual = self
            .room((USUAL_THREADS / threads).min(USUAL_BLOCKS), limits::RESIDENT_BYTES / 4)
            .max(1);
        while self.done < self.context.machine.launch.blocks() {
            while self.resident.len() < usual && self.start(false)? {}
            self.resident.shuffle(&mut self.context.machine.device.random);
            for cluster in &mut self.resident {
                turn::run(self.context, cluster)?;
            }
            for cluster in self.resident.extract_if(.., |cluster| cluster.is_done()) {
                self.context.notify(&cluster.blocks[0], BlockEvent::ClusterEnded)?;
                cluster
                    .blocks
                    .into_iter()
                    .for_each(|block| block.finish(&mut self.context.machine));
                self.done += self.cluster_blocks;
            }
            if !self.resident.is_empty() {
                self.keep_moving()?;
            }
            if self.context.machine.clock >= self.next_progress {
                self.tell_progress();
            }
        }
        Ok(())
    }

    /// How many clusters fit in so many blocks and bytes.
    fn room(&self, blocks: usize, bytes: usize) -> usize {
        blocks.min(bytes / Block::bytes(&self.context.machine)) / self.cluster_blocks
    }

    /// Returns false if all clusters have started.
    fn start(&mut self, is_lowest: bool) -> Result<bool> {
        self.window.extend(self.later.by_ref().take(START_WINDOW - self.window.len()));
        if self.window.is_empty() {
            return Ok(false);
        }
        let choice = if is_lowest {
            0
        } else {
            self.context.machine.device.random.random_range(..self.window.len())
        };
        let cluster = Cluster::start(&mut self.context.machine, self.window.remove(choice))?;
        cluster
            .blocks
            .iter()
            .try_for_each(|block| self.context.notify(block, BlockEvent::Started))?;
        self.resident.push(cluster);
        Ok(true)
    }

    /// Starts blocks that the running ones may be waiting for. Returns false if none can start.
    fn start_more(&mut self) -> Result<bool> {
        let before = self.resident.len();
        let Machine { kernel, launch, .. } = self.context.machine;
        let wanted = self
            .room(kernel.resident_blocks(&launch), limits::RESIDENT_BYTES / 2)
            .min(before + before / 4 + 1);
        while self.resident.len() < wanted && self.start(true)? {}
        Ok(self.resident.len() > before)
    }

    /// Helps a kernel that is not getting on, or ends it.
    fn keep_moving(&mut self) -> Result<()> {
        let Machine { clock, changed_at, ended_at, .. } = self.context.machine;
        let (quiet, stalled) = (clock - changed_at, clock - ended_at);
        if quiet < self.next_watch / 2 {
            (self.context.machine.watch_period, self.next_watch) = (0, FIRST_WATCH);
        }
        if stalled < self.next_stall / 2 {
            self.next_stall = FIRST_STALL;
        }
        let device = &self.context.machine.device;
        let allowed = device.config.patience.saturating_add(device.memory.used() as u64);
        if stalled + self.context.checker.as_ref().map_or(0, Checker::effort) > allowed {
            return Err(stuck::runaway(self.context, &self.resident));
        }

        let spins =
            |cluster: &Cluster| cluster.blocks.iter().any(|block| block.spun_at > changed_at);
        if stalled >= self.next_stall || self.resident.iter().all(spins) {
            self.next_stall = self.next_stall.max(2 * stalled);
            if self.start_more()? {
                return Ok(());
            }
        }
        if quiet >= self.next_watch {
            if stuck::is_stuck(&self.context.machine, &self.resident) && !self.start_more()? {
                let unstarted = (self.window.len() + self.later.len()) * self.cluster_blocks;
                return Err(stuck::deadlock(self.context, &self.resident, unstarted));
            }
            self.periods += 1;
            (self.context.machine.watch_period, self.next_watch) = (self.periods, 2 * quiet);
        }
        Ok(())
    }

    fn tell_progress(&mut self) {
        let Machine { device, launch, clock, .. } = &mut self.context.machine;
        (device.listener)(Event::Progress {
            kernel: &self.name,
            done: self.done,
            blocks: launch.blocks(),
        });
        self.next_progress = *clock + PROGRESS_INTERVAL;
    }
}
