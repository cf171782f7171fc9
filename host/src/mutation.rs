//! A test of the kernels and the checker together: every barrier and ordering is needed, and the
//! checker knows it.

use std::sync::Arc;

use warpwise_kernels::kernels::scan::RETAG_PERIOD;

use crate::backend::emulated::Emulated;
use crate::backend::{Backend, Function, Queue};
use crate::emulator::{self, Config, Emulator, FindingKind};
use crate::ptx::{self, Kernel};
use crate::{
    Buffer, Device, DeviceInfo, Error, Order, Reduce, Result, Scan, SortPairs, Stream, Sum,
};

/// Text of an instruction, and what weakens it.
const WEAKENINGS: [(&str, &str); 11] = [
    ("bar.sync", "// "),
    ("bar.warp.sync", "// "),
    ("fence.", "// "),
    ("ld.relaxed.gpu", "ld"),
    ("st.relaxed.gpu", "st"),
    (".gpu", ".cta"),
    (".acq_rel", ".acquire"),
    (".acq_rel", ".release"),
    (".acquire", ".relaxed"),
    (".release", ".relaxed"),
    ("membar.", "// "),
];
const SEEDS: u64 = 4;

/// A checking emulator that runs a mutant in place of one kernel.
struct Mutating {
    emulated: Arc<Emulated>,
    name: &'static str,
    mutant: String,
}

impl Backend for Mutating {
    fn info(&self) -> &DeviceInfo {
        self.emulated.info()
    }

    fn load(&self, kernel: Kernel<'_>) -> Result<Function> {
        let ptx = if kernel.name == self.name { &self.mutant } else { kernel.ptx };
        self.emulated.load(Kernel { ptx, ..kernel })
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        self.emulated.allocate(bytes)
    }

    /// # Safety
    /// See the trait.
    unsafe fn free(&self, address: u64) {
        // SAFETY: the contract is the same.
        unsafe { self.emulated.free(address) }
    }

    fn open_queue(self: Arc<Self>) -> Result<Box<dyn Queue>> {
        Arc::clone(&self.emulated).open_queue()
    }
}

fn is_caught(name: &'static str, mutant: &str, work: fn(&Stream) -> Result<()>) -> bool {
    (0..SEEDS).any(|seed| {
        let mut config = Config::default();
        (config.seed, config.checks, config.shared_bytes_per_block) = (seed, true, 64 << 10);
        let emulated = Arc::new(Emulated::new(Emulator::new(config)));
        let device = Device::new(Mutating { emulated, name, mutant: mutant.to_owned() });
        match work(&device.stream().unwrap()) {
            Err(Error::Emulator(emulator::Error::Findings(findings))) => {
                findings.iter().any(|finding| finding.kind == FindingKind::DataRace)
            }
            outcome => outcome.map(|()| false).unwrap(),
        }
    })
}

/// The mutants in which `work` shows no race, each as `text 2 of 5`.
fn survivors(kernel: Kernel<'static>, work: fn(&Stream) -> Result<()>) -> Vec<String> {
    assert!(!is_caught(kernel.name, kernel.ptx, work));
    let (mut survivors, mut mutants) = (Vec::new(), 0);
    for (text, weaker) in WEAKENINGS {
        let count = kernel.ptx.matches(text).count();
        for (number, (at, _)) in (1..).zip(kernel.ptx.match_indices(text)) {
            let mutant = [&kernel.ptx[..at], weaker, &kernel.ptx[at + text.len()..]].concat();
            if !is_caught(kernel.name, &mutant, work) {
                survivors.push(format!("{text} {number} of {count}"));
            }
        }
        mutants += count;
    }
    println!("{}: {mutants} mutants", kernel.name);
    assert!(mutants > 0);
    survivors
}

fn scrambled(stream: &Stream, len: u32) -> Result<Buffer<u32>> {
    let items: Vec<_> = (0..len).map(|index| index.wrapping_mul(0x9e37_79b9) >> 4).collect();
    Buffer::from_slice(stream, &items)
}

#[test]
fn scan() {
    let survivors = survivors(ptx::SUM_U32.scan, |stream| {
        let mut items = scrambled(stream, 33 * 16_384 + 1)?;
        let mut scan = Scan::new(stream, Sum, items.len())?;
        // In the short one, retagging comes to a word before its tile has published it.
        [2 * 16_384, items.len()].into_iter().zip(1..).try_for_each(|(len, period)| {
            crate::scan::tests::skip_to_epoch(&scan, period * RETAG_PERIOD);
            scan.inclusive_in_place(items.slice_mut(..len)?)
        })
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn reduce() {
    let survivors = survivors(ptx::SUM_U32.reduce, |stream| {
        Reduce::new(stream, Sum, 20_000)?.run(&scrambled(stream, 20_000)?).map(drop)
    });
    assert_eq!(survivors, [""; 0]);
}

fn sort(stream: &Stream, len: u32) -> Result<()> {
    let (mut keys, mut values) = (scrambled(stream, len)?, scrambled(stream, len)?);
    SortPairs::new(stream, keys.len())?.run_in_place(&mut keys, &mut values, Order::Ascending)
}

#[test]
fn sort_histogram() {
    assert_eq!(survivors(ptx::SORT_U32.histogram, |stream| sort(stream, 20_000)), [""; 0]);
}

#[test]
fn sort_sweep() {
    // The last row's second warp barrier is followed by the block's.
    let survivors = survivors(ptx::SORT_U32.by_value_bytes[1].long, |stream| sort(stream, 50_000));
    assert_eq!(survivors, ["bar.warp.sync 96 of 96"]);
}
