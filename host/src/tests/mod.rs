//! Tests that reach inside a plan or a device. The others are in the workspace's `tests`.

mod epoch;
mod failures;
mod misleading;
mod mutation;
mod stress;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Some tests fill the card, or watch how full it is.
fn whole_card() -> MutexGuard<'static, ()> {
    static CARD: Mutex<()> = Mutex::new(());
    CARD.lock().unwrap_or_else(PoisonError::into_inner)
}
