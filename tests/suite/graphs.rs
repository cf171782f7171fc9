//! Calls that only queue kernels, and so can be captured in a graph.

use std::ptr::null_mut;

use cust::context::Context;
use cust::sys::{self, CUresult, CUstreamCaptureMode};
use warpwise::{
    Axis, AxisReduce, AxisScan, AxisSort, AxisTopK, Binning, Histogram, Kth, Order, Reduce, Scan,
    Scratch, SegmentedReduce, Sort, Stream, Sum,
};

use crate::reference::{Item, folds};
use crate::support::{assert_front, assert_same, poisoned, random, upload};

/// Captures what `work` queues, and returns a closure that replays it. The driver refuses a capture
/// in which anything waits.
fn capture(stream: &Stream, work: impl FnOnce()) -> Box<dyn Fn()> {
    let context = Context::new(cust::device::Device::get_device(0).unwrap()).unwrap();
    let stream = stream.as_raw().unwrap().cast();
    let (mut graph, mut executable) = (null_mut(), null_mut());
    let succeeds = |result| assert_eq!(result, CUresult::CUDA_SUCCESS);
    // SAFETY: the stream is alive, and each call writes at most one handle.
    unsafe {
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
        succeeds(sys::cuStreamBeginCapture_v2(stream, mode));
        work();
        succeeds(sys::cuStreamEndCapture(stream, &mut graph));
        succeeds(sys::cuGraphInstantiateWithFlags(&mut executable, graph, 0));
    }
    Box::new(move || {
        let _current = &context;
        // SAFETY: the tests keep the plans and the buffers for as long as they replay.
        succeeds(unsafe { sys::cuGraphLaunch(executable, stream) });
    })
}

#[test]
#[ignore = "needs a GPU"]
fn a_plan_in_lent_scratch_can_be_made_and_dropped_in_a_capture() {
    let (owner, len) = (&crate::devices::gpu(), 100_000);
    let mut items = upload(owner, &vec![0u32; len]);
    let mut memory = poisoned(owner, Sort::<u32>::scratch_bytes(owner.device(), len).unwrap());
    let replay = capture(owner, || {
        // SAFETY: the stream and the memory outlive the graph.
        let (stream, scratch) = unsafe {
            (Stream::from_raw(owner.device(), owner.as_raw().unwrap()), Scratch::lend(&mut memory))
        };
        assert_eq!(stream.as_ref(), Ok(owner));
        Sort::new_in(scratch, len).unwrap().run_in_place(&mut items, Order::Ascending).unwrap();
    });
    for shift in [0, 20] {
        let mut keys = random(len, |rng| u32::summand(rng) >> shift);
        items.as_slice_mut().copy_from_host(&keys).unwrap();
        replay();
        keys.sort_unstable();
        assert_same(&items.to_vec().unwrap(), &keys, shift);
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

#[test]
#[ignore = "needs a GPU"]
fn captured_work_on_rows_replays_on_new_input() {
    let (stream, count, len) = (&crate::devices::gpu(), 3, 300_000);
    let (rows, mut items) = (Axis::rows(count, len).unwrap(), poisoned(stream, count * len));
    let [mut least, mut sums, mut median] = [count, count, 1].map(|len| poisoned(stream, len));
    let (mut top, mut kth) =
        (AxisTopK::<_, u32>::new(stream, rows, 1).unwrap(), Kth::new(stream, len).unwrap());
    let (mut sort, mut scan) =
        (AxisSort::new(stream, rows).unwrap(), AxisScan::new(stream, Sum, rows).unwrap());
    let mut reduce = AxisReduce::new(stream, Sum, rows).unwrap();
    let replay = capture(stream, || {
        top.values(&items, &mut least, Order::Ascending).unwrap();
        kth.run(items.slice(..len).unwrap(), &[len / 2], &mut median).unwrap();
        reduce.run(&items, &mut sums).unwrap();
        sort.run_in_place(&mut items, Order::Ascending).unwrap();
        scan.inclusive_in_place(&mut items).unwrap();
    });
    for shift in [0, 20, 0] {
        let mut keys = random(count * len, |rng| u32::summand(rng) >> shift);
        items.as_slice_mut().copy_from_host(&keys).unwrap();
        replay();
        keys.chunks_mut(len).for_each(<[u32]>::sort_unstable);
        let scans: Vec<_> =
            keys.chunks(len).flat_map(|row| folds(row, 0, u32::plus).split_off(1)).collect();
        assert_front(&items, &scans, shift);
        assert_front(&least, &keys.iter().copied().step_by(len).collect::<Vec<_>>(), shift);
        assert_front(
            &sums,
            &scans[len - 1..].iter().copied().step_by(len).collect::<Vec<_>>(),
            shift,
        );
        assert_front(&median, &[keys[len / 2]], shift);
    }
}
