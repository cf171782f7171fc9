//! Handing out the jobs of the finish.
//!
//! A *round* has three phases: choosing the splitters of its segments, beside sorting its windows;
//! counting; and scattering, which lists the next round's segments and windows. The first round has
//! no lists: its jobs are the plan's, and make a segment of each long bucket that is out of order.
//! A round with no segments is the last, and that is usually the first.
//!
//! Tickets number the jobs of all phases in order. The block that completes a phase announces the
//! next. Every job that is awaited belongs to a running block, so the launch ends however few of
//! them fit the card.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use bytemuck::{Pod, Zeroable};

use crate::intrinsics::memory::{Global, field};
use crate::intrinsics::thread::{block_idx_x, grid_dim_x};
use crate::kernels::sort::Line;

const PHASES: u32 = 3;
/// The end of the last phase, for which nothing waits.
const NEVER: u32 = u32::MAX;

/// What the blocks share.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Schedule {
    tickets: Line,
    /// The jobs that are done.
    done: Line,
    /// The end of `phase`, which is written after it.
    announced: Line,
    phase: Phase,
    /// The buckets that the passes left too long for a window.
    long_buckets: u32,
    /// The length of each list that the present phase adds to.
    segments: u32,
    spans: u32,
    windows: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Phase {
    number: u32,
    /// The ticket of its first job.
    first: u32,
    jobs: u32,
    /// The most segments in its round.
    segments: u32,
}

/// What thread 0 of a block remembers.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Progress {
    phase: Phase,
    /// The jobs that this block has taken of the phase.
    taken: u32,
}

#[derive(Clone, Copy)]
pub enum Task {
    ChooseSplitters,
    CountSpan,
    ScatterSpan,
    SortWindow,
    End,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Job {
    task: u32,
    /// Its entry in the task's list.
    pub index: u32,
    pub round: u32,
    /// The most segments in the round.
    pub segments: u32,
}

impl Job {
    /// A job of the same round.
    #[inline(always)]
    pub fn then(self, task: Task, index: u32) -> Self {
        Self { task: task as u32, index, ..self }
    }

    #[inline(always)]
    pub fn task(self) -> Task {
        match self.task {
            0 => Task::ChooseSplitters,
            1 => Task::CountSpan,
            2 => Task::ScatterSpan,
            3 => Task::SortWindow,
            _ => Task::End,
        }
    }
}

macro_rules! lists {
    ($($(#[$doc:meta])* $name:ident: $field:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        /// Nothing reads the list's length before this job or launch has ended.
        #[inline(always)]
        pub unsafe fn $name(schedule: Global<Self>, count: u32) -> u32 {
            field!(schedule, Self, $field).atomic().fetch_add(count, Relaxed)
        }
    )*};
}

impl Schedule {
    /// # Safety
    /// Nothing else uses the schedule in this launch.
    #[inline(always)]
    pub unsafe fn reset(schedule: Global<Self>) {
        field!(schedule, Self, tickets).item(0).write(0);
        field!(schedule, Self, done).item(0).write(0);
        field!(schedule, Self, announced).item(0).write(0);
        field!(schedule, Self, long_buckets).write(0);
        field!(schedule, Self, segments).write(0);
        field!(schedule, Self, spans).write(0);
        field!(schedule, Self, windows).write(0);
    }

    lists! {
        /// Counts long buckets.
        add_long_buckets: long_buckets;
        /// Makes room for segments, and returns the first index.
        add_segments: segments;
        /// Makes room for spans of this round, and returns the first index.
        add_spans: spans;
        /// Makes room for windows of the next round, and returns the first index.
        add_windows: windows;
    }

    /// Announces the phase after `last`.
    ///
    /// # Safety
    /// One thread calls this, and has acquired all jobs of `last`.
    #[inline(always)]
    unsafe fn advance(schedule: Global<Self>, last: Phase) {
        let take = |length: Global<u32>| {
            let taken = length.read();
            length.write(0);
            taken
        };
        let (mut jobs, mut segments) = (last.jobs, last.segments);
        if last.number % PHASES == Task::ChooseSplitters as u32 {
            jobs = take(field!(schedule, Self, spans));
            let claimed = take(field!(schedule, Self, segments));
            segments = if last.number == 0 { claimed } else { segments };
        } else if last.number % PHASES == Task::ScatterSpan as u32 {
            segments = take(field!(schedule, Self, segments));
            jobs = segments + take(field!(schedule, Self, windows));
        }
        let next = Phase { number: last.number + 1, first: last.end(), jobs, segments };
        field!(schedule, Self, phase).write(next);
        field!(schedule, Self, announced).item(0).atomic().store(next.end(), Release);
    }
}

impl Phase {
    #[inline(always)]
    fn end(self) -> u32 {
        if self.segments == 0 { NEVER } else { self.first + self.jobs }
    }
}

impl Progress {
    /// The start of the first phase, which has `jobs` for the windows of the plan.
    ///
    /// # Safety
    /// The passes have run.
    #[inline(always)]
    pub unsafe fn new(schedule: Global<Schedule>, jobs: u32) -> Self {
        let segments = field!(schedule, Schedule, long_buckets).read();
        Self { phase: Phase { number: 0, first: 0, jobs, segments }, taken: 0 }
    }

    /// The start of the second round, for which so many `segments` are listed.
    #[inline(always)]
    pub fn seeded(segments: u32) -> Self {
        Self { phase: Phase { number: PHASES, first: 0, jobs: segments, segments }, taken: 0 }
    }

    /// # Safety
    /// Thread 0 calls this, and passes the ticket to [`Self::job_of`].
    #[inline(always)]
    pub unsafe fn take_ticket(&self, schedule: Global<Schedule>) -> u32 {
        let next = || field!(schedule, Schedule, tickets).item(0).atomic().fetch_add(1, Relaxed);
        if self.phase.number > 0 || self.phase.segments > 0 {
            return next();
        }
        // No job will be awaited, so a block's first can be its own number.
        match self.taken {
            0 => block_idx_x(),
            _ if self.phase.jobs <= grid_dim_x() => self.phase.jobs,
            _ => grid_dim_x() + next(),
        }
    }

    /// Waits for the phase of `ticket`, having published this block's jobs of the one before.
    ///
    /// # Safety
    /// Thread 0 calls this, behind a barrier that follows those jobs.
    #[inline(always)]
    pub unsafe fn job_of(&mut self, schedule: Global<Schedule>, ticket: u32) -> Job {
        if ticket >= self.phase.end() {
            let done = field!(schedule, Schedule, done).item(0).atomic();
            if self.taken > 0 && done.fetch_add(self.taken, AcqRel) + self.taken == self.phase.end()
            {
                Schedule::advance(schedule, self.phase);
            }
            while field!(schedule, Schedule, announced).item(0).atomic().load(Acquire) <= ticket {}
            // It cannot change before this ticket's job is done.
            (self.phase, self.taken) = (field!(schedule, Schedule, phase).read(), 0);
        }
        self.taken += 1;
        let Phase { number, first, jobs, segments } = self.phase;
        let listed = if number == 0 { 0 } else { segments };
        let (task, index) = match (number % PHASES, ticket - first) {
            (_, index) if index >= jobs => (Task::End as u32, 0),
            (0, index) if index >= listed => (Task::SortWindow as u32, index - listed),
            other => other,
        };
        Job { task, index, round: number / PHASES, segments }
    }
}
