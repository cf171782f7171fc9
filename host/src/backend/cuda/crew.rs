//! Threads that help the caller through a job.
//!
//! A scope of `rayon` would wait for helpers that wake after the work is done, and while it waits it runs
//! the caller's other tasks, which may want the locks that the caller holds.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

type Job<'a> = &'a (dyn Fn() + Sync);

/// Its threads start when they are first needed, sleep between jobs, and end when it is dropped.
#[derive(Default)]
pub struct Crew {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    posted: Condvar,
    finished: Condvar,
}

#[derive(Default)]
struct State {
    /// The job, once for each helper that may still join it.
    vacancies: Vec<Job<'static>>,
    working: usize,
    has_panicked: bool,
    is_dismissed: bool,
}

impl Crew {
    /// Runs `job` here, and on as many of `helpers` threads as wake before that run ends.
    pub fn run(&mut self, helpers: usize, job: Job<'_>) {
        while self.threads.len() < helpers {
            let shared = Arc::clone(&self.shared);
            let builder = thread::Builder::new().name("warpwise-copy".to_owned());
            let Ok(thread) = builder.spawn(move || shared.serve()) else { break };
            self.threads.push(thread);
        }
        // SAFETY: no helper has the job when this function ends, even if the job panics.
        let lent = unsafe { mem::transmute::<Job<'_>, Job<'static>>(job) };
        self.shared.state().vacancies.resize(helpers, lent);
        if helpers > 0 {
            self.shared.posted.notify_all();
        }
        let has_panicked = catch_unwind(AssertUnwindSafe(job)).is_err();

        let mut state = self.shared.state();
        state.vacancies.clear();
        let state = self.shared.finished.wait_while(state, |state| state.working > 0);
        let helper_has = mem::take(&mut state.unwrap_or_else(PoisonError::into_inner).has_panicked);
        assert!(!has_panicked && !helper_has, "a copy panicked");
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self) {
        let is_idle = |state: &mut State| state.vacancies.is_empty() && !state.is_dismissed;
        loop {
            let woken = self.posted.wait_while(self.state(), is_idle);
            let mut state = woken.unwrap_or_else(PoisonError::into_inner);
            let Some(job) = state.vacancies.pop() else { return };
            state.working += 1;
            drop(state);
            let has_panicked = catch_unwind(AssertUnwindSafe(job)).is_err();

            let mut state = self.state();
            state.has_panicked |= has_panicked;
            state.working -= 1;
            if state.working == 0 {
                self.finished.notify_one();
            }
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.shared.state().is_dismissed = true;
        self.shared.posted.notify_all();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_run_outlasts_every_helper_that_joined_it() {
        let (mut crew, caller) = (Crew::default(), thread::current().id());
        for helpers in [3, 0, 1, 3] {
            let (all_in, done) = (Barrier::new(helpers + 1), AtomicUsize::new(0));
            crew.run(helpers, &|| {
                all_in.wait();
                if thread::current().id() != caller {
                    thread::sleep(Duration::from_millis(5));
                }
                done.fetch_add(1, Relaxed);
            });
            assert_eq!(done.into_inner(), helpers + 1);
        }
    }

    #[test]
    #[should_panic = "a copy panicked"]
    fn a_helpers_panic_reaches_the_caller() {
        let (all_in, caller) = (Barrier::new(2), thread::current().id());
        Crew::default().run(1, &|| {
            all_in.wait();
            assert_eq!(thread::current().id(), caller);
        });
    }
}
