//! What every plan promises: little scratch, and calls that only queue kernels.

use std::ffi::c_void;
use std::ptr::null_mut;

use libloading::Library;
use warpwise::emulator::{Config, Emulator};
use warpwise::{
    Binning, Device, Error, Histogram, Order, Reduce, Result, RunLengths, Scan, SegmentedReduce,
    Sort, SortPairs, Stream, Sum, Unique,
};

use crate::reference::{Item, folds};
use crate::support::{assert_front, assert_same, poisoned, random, upload};

/// The bytes that a plan asks for.
fn scratch_bytes<P>(plan: impl Fn(&Stream) -> Result<P>) -> usize {
    let mut config = Config::default();
    config.memory_bytes = 0;
    match plan(&Device::from_emulator(Emulator::new(config)).stream().unwrap()) {
        Err(Error::OutOfMemory { needed, .. }) => needed,
        _ => panic!("the plan asked for no memory"),
    }
}

#[test]
fn scratch_is_a_small_part_of_the_data() {
    for len in [1 << 17, 1_000_003, 1 << 24, 1 << 30] {
        let bytes = len * size_of::<u32>();
        assert!(scratch_bytes(|stream| Reduce::<u32, _>::new(stream, Sum, len)) <= bytes / 100);
        assert!(scratch_bytes(|stream| Scan::<u32, _>::new(stream, Sum, len)) <= bytes / 100);
        let pipelines = [
            scratch_bytes(|stream| Unique::<u32>::new(stream, len)),
            scratch_bytes(|stream| RunLengths::<u32, u64>::new(stream, len)),
            scratch_bytes(|stream| SegmentedReduce::<u32, _>::new(stream, Sum, len, len)),
        ];
        assert!(pipelines.iter().all(|&scratch| scratch <= bytes / 50), "{pipelines:?}");
        assert!(scratch_bytes(|stream| Sort::<u32>::new(stream, len)) <= bytes * 115 / 100);
        assert!(
            scratch_bytes(|stream| SortPairs::<u32, u32>::new(stream, len)) <= bytes * 230 / 100
        );
    }
}

/// Captures what `work` queues, and returns a closure that replays it. The driver refuses a capture
/// in which anything allocates or waits.
fn capture(stream: &Stream, work: impl FnOnce()) -> Box<dyn Fn()> {
    type Handle = *mut c_void;
    const THIS_THREAD_ONLY: i32 = 1;
    let stream = stream.as_raw().unwrap();
    let [mut context, mut graph, mut executable]: [Handle; 3] = [null_mut(); 3];
    // SAFETY: the signatures are those of `cuda.h`, and the driver stays loaded.
    unsafe {
        let driver = Library::new("libcuda.so.1").unwrap();
        let context_of = driver.get::<extern "C" fn(Handle, &mut Handle) -> i32>("cuStreamGetCtx");
        let enter = driver.get::<extern "C" fn(Handle) -> i32>("cuCtxSetCurrent");
        let begin = driver.get::<extern "C" fn(Handle, i32) -> i32>("cuStreamBeginCapture_v2");
        let end = driver.get::<extern "C" fn(Handle, &mut Handle) -> i32>("cuStreamEndCapture");
        let instantiate = driver
            .get::<extern "C" fn(&mut Handle, Handle, u64) -> i32>("cuGraphInstantiateWithFlags");
        let launch = *driver.get::<extern "C" fn(Handle, Handle) -> i32>("cuGraphLaunch").unwrap();
        assert_eq!(context_of.unwrap()(stream, &mut context), 0);
        assert_eq!(enter.unwrap()(context), 0);
        assert_eq!(begin.unwrap()(stream, THIS_THREAD_ONLY), 0);
        work();
        assert_eq!(end.unwrap()(stream, &mut graph), 0);
        assert_eq!(instantiate.unwrap()(&mut executable, graph, 0), 0);
        Box::new(move || assert_eq!(launch(executable, stream), 0))
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_captured_pipeline_replays_on_new_input() {
    let stream = &crate::devices::gpu();
    for len in [1000, 100_000, 5_000_000] {
        let (mut items, mut total) = (upload(stream, &vec![0u32; len]), upload(stream, &[0u32]));
        let mut sort = Sort::new(stream, len).unwrap();
        let mut scan = Scan::new(stream, Sum, len).unwrap();
        let mut reduce = Reduce::new(stream, Sum, len).unwrap();
        let replay = capture(stream, || {
            sort.run_in_place(&mut items, Order::Ascending).unwrap();
            scan.inclusive_in_place(&mut items).unwrap();
            reduce.run_into(&items, &mut total).unwrap();
        });
        // Each shift gives the sort another route.
        for shift in [0, 7, 20, 0] {
            let mut keys = random(len, |rng| u32::summand(rng) >> shift);
            items.as_slice_mut().copy_from_host(&keys).unwrap();
            replay();
            keys.sort_unstable();
            let sums = folds(&keys, 0, u32::plus);
            assert_same(&items.to_vec().unwrap(), &sums[1..], shift);
            assert_eq!(total.to_vec().unwrap(), [sums.into_iter().fold(0, u32::plus)]);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn captured_binning_and_segments_replay_on_new_input() {
    let (stream, len, cells) = (&crate::devices::gpu(), 100_000, 500);
    let (mut items, ones) = (upload(stream, &vec![0u32; len]), upload(stream, &vec![1u64; len]));
    let (mut offsets, mut order) = (poisoned::<u32>(stream, cells + 1), poisoned(stream, len));
    let (mut sums, mut counts) = (poisoned(stream, cells), poisoned(stream, cells));
    let mut binning = Binning::new(stream, len).unwrap();
    let mut reduce = SegmentedReduce::new(stream, Sum, len, cells).unwrap();
    let mut histogram = Histogram::integers(stream, 0, cells).unwrap();
    binning.defer_checks(true);
    reduce.defer_checks(true);
    let replay = capture(stream, || {
        binning.run(&items, &mut offsets, &mut order).unwrap();
        reduce.run(&ones, &offsets, &mut sums).unwrap();
        histogram.run(&items, &mut counts).unwrap();
    });
    for used in [cells, 4] {
        let input: Vec<u32> = (0..len).map(|index| (index % used) as u32).collect();
        items.as_slice_mut().copy_from_host(&input).unwrap();
        replay();
        let expected = [vec![(len / used) as u64; used], vec![0; cells - used]].concat();
        assert_front(&sums, &expected, "sums");
        assert_front(&counts, &expected, "counts");
        assert_eq!((binning.check(), reduce.check()), (Ok(()), Ok(())));
    }
}
