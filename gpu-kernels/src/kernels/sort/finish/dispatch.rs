//! Turning a block's jobs into what it does next.
//!
//! Thread 0 does this, and keeps its state in shared memory. Registers are too scarce for it.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};

use super::Method;
use super::schedule::{Job, Progress, Schedule, Task};
use super::window::{Expectation, Hints, Window};
use crate::intrinsics::memory::{Shared, field};
use crate::kernels::sort::marks::Bucket;
use crate::kernels::sort::segments::Segment;
use crate::kernels::sort::tuning::RADIX;
use crate::kernels::sort::{Control, Finishing, Mark, Params, Plan};

/// What the whole block does next. Only a job that sorts a window has the other fields.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Assignment {
    pub job: Job,
    pub window: Window,
    pub hints: Hints,
    padding: [u32; 3],
}

impl Assignment {
    #[inline(always)]
    fn new(job: Job, window: Window, hints: Hints) -> Self {
        Self { job, window, hints, padding: [0; 3] }
    }
}

/// What one of the plan's jobs has yet to do with the bucket at its mark.
#[derive(Clone, Copy)]
enum Step {
    Nothing,
    Sort,
    /// Check the job's stretch of it.
    Check,
    /// Make a segment of it, unless another block has.
    Claim,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Dispatcher {
    bucket: Bucket,
    plan: Plan,
    progress: Progress,
    /// The bits of each [`Method`] that the block has used.
    methods: u32,
    /// The [`Step`] for the `bucket`.
    step: u32,
    padding: [u32; 2],
}

impl Dispatcher {
    /// # Safety
    /// The passes of the `plan` have run.
    #[inline(always)]
    pub unsafe fn new(params: &Params, plan: Plan) -> Self {
        let progress = match plan.finishing() {
            Finishing::Segments => Progress::seeded(plan.jobs),
            _ => Progress::new(field!(params.control, Control, schedule), plan.jobs),
        };
        Self { plan, progress, ..Self::zeroed() }
    }

    /// # Safety
    /// The ticket goes to [`Self::assign`].
    #[inline(always)]
    pub unsafe fn take_ticket(&self, params: &Params) -> u32 {
        match self.is_at(Step::Nothing) {
            true => self.progress.take_ticket(field!(params.control, Control, schedule)),
            false => 0,
        }
    }

    /// # Safety
    /// A barrier has followed the block's last assignment, which was part of `job`.
    #[inline(always)]
    pub unsafe fn assign(&mut self, params: &Params, ticket: u32, mut job: Job) -> Assignment {
        let mut window = Window::zeroed();
        if self.is_at(Step::Nothing) {
            job = self.progress.job_of(field!(params.control, Control, schedule), ticket);
            if !matches!(job.task(), Task::SortWindow) {
                return Assignment::new(job, window, Hints::NONE);
            } else if job.round > 0 {
                let window = params.lists.windows.at(job.index.into()).read();
                return Assignment::new(job, window, Hints::NONE);
            }
            window = self.begin(params, job.index);
        }

        let mut expectation = self.expectation();
        if window.len == 0 {
            let Bucket { start, end } = self.bucket;
            if self.is_at(Step::Sort) {
                window = self.window(start, end);
            } else if self.is_at(Step::Check) {
                window = self.stretch(params, job.index);
                let is_first = window.start == start;
                expectation =
                    if is_first { Expectation::FirstStretch } else { Expectation::LaterStretch };
            } else if self.is_at(Step::Claim) {
                job =
                    self.claim(params).map_or(job, |index| job.then(Task::ChooseSplitters, index));
            }
            self.step = Step::Nothing as u32;
        }
        Assignment::new(job, window, Hints::new(self.plan.unsorted_bits(), expectation))
    }

    /// # Safety
    /// This thread alone uses `dispatcher`.
    #[inline(always)]
    pub unsafe fn record(dispatcher: Shared<Self>, method: Method) {
        let methods = field!(dispatcher, Self, methods);
        methods.write(methods.read() | method as u32);
        if method == Method::DisorderedStretch {
            field!(dispatcher, Self, step).write(Step::Claim as u32);
        }
    }

