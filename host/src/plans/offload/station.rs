//! A device, as calls on host slices use it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::backend::QueueKind;
use crate::backend::metered::Metered;
use crate::device::{Device, Stream};
use crate::error::{Error, Result};

/// A stream whose memory is capped, and kept between calls. Threads may share it. Each primitive adds its
/// calls on host slices as methods.
pub struct Offload {
    stream: Stream,
    memory: Arc<Metered>,
    /// Under a cap, calls take turns, so that each has all of it.
    turn: Mutex<()>,
    pub(super) listener: Option<Box<dyn Fn(f64) + Send + Sync>>,
}

impl Offload {
    /// Its stream holds up no other work of the process.
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn new(device: &Device) -> Result<Self> {
        // SAFETY: nothing is borrowed.
        let queue = unsafe { Arc::clone(device.backend()).open_queue(QueueKind::NonBlocking) }?;
        let memory = Arc::new(Metered::new(queue));
        let stream = Stream::of(device, memory.clone());
        Ok(Self { stream, memory, turn: Mutex::default(), listener: None })
    }

    /// No buffer may be moved to it or from it.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// See [`set_memory_cap`](crate::set_memory_cap).
    pub fn set_memory_cap(&self, bytes: Option<usize>) {
        self.memory.set_cap(bytes);
    }

    /// See [`release_memory`](crate::release_memory).
    pub fn release_memory(&self) {
        self.memory.release();
        self.stream.device().backend().release();
    }

    /// Tells `listener` how far each job in pieces is, from 0 at its start to 1.
    pub fn listen(&mut self, listener: impl Fn(f64) + Send + Sync + 'static) {
        self.listener = Some(Box::new(listener));
    }

    /// Does `work`, which has all its data on the device at once.
    pub(crate) fn whole<R>(&self, work: impl FnOnce(&Stream) -> Result<R>) -> Result<R> {
        let _turn = self.take_turn();
        work(&self.stream)
    }

    /// The same, with `None` if the data is too much. So as to waste no copy, `work` allocates first.
    pub fn if_it_fits<R>(&self, work: impl FnOnce(&Stream) -> Result<R>) -> Result<Option<R>> {
        match self.whole(work) {
            Err(Error::TooLong { .. }) => Ok(None),
            Err(error) if error.is_lack_of_gpu_memory() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub(super) fn take_turn(&self) -> Option<MutexGuard<'_, ()>> {
        self.memory.is_capped().then(|| self.turn.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
