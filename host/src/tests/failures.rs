//! A sort in pieces whose device fails, at each step in turn.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use crate::__private::Offload;
use crate::backend::emulated::Emulated;
use crate::backend::{Backend, Code, Function, Queue, QueueKind, Timing, Transfer};
use crate::emulator::{Config, Emulator};
use crate::{Device, DeviceInfo, Error, Launch, Order, Result};

/// An emulator that fails for good after so many copies and launches.
struct Failing {
    emulated: Arc<Emulated>,
    steps_left: AtomicUsize,
}

impl Failing {
    fn step(&self) -> Result<()> {
        let left = self.steps_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1));
        left.map(drop).map_err(|_| Error::NoResult)
    }
}

impl Backend for Failing {
    fn info(&self) -> &DeviceInfo {
        self.emulated.info()
    }

    fn load(&self, code: Code<'_>) -> Result<Function> {
        self.emulated.load(code)
    }

    /// # Safety
    /// None is needed.
    unsafe fn open_queue(self: Arc<Self>, _: QueueKind) -> Result<Box<dyn Queue>> {
        Ok(Box::new(self))
    }
}

#[allow(clippy::missing_safety_doc, reason = "the trait states the contracts")]
impl Queue for Arc<Failing> {
    fn allocate(&self, bytes: usize) -> Result<u64> {
        self.emulated.allocate(bytes)
    }

    unsafe fn free(&self, address: u64) {
        // SAFETY: the contract is the same.
        unsafe { self.emulated.free(address) }
    }

    /// One that fails leaves rubbish on the host.
    unsafe fn transfer(&self, transfers: &mut [Transfer<'_>], timing: Timing) -> Result<()> {
        if let Err(error) = self.step() {
            for transfer in transfers {
                if let Transfer::Download { target, .. } = transfer {
                    target.fill(std::mem::MaybeUninit::new(u8::MAX));
                }
            }
            return Err(error);
        }
        // SAFETY: the contract is the same.
        unsafe { self.emulated.transfer(transfers, timing) }
    }

    unsafe fn copy(&self, source: u64, target: u64, bytes: usize) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.emulated.copy(source, target, bytes) }
    }

    unsafe fn fill(&self, target: u64, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.emulated.fill(target, byte, bytes) }
    }

    unsafe fn launch(&self, function: Function, shape: Launch, arguments: &[&[u8]]) -> Result<()> {
        self.step()?;
        // SAFETY: the contract is the same.
        unsafe { self.emulated.launch(function, shape, arguments) }
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn wait_for(&self, _: &dyn Queue) -> Result<()> {
        Ok(())
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.emulated.time(work)
    }

    fn as_raw(&self) -> Option<*mut c_void> {
        None
    }
}

#[test]
fn every_pair_outlives_a_failure_and_another_try_is_still_stable() {
    const LEN: u32 = 9000;
    let pairs: Vec<(u32, u32)> = (0..LEN).map(|index| (index * 7919 % 31, index)).collect();
    let mut sorted = pairs.clone();
    sorted.sort_by_key(|pair| pair.0);
    let mut failures_that_moved_pairs = 0;
    for steps in 0.. {
        let emulated = Arc::new(Emulated::new(Emulator::new(Config::default())));
        let offload =
            Offload::new(&Device::new(Failing { emulated, steps_left: steps.into() })).unwrap();
        offload.set_memory_cap(Some(2 * size_of_val(&pairs[..])));
        let (mut keys, mut values): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let outcome = offload.sort_pairs(&mut keys, &mut values, Order::Ascending);
        let mut left: Vec<_> = keys.into_iter().zip(values).collect();
        if outcome.is_ok() {
            assert!(left == sorted);
            break;
        }
        failures_that_moved_pairs += usize::from(left != pairs);
        left.sort_by_key(|pair| pair.0);
        assert!(left == sorted, "after {steps} steps");
    }
    assert!(failures_that_moved_pairs > 4, "the second pass never failed");
}
