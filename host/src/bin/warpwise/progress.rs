//! Progress bars, which show on a terminal only, and only for long work.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Work that is shorter than this shows no progress.
pub const SHORT_WORK: Duration = Duration::from_secs(1);

/// A bar on standard error that ends in `counts`, and is cleared when it is dropped.
pub fn bar(title: String, counts: &str, len: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {counts} {{elapsed}}"));
    ProgressBar::new(len)
        .with_style(style.expect("the template is valid"))
        .with_message(title)
        .with_finish(ProgressFinish::AndClear)
}

/// How much of some work has been done, by any number of threads.
pub struct Progress {
    title: &'static str,
    /// `None` if nothing is shown.
    len: Option<u64>,
    done: AtomicU64,
    start: Instant,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn new(title: &'static str, len: Option<u64>) -> Self {
        Self { title, len, done: AtomicU64::new(0), start: Instant::now(), bar: OnceLock::new() }
    }

    pub fn advance(&self, amount: usize) {
        let done = self.done.fetch_add(amount as u64, Relaxed) + amount as u64;
        self.show(done);
    }

    fn show(&self, done: u64) {
        if let Some(len) = self.len.filter(|_| self.start.elapsed() >= SHORT_WORK) {
            let new = || bar(self.title.to_owned(), "{percent}%", len).with_elapsed(SHORT_WORK);
            self.bar.get_or_init(new).set_position(done);
        }
    }
}

/// While a job goes in pieces, its bar stands for those of its launches.
static IS_IN_PIECES: AtomicBool = AtomicBool::new(false);

pub fn is_in_pieces() -> bool {
    IS_IN_PIECES.load(Relaxed)
}

/// Shows each job that goes in pieces, when told how far it is from 0 to 1.
pub fn of_pieces() -> impl Fn(f64) + Send + Sync {
    const STEPS: u64 = 1000;
    let job = Mutex::new(None);
    move |part| {
        let mut job = job.lock().unwrap_or_else(PoisonError::into_inner);
        let progress = job.get_or_insert_with(|| Progress::new("working in pieces", Some(STEPS)));
        progress.show((part * STEPS as f64) as u64);
        job.take_if(|_| part >= 1.0);
        IS_IN_PIECES.store(job.is_some(), Relaxed);
    }
}
