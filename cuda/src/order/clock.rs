//! Vector clocks over chains of work.
//!
//! A task joins the first chain whose last task it comes after. So clocks are about as long as the
//! most tasks that could ever run at once, however many streams and graphs come and go.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

/// A task: its chain, and its place there from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    chain: usize,
    time: u64,
}

impl Stamp {
    /// Whether it is `later`, or before it in its chain.
    pub fn leads_to(self, later: Self) -> bool {
        self.chain == later.chain && self.time <= later.time
    }
}

/// A set of tasks, which has all that they come after.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clock(SmallVec<[u64; 4]>);

impl Clock {
    fn time(&self, chain: usize) -> u64 {
        self.0.get(chain).copied().unwrap_or(0)
    }

    pub fn has(&self, stamp: Stamp) -> bool {
        self.time(stamp.chain) >= stamp.time
    }

    /// The last task that it has of the chain of `stamp`.
    pub fn last_with(&self, stamp: Stamp) -> Stamp {
        Stamp { time: self.time(stamp.chain), ..stamp }
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.stamps().all(|stamp| self.has(stamp))
    }

    pub fn add(&mut self, Stamp { chain, time }: Stamp) {
        if self.0.len() <= chain {
            self.0.resize(chain + 1, 0);
        }
        self.0[chain] = self.0[chain].max(time);
    }

    pub fn join(&mut self, other: &Self) {
        other.stamps().for_each(|stamp| self.add(stamp));
    }

    fn stamps(&self) -> impl Iterator<Item = Stamp> {
        self.0.iter().enumerate().map(|(chain, &time)| Stamp { chain, time })
    }

    /// Adds a task to the clock of all tasks.
    pub fn issue(&mut self, after: &Self) -> Stamp {
        let chain = self.stamps().position(|last| after.has(last)).unwrap_or(self.0.len());
        let stamp = Stamp { chain, time: self.time(chain) + 1 };
        self.add(stamp);
        stamp
    }
}

/// What has ended when a kernel lets its programmatic dependents start. Known once it has run.
pub type Trigger = Arc<OnceLock<Clock>>;

/// The end of a task.
#[derive(Clone, Debug, Default)]
pub struct End {
    /// The task, and all that it comes after.
    pub clock: Clock,
    /// If it is a kernel.
    pub trigger: Option<Trigger>,
}

/// What a task waits for.
#[derive(Clone, Debug, Default)]
pub struct Prerequisites {
    pub all: Clock,
    /// Those that end before it starts, beside what the triggers tell.
    strict: Clock,
    triggers: Vec<Trigger>,
}

impl Prerequisites {
    pub fn add(&mut self, clock: &Clock) {
        self.all.join(clock);
        self.strict.join(clock);
    }

    /// With a programmatic dependency, a kernel may start before another has ended.
    pub fn follow(&mut self, end: &End, is_programmatic: bool) {
        match end.trigger.as_ref().filter(|_| is_programmatic) {
            Some(trigger) => {
                self.all.join(&end.clock);
                self.triggers.push(trigger.clone());
            }
            None => self.add(&end.clock),
        }
    }

    /// What has ended when the task starts. Its prerequisites must have run.
    pub fn at_start(&self) -> Clock {
        let mut clock = self.strict.clone();
        self.triggers.iter().filter_map(|it| it.get()).for_each(|ended| clock.join(ended));
        clock
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn clocks_agree_with_the_paths_of_a_random_graph() {
        let (mut random, mut all) = (SmallRng::seed_from_u64(1), Clock::default());
        let mut tasks: Vec<(Stamp, Clock, u128)> = Vec::new();
        for index in 0..128 {
            let (mut clock, mut ancestors) = (Clock::default(), 1 << index);
            for (_, other, others) in tasks.iter().filter(|_| random.random_ratio(1, 20)) {
                clock.join(other);
                ancestors |= others;
            }
            let stamp = all.issue(&clock);
            clock.add(stamp);
            for (earlier, (stamp, ..)) in tasks.iter().enumerate() {
                assert_eq!(clock.has(*stamp), ancestors >> earlier & 1 != 0);
            }
            tasks.push((stamp, clock, ancestors));
        }
    }

    #[test]
    fn rounds_of_three_tasks_need_three_chains() {
        let mut all = Clock::default();
        for _ in 0..100 {
            let before = all.clone();
            (0..3).for_each(|_| _ = all.issue(&before));
        }
        assert_eq!(all.0[..], [100; 3]);
    }
}
