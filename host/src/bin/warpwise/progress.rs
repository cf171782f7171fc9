//! Progress bars, which show on a terminal only, and only for long work.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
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

/// How much of a file has been read or written, by any number of threads.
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
        if let Some(len) = self.len.filter(|_| self.start.elapsed() >= SHORT_WORK) {
            let new = || bar(self.title.to_owned(), "{percent}%", len).with_elapsed(SHORT_WORK);
            self.bar.get_or_init(new).set_position(done);
        }
    }
}
