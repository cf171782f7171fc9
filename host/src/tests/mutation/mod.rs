//! A test of the kernels and the checker together: every barrier and ordering is needed, and the
//! checker knows it.

mod glue;
mod lines;
mod scans;
mod sort;

use std::sync::Arc;

use crate::backend::emulated::Emulated;
use crate::backend::{Backend, Code, Function, Queue, QueueKind};
use crate::emulator::{self, Config, Emulator, FindingKind};
use crate::kernels::{Ships, shipped};
use crate::{Buffer, Device, DeviceInfo, Error, Result, Stream};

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
/// Those of the barriers alone.
const BARRIERS: &[(&str, &str)] = WEAKENINGS.split_at(2).0;
const SEEDS: u64 = 4;
/// A race can keep a mutant's loop from ending.
const PATIENCE: u64 = 1 << 22;

/// A checking emulator that runs a mutant in place of one kernel.
struct Mutating {
    emulated: Arc<Emulated>,
    info: DeviceInfo,
    name: &'static str,
    mutant: String,
}

impl Backend for Mutating {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn load(&self, kernel: Code<'_>) -> Result<Function> {
        let ptx = if kernel.name == self.name { &self.mutant } else { kernel.ptx };
        self.emulated.load(Code { ptx, ..kernel })
    }

    /// # Safety
    /// See the trait.
    unsafe fn open_queue(self: Arc<Self>, kind: QueueKind) -> Result<Box<dyn Queue>> {
        // SAFETY: the contract is the same.
        unsafe { Arc::clone(&self.emulated).open_queue(kind) }
    }
}

type SumU32 = warpwise_kernels::Sum<u32>;

fn code<E>() -> Code<'static>
where
    (): Ships<E>,
{
    shipped::<E>().kernel.code
}

/// Something to run, and the multiprocessors that the device claims, which set a sort's thresholds.
type Work = (usize, fn(&Stream) -> Result<()>);

fn is_caught(name: &'static str, mutant: &str, (multiprocessors, work): Work) -> bool {
    (0..SEEDS).any(|seed| {
        let mut config = Config::default();
        (config.seed, config.checks, config.shared_bytes_per_block) = (seed, true, 64 << 10);
        config.patience = PATIENCE;
        let emulated = Arc::new(Emulated::new(Emulator::new(config)));
        let info = DeviceInfo { multiprocessors, ..emulated.info().clone() };
        let device = Device::new(Mutating { emulated, info, name, mutant: mutant.to_owned() });
        match work(&device.stream().unwrap()) {
            Err(Error::Emulator(emulator::Error::Findings(findings))) => {
                findings.iter().any(|finding| finding.kind == FindingKind::DataRace)
            }
            outcome => outcome.map(|()| false).unwrap(),
        }
    })
}

/// The mutants in which `work` shows no race, as [`describe`] names them.
fn survivors(
    kernel: Code<'static>,
    multiprocessors: usize,
    work: fn(&Stream) -> Result<()>,
) -> Vec<String> {
    survivors_of(&WEAKENINGS, kernel, (multiprocessors, work))
}

fn survivors_of(weakenings: &[(&str, &str)], kernel: Code<'static>, work: Work) -> Vec<String> {
    assert!(!is_caught(kernel.name, kernel.ptx, work));
    let (mut survivors, mut mutants) = (Vec::new(), 0);
    for &(text, weaker) in weakenings {
        for (at, _) in kernel.ptx.match_indices(text) {
            let mutant = [&kernel.ptx[..at], weaker, &kernel.ptx[at + text.len()..]].concat();
            if !is_caught(kernel.name, &mutant, work) {
                survivors.push(describe(kernel.ptx, at));
            }
            mutants += 1;
        }
    }
    println!("{}: {mutants} mutants", kernel.name);
    assert!(mutants > 0);
    survivors
}

/// The instruction at `at`, between the nearest others that order anything. Unlike its number, that
/// does not change when a loop is unrolled further.
fn describe(ptx: &str, at: usize) -> String {
    fn ordering(line: &str) -> Option<&str> {
        line.split([' ', ';']).find(|word| WEAKENINGS.iter().any(|(text, _)| word.contains(text)))
    }
    let (earlier, rest) = ptx.split_at(ptx[..at].rfind('\n').unwrap());
    let mut later = rest.lines().filter_map(ordering);
    let before = earlier.lines().rev().find_map(ordering);
    let [before, own, after] = [before, later.next(), later.next()].map(Option::unwrap_or_default);
    format!("{before} [{own}] {after}")
}

fn items(stream: &Stream, len: u32, item: impl Fn(u32) -> u32) -> Result<Buffer<u32>> {
    Buffer::from_slice(stream, &(0..len).map(item).collect::<Vec<_>>())
}

fn scrambled(stream: &Stream, len: u32) -> Result<Buffer<u32>> {
    items(stream, len, |index| index.wrapping_mul(0x9e37_79b9) >> 4)
}

fn hash(index: u32) -> u32 {
    index.wrapping_mul(0x9e37_79b9).rotate_left(index % 5)
}
