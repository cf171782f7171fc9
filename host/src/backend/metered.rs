//! A queue whose memory has a cap, and is kept for its next allocations.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use warpwise_emulator::Launch;

use super::transfer::{Timing, Transfer};
use super::{Function, Queue};
use crate::error::{Error, Result};

/// Allocating more takes a tenth of the time of copying it there and back.
const MAX_KEPT_BYTES: usize = 64 << 20;
const MAX_KEPT_BLOCKS: usize = 16;
/// With no cap, a kept block serves a request of down to this part of its size.
const MAX_OVERSIZE: usize = 2;

/// What it keeps counts towards its cap. Reuse is safe, since all work is in the one queue.
pub struct Metered {
    queue: Box<dyn Queue>,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    cap: Option<usize>,
    /// The size at each address.
    used: BTreeMap<u64, usize>,
    /// The oldest first.
    kept: VecDeque<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    address: u64,
    bytes: usize,
}

impl Metered {
    pub fn new(queue: Box<dyn Queue>) -> Self {
        Self { queue, ledger: Mutex::default() }
    }

    pub fn is_capped(&self) -> bool {
        self.ledger().cap.is_some()
    }

    pub fn set_cap(&self, cap: Option<usize>) {
        let mut ledger = self.ledger();
        ledger.cap = cap;
        let room = ledger.room();
        self.keep_at_most(&mut ledger, room);
    }

    /// Frees what is kept.
    pub fn release(&self) {
        self.keep_at_most(&mut self.ledger(), 0);
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep_at_most(&self, ledger: &mut Ledger, bytes: usize) {
        let (kept, bytes) = (&mut ledger.kept, bytes.min(MAX_KEPT_BYTES));
        let before = kept.len();
        while kept.len() > MAX_KEPT_BLOCKS || kept.iter().map(|it| it.bytes).sum::<usize>() > bytes
        {
            let too_large = kept.iter().position(|block| block.bytes > bytes);
            let block = kept.remove(too_large.unwrap_or(0)).expect("something is kept");
            // SAFETY: the block came from this queue, and its user has freed it.
            unsafe { self.queue.free(block.address) };
        }
        if kept.len() < before {
            // Only a wait makes the driver's pool give memory up. The next wait reports any failure.
            _ = self.queue.synchronize();
        }
    }
}

impl Ledger {
    fn used_bytes(&self) -> usize {
        self.used.values().sum()
    }

    /// What the cap leaves.
    fn room(&self) -> usize {
        self.cap.map_or(usize::MAX, |cap| cap.saturating_sub(self.used_bytes()))
    }

    fn take_kept(&mut self, bytes: usize) -> Option<Block> {
        // Whether a call fits the cap does not depend on earlier calls.
        let most = if self.cap.is_some() { bytes } else { bytes.saturating_mul(MAX_OVERSIZE) };
        let fitting =
            self.kept.iter().enumerate().filter(|(_, it)| (bytes..=most).contains(&it.bytes));
        let (index, _) = fitting.min_by_key(|(_, block)| block.bytes)?;
        self.kept.remove(index)
    }
}

#[allow(clippy::missing_safety_doc, reason = "the trait states the contracts")]
impl Queue for Metered {
    fn allocate(&self, bytes: usize) -> Result<u64> {
        let ledger = &mut *self.ledger();
        if let Some(cap) = ledger.cap.filter(|_| bytes > ledger.room()) {
            let needed = ledger.used_bytes().saturating_add(bytes);
            return Err(Error::OverMemoryCap { needed, cap });
        }
        let block = match ledger.take_kept(bytes) {
            Some(block) => block,
            None => {
                self.keep_at_most(ledger, ledger.room() - bytes);
                let mut allocated = self.queue.allocate(bytes);
                if matches!(allocated, Err(Error::OutOfMemory { .. })) && !ledger.kept.is_empty() {
                    self.keep_at_most(ledger, 0);
                    allocated = self.queue.allocate(bytes);
                }
                Block { address: allocated?, bytes }
            }
        };
        ledger.used.insert(block.address, block.bytes);
        Ok(block.address)
    }

    unsafe fn free(&self, address: u64) {
        let ledger = &mut *self.ledger();
        let bytes = ledger.used.remove(&address).expect("its buffers never leave this queue");
        ledger.kept.push_back(Block { address, bytes });
        self.keep_at_most(ledger, ledger.room());
    }

    unsafe fn transfer(&self, transfers: &mut [Transfer<'_>], timing: Timing) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.queue.transfer(transfers, timing) }
    }

    unsafe fn copy(&self, source: u64, target: u64, bytes: usize) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.queue.copy(source, target, bytes) }
    }

    unsafe fn fill(&self, target: u64, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.queue.fill(target, byte, bytes) }
    }

    unsafe fn launch(&self, function: Function, shape: Launch, arguments: &[&[u8]]) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.queue.launch(function, shape, arguments) }
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()
    }

    fn wait_for(&self, other: &dyn Queue) -> Result<()> {
        self.queue.wait_for(other)
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.queue.time(work)
    }

    fn as_raw(&self) -> Option<*mut c_void> {
        self.queue.as_raw()
    }
}

impl Drop for Metered {
    fn drop(&mut self) {
        self.release();
    }
}
