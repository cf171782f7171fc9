//! What a warp does while no memory changes.
//!
//! In such a period a thread's future depends on its own state alone, so one that comes back to a
//! state that it was in will do nothing new.

use super::point::Point;
use crate::lanes::{self, Mask, WARP};

/// How many of a lane's states are compared with its first.
const SAMPLES: u8 = 16;

/// What a warp has done in one period of watching.
#[derive(Default)]
pub struct Watch {
    pub period: u64,
    pub moved: Mask,
    /// The lanes that came back to their first state.
    pub repeated: Mask,
    /// The lanes that polled their first address again.
    pub polled_again: Mask,
    pub first_polls: [Option<(u64, Point)>; WARP],
    samples: [u8; WARP],
    first_states: [u64; WARP],
}

impl Watch {
    pub fn new(period: u64) -> Self {
        Self { period, ..Self::default() }
    }

    pub fn add_poll(&mut self, lane: usize, address: u64, point: Point) {
        match self.first_polls[lane] {
            Some((first, _)) => self.polled_again |= Mask::from(first == address) << lane,
            None => self.first_polls[lane] = Some((address, point)),
        }
    }

    /// The lanes whose state is still worth a sample.
    pub fn undecided(&self) -> Mask {
        !self.repeated & lanes::such_that(|lane| self.samples[lane] < SAMPLES)
    }

    /// `state` is a hash of all that the lane's future depends on.
    pub fn add_sample(&mut self, lane: usize, state: u64) {
        match self.samples[lane] {
            0 => self.first_states[lane] = state,
            _ => self.repeated |= Mask::from(self.first_states[lane] == state) << lane,
        }
        self.samples[lane] += 1;
    }
}
