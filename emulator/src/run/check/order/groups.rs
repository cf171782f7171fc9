//! The groups of one thread's asynchronous copies.

use std::collections::VecDeque;

use super::numbering::QUEUES;
use super::record::Agent;
use super::tree::Time;
use crate::asynchronous::Queue;

/// More than any wait leaves pending.
const MOST_GROUPS: usize = 1 << 8;

/// The arrays of two are for `cp.async` and for bulk copies.
#[derive(Clone, Default)]
pub struct Groups {
    ticks: [Time; 2],
    /// The time at which each of the latest groups was closed.
    committed: [VecDeque<Time>; 2],
    /// Up to when the thread knows each of its agents to have ended, beyond what its warp knows.
    pub completed: [Time; QUEUES],
}

impl Groups {
    /// Which of [`completed`](Self::completed) is for an agent.
    pub fn index(agent: Agent) -> Option<usize> {
        [Agent::Copy, Agent::BulkRead, Agent::BulkWrite].iter().position(|&it| it == agent)
    }

    /// Of a copy that starts now.
    pub fn now(&self, queue: Queue) -> Time {
        self.ticks[kind(queue)].saturating_add(1)
    }

    /// Returns the time that ends.
    pub fn tick(&mut self, queue: Queue) -> Time {
        self.ticks[kind(queue)] = self.now(queue);
        self.ticks[kind(queue)]
    }

    pub fn commit(&mut self, queue: Queue) {
        let time = self.tick(queue);
        let committed = &mut self.committed[kind(queue)];
        committed.truncate(MOST_GROUPS);
        committed.push_front(time);
    }

    pub fn wait(&mut self, queue: Queue, pending: u32) {
        let Some(&time) = self.committed[kind(queue)].get(pending as usize) else { return };
        let agents = match queue {
            Queue::Copies => 0..1,
            Queue::BulkReads => 1..2,
            Queue::Bulk => 1..3,
        };
        self.completed[agents].iter_mut().for_each(|completed| *completed = time.max(*completed));
    }
}

fn kind(queue: Queue) -> usize {
    usize::from(queue != Queue::Copies)
}
