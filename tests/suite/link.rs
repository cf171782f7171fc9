//! Copies through pinned memory. The fake driver runs each only when it is waited for.

use rand::RngExt;
use warpwise::{Buffer, Device, Error, Stream};

use crate::fake::{self, calls};
use crate::support::{assert_same, random, upload};

const ALLOCATES: (&str, &str) = ("FAKE_ALLOC", "0");
const MIB: usize = 1 << 20;

fn round_trips(stream: &Stream, longest: usize) {
    // No length of parcels is a multiple of this.
    const PERIOD: usize = 100_003;
    let all = random(PERIOD, |rng| rng.random::<u8>()).repeat(longest.div_ceil(PERIOD));
    for len in [1, 32 << 10, (32 << 10) + 1, MIB, 3 * MIB + 5, longest] {
        let bytes = &all[..len];
        let buffer = upload(stream, bytes);
        assert!(buffer.to_vec().unwrap() == bytes, "{len}");
        assert!(buffer.slice(len / 3..).unwrap().to_vec().unwrap() == bytes[len / 3..], "{len}");
    }
}

fn round_trips_of_several_threads(device: &Device) {
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| round_trips(&device.non_blocking_stream().unwrap(), 21 * MIB - 1));
        }
    });
}

#[test]
fn bytes_of_any_length_come_back() {
    fake::with(&[ALLOCATES], || {
        let device = Device::gpu().unwrap();
        round_trips(&device.stream().unwrap(), 65 * MIB + 7);
        round_trips_of_several_threads(&device);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn bytes_of_any_length_come_back_from_a_gpu() {
    let stream = crate::devices::gpu();
    round_trips(&stream, 300 * MIB + 7);
    round_trips_of_several_threads(stream.device());
}

#[test]
fn a_long_copy_waits_for_its_stream_first() {
    fake::with(&[ALLOCATES], || {
        let stream = Device::gpu().unwrap().stream().unwrap();
        let buffer = Buffer::<u8>::uninitialized(&stream, MIB).unwrap();
        assert_eq!(calls(|| buffer.to_vec().unwrap()).0[0], "wait for 100");
    });
}

#[test]
fn a_copy_that_fails_on_any_thread_is_reported_and_the_next_works() {
    fake::with(&[ALLOCATES, ("FAKE_FAILING_COPY", "5")], || {
        let (stream, items) = (Device::gpu().unwrap().stream().unwrap(), vec![7u32; 4 * MIB]);
        let error = Buffer::from_slice(&stream, &items).unwrap_err();
        assert_eq!(error.to_string(), "could not copy to the GPU: fake failure (CUDA error 719)");
        assert_same(&upload(&stream, &items).to_vec().unwrap(), &items, "the next");
    });
}

#[test]
fn a_lack_of_pinned_memory_leaves_the_target_alone() {
    fake::with(&[ALLOCATES, ("FAKE_PIN", "2")], || {
        let (stream, mut target) = (Device::gpu().unwrap().stream().unwrap(), vec![7u8; MIB]);
        let outcome =
            Buffer::uninitialized(&stream, MIB).unwrap().as_slice().copy_to_host(&mut target);
        assert!(matches!(outcome, Err(Error::OutOfHostMemory { .. })));
        assert!(target == [7; MIB]);
    });
}

#[test]
fn one_line_calls_keep_what_the_next_needs_until_it_is_released() {
    fake::with(&[ALLOCATES], || {
        let count = |calls: &[String], start: &str| {
            calls.iter().filter(|call| call.starts_with(start)).count()
        };
        let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
        let (mut keys, threads_before) = (vec![0u32; MIB], threads());
        let mut sort =
            || calls(|| warpwise::sort(&mut keys, warpwise::Order::Ascending).unwrap()).0;
        let (first, second) = (sort(), sort());
        assert!(count(&first, "allocate") > 0 && count(&first, "pin") > 0);
        assert_eq!(["create", "allocate", "pin", "free"].map(|call| count(&second, call)), [0; 4]);

        let (released, ()) = calls(warpwise::release_memory);
        assert_eq!(count(&released, "free"), count(&first, "allocate"));
        assert_eq!(count(&released, "unpin"), count(&first, "pin"));
        // A thread that has been joined may be listed a moment longer.
        assert!((0..500).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            threads() == threads_before
        }));
        assert_eq!(count(&sort(), "pin"), count(&first, "pin"));

        let (large, _) = calls(|| warpwise::reduce(&vec![0u8; 65 * MIB], warpwise::Sum).unwrap());
        assert_eq!(count(&large, "free"), 1, "over 64 MiB is not kept");
    });
}
