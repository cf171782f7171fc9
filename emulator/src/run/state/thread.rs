//! A thread's call stack.

use super::point::Point;
use crate::memory::address::UNINIT;

pub struct Thread {
    /// Local memory: the frames of the kernel and of the calls in progress.
    pub stack: Vec<u8>,
    pub calls: Vec<Activation>,
    /// As in [`Point::context`].
    pub context: u32,
    /// The bytes of the calls in progress, and the most that they have been.
    pub call_bytes: usize,
    pub grown_bytes: usize,
}

/// A call in progress, with what its return restores.
pub struct Activation {
    pub routine: usize,
    pub call: Point,
    pub frame: usize,
    pub caller_frame: usize,
    pub stack_len: usize,
    pub call_bytes: usize,
    /// The routine's registers, if an outer call of it is in progress.
    pub saved: Vec<u64>,
}

impl Thread {
    pub fn new(frame_bytes: usize) -> Self {
        Self {
            stack: vec![UNINIT; frame_bytes],
            calls: Vec::new(),
            context: 0,
            call_bytes: 0,
            grown_bytes: 0,
        }
    }
}
