//! A thread's call stack.

use super::point::Point;
use crate::memory::address::UNINIT;
use crate::memory::init::InitMask;

pub struct Thread {
    /// Local memory: the frames of the kernel and of the calls in progress.
    pub stack: Vec<u8>,
    pub init: InitMask,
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
    pub fn new(frame_bytes: usize, is_checked: bool) -> Self {
        Self {
            stack: vec![UNINIT; frame_bytes],
            init: InitMask::new(frame_bytes, is_checked),
            calls: Vec::new(),
            context: 0,
            call_bytes: 0,
            grown_bytes: 0,
        }
    }

    pub fn resize_stack(&mut self, len: usize, is_checked: bool) {
        self.stack.resize(len, UNINIT);
        self.init.resize(len, is_checked);
    }
}