    /// # Safety
    /// Nothing reads the methods in this launch.
    #[inline(always)]
    pub unsafe fn publish_methods(&self, params: &Params) {
        field!(params.control, Control, methods).atomic().fetch_or(self.methods, Relaxed);
    }

    /// Returns the first window of one of the plan's jobs, which may be empty, and notes the rest.
    ///
    /// # Safety
    /// The passes have run.
    #[inline(always)]
    unsafe fn begin(&mut self, params: &Params, job: u32) -> Window {
        let plan = self.plan;
        if plan.stride == 0 {
            let starts = field!(params.control, Control, starts).item(plan.level(0).into());
            let digits = RADIX as u32 >> plan.jobs.trailing_zeros();
            let digit = |job: u32| (plan.first_digit + job * digits) % RADIX as u32;
            let [start, end] = [job, job + 1].map(|job| starts.item(digit(job).into()).read());
            return self.window(start, if job + 1 == plan.jobs { params.len } else { end });
        } else if !plan.has_marks() {
            return self.window(self.position(job), self.position(job + 1).min(params.len));
        }

        let mark = params.marks.at(job.into());
        let before = field!(params.marks.at(job.saturating_sub(1).into()), Mark, bucket).read();
        let start = if job == 0 { 0 } else { before.end };
        self.bucket = field!(mark, Mark, bucket).read();
        let is_disordered = field!(mark, Mark, is_disordered).read() != 0;
        let is_first_mark = self.bucket.start >= start;
        let step = match self.bucket.is_long(params) {
            true if !is_disordered => Step::Check,
            true if is_first_mark => Step::Claim,
            false if self.bucket.end - start > params.window_capacity.into() => Step::Sort,
            _ => return self.window(start, self.bucket.end),
        };
        self.step = step as u32;
        self.window(start, self.bucket.start.max(start))
    }

    /// The job's part of the long bucket at its mark: up to the next stride, or to the bucket's end
    /// if no later mark is in it.
    #[inline(always)]
    fn stretch(&self, params: &Params, job: u32) -> Window {
        let [start, end, next_end] =
            [0, 1, 2].map(|step| self.position(job + step).min(params.len));
        let end = if self.bucket.end < next_end { self.bucket.end } else { end };
        self.window(start.max(self.bucket.start), end)
    }

    /// Lists the long bucket as a segment and returns its index, unless another block has.
    ///
    /// # Safety
    /// This is the first phase.
    #[inline(always)]
    unsafe fn claim(&self, params: &Params) -> Option<u32> {
        let Bucket { start, end } = self.bucket;
        let first_mark = params.marks.at(start / u64::from(self.plan.stride.max(1)));
        (field!(first_mark, Mark, is_claimed).atomic().swap(1, Relaxed) == 0).then(|| {
            let index = Schedule::add_segments(field!(params.control, Control, schedule), 1);
            let segment = Segment::new(start, end - start, self.plan.ends_in_output());
            params.lists.segment(0, index).write(segment);
            index
        })
    }

    #[inline(always)]
    fn expectation(&self) -> Expectation {
        match self.plan.finishing() {
            // A window that had to be merged shows that the plan was too hopeful.
            Finishing::EvenWindows if self.methods & Method::Merged as u32 == 0 => {
                Expectation::Even
            }
            Finishing::SortedWindows => Expectation::Sorted,
            _ => Expectation::Any,
        }
    }

    #[inline(always)]
    fn is_at(&self, step: Step) -> bool {
        self.step == step as u32
    }

    /// Where a stride starts.
    #[inline(always)]
    fn position(&self, job: u32) -> u64 {
        u64::from(job) * u64::from(self.plan.stride)
    }

    #[inline(always)]
    fn window(&self, start: u64, end: u64) -> Window {
        let plan = self.plan;
        Window::new(start, (end - start) as u32, plan.ends_in_output(), !plan.sorts_windows())
    }
}
