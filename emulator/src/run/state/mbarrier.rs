//! The state of a barrier in shared memory.

use std::collections::VecDeque;

use crate::asynchronous::Mbarrier;

/// The most that any of its counts can hold.
pub const MOST_COUNT: u32 = (1 << 20) - 1;

/// What an asynchronous operation tells a barrier when it ends.
#[derive(Clone, Copy)]
pub struct Signal {
    /// Counts the signals of the launch.
    pub serial: u32,
    /// The bytes that it completes. With none it is an arrival.
    pub bytes: Option<u32>,
}

/// Signals come as late as they can: only when a thread would otherwise wait. So a phase that can
/// end without a copy does.
pub struct MbarrierState {
    pub phase: u32,
    pub expected: u32,
    pub pending: u32,
    /// Expected, and not yet completed.
    pub bytes: i64,
    signals: [VecDeque<Signal>; 2],
}

impl MbarrierState {
    pub fn new(count: u32) -> Self {
        Self { phase: 0, expected: count, pending: count, bytes: 0, signals: Default::default() }
    }

    /// What an arrival returns.
    pub fn token(&self) -> u64 {
        u64::from(self.phase) << Mbarrier::PHASE_SHIFT | u64::from(self.pending)
    }

    /// Only the parity tells phases apart.
    pub fn is_over(&self, phase: u32) -> bool {
        (phase ^ self.phase) & 1 != 0
    }

    /// Starts the next phase, if this one is complete.
    pub fn advance(&mut self) -> bool {
        let is_complete = self.pending == 0 && self.bytes == 0;
        if is_complete {
            (self.phase, self.pending) = (self.phase.wrapping_add(1), self.expected);
        }
        is_complete
    }

    pub fn post(&mut self, signal: Signal) {
        self.signals[usize::from(signal.bytes.is_some())].push_back(signal);
    }

    /// Takes in the next signal that the phase may be waiting for.
    pub fn receive(&mut self) -> Option<Signal> {
        let signal = self.signals[usize::from(self.pending == 0)].pop_front()?;
        match signal.bytes {
            Some(bytes) => self.bytes -= i64::from(bytes),
            None => self.pending -= 1,
        }
        Some(signal)
    }
}
