//! Streams and events.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::handle;
use crate::fault::Result;
use crate::order::clock::{Clock, End};
use crate::status::Status;

/// `cudaStreamLegacy` and `cudaStreamPerThread`
pub const LEGACY: u64 = 1;
pub const PER_THREAD: u64 = 2;
pub const NON_BLOCKING: u32 = 1;

/// A place in a graph that is being captured.
#[derive(Clone)]
pub struct Frontier {
    /// The capture's own number.
    pub capture: u64,
    /// The nodes that the next one depends on.
    pub nodes: Vec<u64>,
}

#[derive(Default)]
pub struct Stream {
    /// What findings call it.
    pub name: String,
    pub flags: u32,
    pub priority: i32,
    /// Of its last work.
    pub end: End,
    pub frontier: Option<Frontier>,
    /// The values of its attributes, which are only hints.
    pub attributes: FxHashMap<u32, Vec<u8>>,
}

#[derive(Default)]
pub struct Event {
    pub flags: u32,
    pub clock: Clock,
    pub recorded_at: Option<Instant>,
    /// If it was last recorded in a capture.
    pub frontier: Option<Frontier>,
}

pub struct Capture {
    pub graph: u64,
    /// The stream that began it.
    pub stream: u64,
    pub thread: u64,
    /// A `cudaStreamCaptureMode`.
    pub mode: u32,
    pub is_invalid: bool,
}

pub struct Streams {
    pub all: FxHashMap<u64, Stream>,
    pub events: FxHashMap<u64, Event>,
    pub captures: FxHashMap<u64, Capture>,
    /// All work in the streams that the legacy stream waits for.
    pub blocking: Clock,
    created: u64,
}

impl Default for Streams {
    fn default() -> Self {
        let legacy = Stream { name: "the default stream".to_owned(), ..Stream::default() };
        let (events, captures, blocking) = Default::default();
        Self {
            all: FxHashMap::from_iter([(LEGACY, legacy)]),
            events,
            captures,
            blocking,
            created: 0,
        }
    }
}

impl Streams {
    pub fn create(&mut self, flags: u32, priority: i32) -> u64 {
        self.created += 1;
        let (handle, name) = (handle::new(), format!("stream {}", self.created));
        self.all.insert(handle, Stream { name, flags, priority, ..Stream::default() });
        handle
    }

    /// A capture that holds one of the streams that the legacy stream waits for.
    pub fn blocking_capture(&self) -> Option<u64> {
        self.captures.keys().next()?;
        let mut blocking = self.all.values().filter(|stream| stream.flags & NON_BLOCKING == 0);
        blocking.find_map(|stream| Some(stream.frontier.as_ref()?.capture))
    }

    pub fn get(&mut self, handle: u64) -> Result<&mut Stream> {
        Ok(self.all.get_mut(&handle).ok_or(Status::INVALID_HANDLE)?)
    }

    pub fn event(&mut self, handle: u64) -> Result<&mut Event> {
        Ok(self.events.get_mut(&handle).ok_or(Status::INVALID_HANDLE)?)
    }
}
