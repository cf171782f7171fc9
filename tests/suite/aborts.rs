//! Plans that are used again after a launch on the emulator was aborted.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use warpwise::emulator::{Config, Emulator, Event};
use warpwise::{Buffer, Device, Error, Scan, SegmentedReduce, Slice, Stream, Sum, Unique};

use crate::jobs::{self, LEN};
use crate::support::{assert_same, poisoned, upload};

/// [`LEN`] items, of which the buffer has only the first.
fn overlong<'a>(stream: &'a Stream, buffer: &Buffer<u32>) -> Slice<'a, u32> {
    // SAFETY: on the emulator, an access out of bounds is an error.
    unsafe { Slice::from_raw_parts(stream, buffer.as_slice().address(), LEN) }.unwrap()
}

/// A stream that panics at the end of a launch, after as many good ones as the counter is set to.
fn panicking() -> (Stream, Arc<AtomicIsize>) {
    let launches_left = Arc::new(AtomicIsize::new(-1));
    let (mut emulator, left) = (Emulator::new(Config::default()), Arc::clone(&launches_left));
    emulator.listen(move |event| {
        assert!(!matches!(event, Event::Ended { .. }) || left.fetch_sub(1, Relaxed) != 0);
    });
    (Device::from_emulator(emulator).stream().unwrap(), launches_left)
}

#[test]
fn every_plan_works_again_after_an_access_out_of_bounds() {
    let items = jobs::items();
    for job in jobs::all() {
        let stream = &Device::emulator().stream().unwrap();
        let (mut call, _scratch) = job.start(stream);
        let whole = upload(stream, &items);
        for present in [1, LEN - 1] {
            let error = call(stream, overlong(stream, &upload(stream, &items[..present])));
            assert!(matches!(error, Err(Error::Emulator(_))), "{}: {error:?}", job.name);
            assert_same(
                &call(stream, whole.as_slice()).unwrap(),
                &(job.expected)(&items),
                job.name,
            );
        }
    }
}

#[test]
fn every_plan_works_again_after_a_panic_in_any_of_its_launches() {
    let items = jobs::items();
    for job in jobs::all() {
        let (ref stream, launches_left) = panicking();
        let ((mut call, _scratch), whole) = (job.start(stream), upload(stream, &items));
        for launch in 0.. {
            launches_left.store(launch, Relaxed);
            if catch_unwind(AssertUnwindSafe(|| call(stream, whole.as_slice()))).is_ok() {
                assert!(launch > 0);
                break;
            }
            assert_same(
                &call(stream, whole.as_slice()).unwrap(),
                &(job.expected)(&items),
                job.name,
            );
        }
    }
}

#[test]
fn an_aborted_call_leaves_no_total_and_no_count() {
    let stream = &Device::emulator().stream().unwrap();
    let (ones, mut output) = (upload(stream, &[1; LEN / 2]), poisoned(stream, LEN));
    let mut scan = Scan::new(stream, Sum, LEN).unwrap();
    let mut unique = Unique::new(stream, LEN).unwrap();
    scan.inclusive(overlong(stream, &ones), &mut output).unwrap_err();
    unique.run(overlong(stream, &ones), &mut output).unwrap_err();
    assert_eq!((scan.total(), unique.count()), (Err(Error::NoResult), Err(Error::NoResult)));

    scan.inclusive(&ones, output.slice_mut(..ones.len()).unwrap()).unwrap();
    unique.run(&ones, output.slice_mut(..ones.len()).unwrap()).unwrap();
    assert_eq!((scan.total(), unique.count()), (Ok(ones.len() as u32), Ok(1)));
}

#[test]
fn a_fault_outlives_an_aborted_call_only_if_its_check_is_deferred() {
    let (ref stream, launches_left) = panicking();
    let (ones, mut sums) = (upload(stream, &[1; LEN]), poisoned(stream, 2));
    let falling = upload(stream, &[0, LEN as u32, 1]);
    let good = upload(stream, &[0_u32, 1, 3]);
    for defers in [false, true] {
        let mut plan = SegmentedReduce::new(stream, Sum, LEN, 2).unwrap();
        plan.defer_checks(defers);
        launches_left.store(0, Relaxed);
        catch_unwind(AssertUnwindSafe(|| plan.run(&ones, &falling, &mut sums))).unwrap_err();
        assert_eq!(plan.check(), Err(Error::NoResult));
        plan.run(&ones, &good, &mut sums).unwrap();
        let is_kept = matches!(plan.check(), Err(Error::OffsetFalls { index: 2, .. }));
        assert_eq!(is_kept, defers);
    }
}
