//! Copies of ordinary host memory at the speed of the link.
//!
//! The GPU reaches only pinned memory, and pinning the caller's takes longer than copying it. So threads
//! copy it through pinned slots. Each has two, and works on one while the GPU works on the other.

use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};
use std::thread;

use cust::sys::{self, CUevent_flags};

use super::context::PrimaryContext;
use super::crew::Crew;
use super::driver::Doing;
use super::handles::{Event, Pinned, SideStream};
use super::stores::Stores;
use crate::backend::transfer::{Transfer, parcels};
use crate::error::Result;

pub const UPLOADING: &str = "copy to the GPU";
pub const DOWNLOADING: &str = "copy from the GPU";
const COPYING: &str = "copy between the host and the GPU";

/// Each copy costs the link about 8 µs, which is the time of 400 KB.
const SLOT_BYTES: usize = 2 << 20;
const MIN_PARCEL_BYTES: usize = 256 << 10;
/// A short transfer is cut into so many parcels, so that threads share it.
const FEW_PARCELS: usize = 8;
/// One thread copies about 7 GB/s, and the link takes 50 each way.
const MAX_THREADS: usize = 16;
/// Up to this, the slots are used once, and the caller's memory may fit the cache.
const MAX_SHORT_BYTES: usize = 2 * MAX_THREADS * SLOT_BYTES;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS));

/// A GPU's link. Transfers take turns on it.
pub struct Link {
    /// `None` before the first transfer, and after a release.
    staging: Mutex<Option<Staging>>,
    context: Arc<PrimaryContext>,
}

struct Staging {
    crew: Crew,
    /// One for each thread.
    lanes: Vec<[Slot; 2]>,
    streams: Streams,
}

struct Streams {
    up: SideStream,
    down: SideStream,
}

/// What the threads of one transfer share.
struct Passage<'a> {
    /// The driver's own lock would put threads to sleep for ten times as long as it is held.
    streams: Mutex<&'a Streams>,
    to_slots: Stores,
    from_slots: Stores,
}

struct Slot {
    memory: Pinned,
    /// It follows the slot's last copy.
    copied: Event,
}

impl Link {
    pub fn new(context: Arc<PrimaryContext>) -> Self {
        Self { staging: Mutex::default(), context }
    }

