//! A test of the kernels and the checker together: every barrier and ordering is needed, and the
//! checker knows it.

use std::sync::Arc;

use warpwise_kernels::__private::conversion::Unchanged;
use warpwise_kernels::__private::select::RunHeads;
use warpwise_kernels::__private::{RETAG_PERIOD, histogram, reduce, scan, segments, select, sort};

use crate::backend::emulated::Emulated;
use crate::backend::{Backend, Code, Function, Queue, QueueKind};
use crate::emulator::{self, Config, Emulator, FindingKind};
use crate::kernels::{Ships, shipped};
use crate::{
    Argsort, Buffer, Device, DeviceInfo, Error, Histogram, Order, Reduce, Result, RunLengths, Scan,
    SegmentedReduce, SegmentedScan, Sort, SortPairs, Stream, Sum, Unique,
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

fn scrambled(stream: &Stream, len: u32) -> Result<Buffer<u32>> {
    let items: Vec<_> = (0..len).map(|index| index.wrapping_mul(0x9e37_79b9) >> 4).collect();
    Buffer::from_slice(stream, &items)
}

#[test]
fn scan() {
    let survivors = survivors(code::<scan::entry::Scan<SumU32, Unchanged>>(), 4, |stream| {
        let mut items = scrambled(stream, 33 * 16_384 + 1)?;
        let mut scan = Scan::new(stream, Sum, items.len())?;
        // In the short one, retagging comes to a word before its tile has published it.
        [2 * 16_384, items.len()].into_iter().zip(1..).try_for_each(|(len, period)| {
            super::epoch::skip_to_epoch(&scan, period * RETAG_PERIOD);
            scan.inclusive_in_place(items.slice_mut(..len)?)
        })
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn reduce() {
    let survivors = survivors(code::<reduce::entry::Reduce<SumU32, Unchanged>>(), 4, |stream| {
        Reduce::new(stream, Sum, 20_000)?.run(&scrambled(stream, 20_000)?).map(drop)
    });
    assert_eq!(survivors, [""; 0]);
}

fn hash(index: u32) -> u32 {
    index.wrapping_mul(0x9e37_79b9).rotate_left(index % 5)
}

fn is_stray(index: u32) -> bool {
    index % 1999 == 9
}

/// Leaves buckets that are too long for a window after one pass.
fn sort_segments(stream: &Stream, len: u32, segments: u32) -> Result<()> {
    sort_in_passes(stream, len, 1, |index| (index % segments) << 29 | hash(index) >> 8)
}

/// Sorts pairs in place, with these bits of each key kept.
fn sort(stream: &Stream, len: u32, bits: u32) -> Result<()> {
    sort_in_passes(stream, len, 0, |index| hash(index) & bits)
}

/// The same for any keys, in so many passes unless that is 0.
fn sort_in_passes(stream: &Stream, len: u32, passes: u32, key: impl Fn(u32) -> u32) -> Result<()> {
    let mut keys = Buffer::from_slice(stream, &(0..len).map(key).collect::<Vec<_>>())?;
    let mut values = scrambled(stream, len)?;
    let mut plan = SortPairs::new(stream, keys.len())?;
    plan.prefer_passes(passes);
    plan.run_in_place(&mut keys, &mut values, Order::Ascending)
}

const LAST_ROW_OF_A_PASS: &str = "bar.warp.sync [bar.warp.sync] ld.relaxed.gpu.global.b64";
const LAST_ROW: &str = "the block's barrier follows the last row's, which its loop repeats";

#[test]
fn sort_tiny() {
    assert_eq!(
        survivors(code::<sort::entry::Tiny<u32, u32>>(), 4, |stream| sort(stream, 150, !0)),
        [""; 0]
    );
}

#[test]
fn sort_histogram() {
    let survivors = survivors(code::<sort::entry::Histogram<u32>>(), 4, |stream| {
        // A few keys lie outside the sample's range, and then the digits are not bytes.
        sort_in_passes(stream, 20_000, 0, |index| {
            hash(index) >> if is_stray(index) { 0 } else { 24 }
        })?;
        let (mut plan, mut keys) = (Sort::new(stream, 20_000)?, scrambled(stream, 20_000)?);
        plan.set_bits(3..11)?;
        plan.run_in_place(&mut keys, Order::Ascending)
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn sort_short() {
    let survivors = survivors(code::<sort::entry::Short<u32, u32>>(), 10, |stream| {
        sort(stream, 20_000, 0x0303)?;
        sort_segments(stream, 20_000, 4)
    });
    assert_eq!(survivors, [LAST_ROW_OF_A_PASS], "{LAST_ROW}");
}

#[test]
fn sort_long() {
    let survivors = survivors(code::<sort::entry::Long<u32, u32>>(), 3, |stream| {
        // One pass catches most mutants, and takes a third of the time.
        let keys = Buffer::from_slice(stream, &vec![0u32; 49_200])?;
        let mut indices = Buffer::<u32>::uninitialized(stream, keys.len())?;
        Argsort::new(stream, keys.len())?.run(&keys, &mut indices, Order::Ascending)?;
        sort(stream, 50_000, 0x0303)?;
        sort_segments(stream, 50_000, 8)
    });
    assert_eq!(survivors, [LAST_ROW_OF_A_PASS], "{LAST_ROW}");
}

#[test]
fn sort_finish() {
    let survivors = survivors(code::<sort::entry::Finish<u32, u32>>(), 2, |stream| {
        // Windows that are spread evenly, in far clusters, and crowded.
        sort_in_passes(stream, 4600, 1, |index| hash(index) & 0x03ff_ffff)?;
        sort_in_passes(stream, 4600, 2, |index| hash(index % 90) << 16 | hash(index) >> 20)?;
        sort_in_passes(stream, 4600, 1, |index| {
            hash(index % 20) << 24 | hash(index) >> (8 + index % 23)
        })?;
        // Segments of several tiles, and then ones that only a check can find.
        sort_segments(stream, 18_000, 2)?;
        sort_in_passes(stream, 10_000, 1, |index| (index % 2) << 31 | u32::from(is_stray(index)))
    });
    let why = "blocks meet at the list of further segments only if two have over 256 windows each";
    let last_row = "bar.warp.sync [bar.warp.sync] bar.sync";
    let further_segment = "bar.sync [atom.relaxed.gpu.global.add.u32] bar.warp.sync";
    assert_eq!(survivors, [last_row, further_segment], "{LAST_ROW}, and {why}");
}

/// Their orderings are those of the scan's look-back.
#[test]
fn the_barriers_of_the_pipelines() {
    const LEN: u32 = 9000;
    fn tens(stream: &Stream) -> Result<Buffer<u32>> {
        Buffer::from_slice(stream, &(0..=LEN).step_by(10).collect::<Vec<_>>())
    }
    let pipelines: [(Code<'static>, Work); 5] = [
        (
            code::<select::entry::Select<u32, RunHeads>>(),
            (4, |stream| {
                Unique::new(stream, LEN as usize)?
                    .run(&scrambled(stream, LEN)?, &mut scrambled(stream, LEN)?)
            }),
        ),
        (
            code::<histogram::entry::Histogram<u32>>(),
            (4, |stream| {
                let mut counts = Buffer::zeroed(stream, 100)?;
                Histogram::even(stream, 0.0, 3e8, 100)?.run(&scrambled(stream, LEN)?, &mut counts)
            }),
        ),
        (
            code::<segments::entry::ByKey<u32, SumU32, Unchanged>>(),
            (4, |stream| {
                let (mut keys, mut lengths) = (scrambled(stream, LEN)?, scrambled(stream, LEN)?);
                RunLengths::new(stream, LEN as usize)?.run(
                    &scrambled(stream, LEN)?,
                    &mut keys,
                    &mut lengths,
                )
            }),
        ),
        (
            code::<segments::entry::Scan<SumU32, Unchanged>>(),
            (4, |stream| {
                SegmentedScan::new(stream, Sum, LEN as usize, 900)?
                    .inclusive_in_place(&mut scrambled(stream, LEN)?, &tens(stream)?)
            }),
        ),
        (
            code::<segments::entry::Reduce<SumU32, Unchanged>>(),
            (4, |stream| {
                let mut plan = SegmentedReduce::new(stream, Sum, LEN as usize, 900)?;
                let (items, tens) = (scrambled(stream, LEN)?, tens(stream)?);
                plan.run(&items, &tens, &mut scrambled(stream, 900)?)?;
                plan.run(&items, tens.slice(..10)?, &mut scrambled(stream, 9)?)
            }),
        ),
    ];
    for (kernel, work) in pipelines {
        assert_eq!(survivors_of(&WEAKENINGS[..2], kernel, work), [""; 0], "{}", kernel.name);
    }
}
