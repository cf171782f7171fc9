//! A connection, over which one thread at a time calls.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use crate::fault::{Fault, Result};
use crate::wire::{Action, Instruction, Request};

pub struct Link(pub UnixStream);

impl Link {
    /// `None` when the process has ended.
    pub fn next_request(&mut self) -> Option<Request> {
        Request::read(&mut self.0).ok()
    }

    /// For an action that has no answer.
    pub fn tell(&mut self, action: Action, words: &[u64], bytes: &[u8]) -> Result {
        let instruction = Instruction::new(action, words, bytes);
        self.0.write_all(&instruction.to_bytes()).map_err(|_| Fault::Ended)
    }

    pub fn ask(&mut self, action: Action, words: &[u64], bytes: &[u8]) -> Result<u64> {
        self.tell(action, words, bytes)?;
        let mut answer = [0; 8];
        self.0.read_exact(&mut answer).map_err(|_| Fault::Ended)?;
        Ok(u64::from_le_bytes(answer))
    }
}