    /// Returns when the transfers, of so many `bytes`, have run. They are in no order with any stream.
    ///
    /// # Safety
    /// The context is current. The device's side of each transfer is allocated, and nothing else uses it.
    pub unsafe fn carry(&self, transfers: &mut [Transfer<'_>], bytes: usize) -> Result<()> {
        let size = (bytes / FEW_PARCELS).next_power_of_two().clamp(MIN_PARCEL_BYTES, SLOT_BYTES);
        let threads = bytes.div_ceil(size).min(*THREADS);
        let mut staging = lock(&self.staging);
        let Staging { crew, lanes, streams } = match &mut *staging {
            Some(staging) => staging,
            none => none.insert(Staging::new()?),
        };
        // All that can run short is taken before the caller's memory is written.
        while lanes.len() < threads {
            lanes.push([Slot::new()?, Slot::new()?]);
        }

        let passage = Passage::new(streams, bytes);
        let parcels = Mutex::new(parcels(transfers, size).into_iter());
        let (lanes, failure) = (Mutex::new(lanes.iter_mut()), OnceLock::new());
        crew.run(threads - 1, &|| {
            let lane = lock(&lanes).next().expect("each thread has a lane");
            let next = || lock(&parcels).next().filter(|_| failure.get().is_none());
            // SAFETY: the caller vouches for the parcels, and they fit a slot.
            let work = |_caller| unsafe { passage.carry(lane, std::iter::from_fn(next)) };
            if let Err(error) = self.context.enter().and_then(work) {
                _ = failure.set(error);
            }
        });
        failure.into_inner().map_or(Ok(()), |error| {
            // The caller may now free what copies are still queued for.
            // SAFETY: the streams are alive.
            _ = [&streams.up, &streams.down].map(|it| unsafe { sys::cuStreamSynchronize(it.0) });
            Err(error)
        })
    }

    /// Frees the pinned memory, and ends the threads.
    pub fn release(&self) {
        let staging = lock(&self.staging).take();
        if let Some(staging) = staging {
            let _caller = self.context.enter();
            drop(staging);
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.release();
    }
}

impl Staging {
    fn new() -> Result<Self> {
        let streams = Streams { up: SideStream::new()?, down: SideStream::new()? };
        Ok(Self { crew: Crew::default(), lanes: Vec::new(), streams })
    }
}

impl<'a> Passage<'a> {
    fn new(streams: &'a Streams, bytes: usize) -> Self {
        // The GPU is slow to read what a core has only just cached. In a long transfer that has moved on
        // by then, and it is the caller's memory that should not be read just to be overwritten.
        let (to_slots, from_slots) = match bytes <= MAX_SHORT_BYTES {
            true => (Stores::Streaming, Stores::Cached),
            false => (Stores::Cached, Stores::Streaming),
        };
        Self { streams: Mutex::new(streams), to_slots, from_slots }
    }

    fn streams(&self) -> MutexGuard<'_, &'a Streams> {
        loop {
            match self.streams.try_lock() {
                Ok(streams) => return streams,
                Err(TryLockError::Poisoned(streams)) => return streams.into_inner(),
                Err(TryLockError::WouldBlock) => thread::yield_now(),
            }
        }
    }

    /// # Safety
    /// As for [`Link::carry`], and each parcel fits a slot.
    unsafe fn carry<'p>(
        &self,
        lane: &mut [Slot; 2],
        mut parcels: impl Iterator<Item = Transfer<'p>>,
    ) -> Result<()> {
        let mut under_way = [None, None];
        for turn in (0..lane.len()).cycle() {
            let slot = &mut lane[turn];
            if let Some(parcel) = under_way[turn].take() {
                slot.finish(parcel, self.from_slots)?;
            }
            under_way[turn] = parcels.next();
            match &under_way[turn] {
                // SAFETY: the slot's last copy has finished, and the caller vouches for the parcel.
                Some(parcel) => unsafe { slot.start(parcel, self) }?,
                None if under_way.iter().all(Option::is_none) => break,
                None => {}
            }
        }
        Ok(())
    }
}

impl Slot {
    fn new() -> Result<Self> {
        let copied = Event::new(CUevent_flags::CU_EVENT_DISABLE_TIMING, COPYING)?;
        Ok(Self { memory: Pinned::new(SLOT_BYTES)?, copied })
    }

    /// # Safety
    /// No copy is using the slot, the parcel fits it, and its memory on the device may be used.
    unsafe fn start(&mut self, parcel: &Transfer<'_>, passage: &Passage<'_>) -> Result<()> {
        if let Transfer::Upload { sources, .. } = parcel {
            // SAFETY: the caller vouches for the slot.
            let mut rest = unsafe { self.memory.bytes() };
            for source in sources {
                passage
                    .to_slots
                    .copy(source, rest.split_off_mut(..source.len()).expect("the parcel fits"));
            }
        }
        let (start, bytes, streams) =
            (self.memory.start().cast(), parcel.bytes(), passage.streams());
        let Streams { up, down } = *streams;
        // SAFETY: the caller vouches for both sides, and the streams and the event are alive.
        unsafe {
            let stream = match *parcel {
                Transfer::Upload { target, .. } => {
                    sys::cuMemcpyHtoDAsync_v2(target, start, bytes, up.0).doing(UPLOADING)?;
                    up
                }
                Transfer::Download { source, .. } => {
                    sys::cuMemcpyDtoHAsync_v2(start, source, bytes, down.0).doing(DOWNLOADING)?;
                    down
                }
            };
            sys::cuEventRecord(self.copied.0, stream.0).doing(COPYING)
        }
    }

    /// Completes the parcel that was started last.
    fn finish(&mut self, parcel: Transfer<'_>, stores: Stores) -> Result<()> {
        // SAFETY: the event is alive.
        unsafe { sys::cuEventSynchronize(self.copied.0) }.doing(COPYING)?;
        if let Transfer::Download { target, .. } = parcel {
            // SAFETY: the copy has finished, and wrote these bytes.
            stores.copy(unsafe { self.memory.bytes()[..target.len()].assume_init_ref() }, target);
        }
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
