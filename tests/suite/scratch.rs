//! Plans in scratch that the caller lends.

use warpwise::emulator::{Config, Emulator};
use warpwise::{
    ArgReduce, Axis, AxisSort, Buffer, Device, Error, FlagIndices, Kth, Merge, Order, Reduce,
    RunLengths, Scan, Scratch, Search, SegmentedReduce, SegmentedSort, Slice, Sort, SortPairs,
    Stream, Sum, Unique,
};

use crate::devices::on_each_device;
use crate::jobs;
use crate::support::{assert_same, poison, poisoned, upload};

fn every_plan_keeps_to_the_bytes_that_it_asks_for(stream: &Stream) {
    const MARGIN: usize = 256;
    let items = jobs::items();
    let input = upload(stream, &items);
    // The first start needs the most alignment, and the second none.
    for (job, start) in jobs::all().iter().zip([1, 128].into_iter().cycle()) {
        let end = start + (job.scratch_bytes)(stream.device()).unwrap();
        let mut memory = poisoned::<u8>(stream, end + MARGIN);
        // SAFETY: the memory is read again only when the plan's work is done.
        let scratch = unsafe { Scratch::lend(memory.slice_mut(start..end).unwrap()) };
        let found = (job.plan)(scratch).unwrap()(stream, input.as_slice()).unwrap();
        assert_same(&found, &(job.expected)(&items), job.name);
        let memory = memory.to_vec().unwrap();
        let outside = [&memory[..start], &memory[end..]].concat();
        assert_same(&outside, &vec![poison(); start + MARGIN], job.name);
    }
}
on_each_device!(every_plan_keeps_to_the_bytes_that_it_asks_for, two_emulators);

#[test]
fn every_plan_refuses_a_byte_too_few_and_needs_no_other_memory() {
    /// Room for the messages and tables of a user's kernels.
    const STATICS_BYTES: usize = 1 << 16;
    for job in jobs::all() {
        let bytes = (job.scratch_bytes)(&Device::emulator()).unwrap();
        let mut config = Config::default();
        let has_statics = jobs::own_code().iter().any(|own| own.name == job.name);
        config.memory_bytes = bytes + if has_statics { STATICS_BYTES } else { 0 };
        let stream = Device::from_emulator(Emulator::new(config)).stream().unwrap();
        let mut memory = poisoned(&stream, bytes);
        // SAFETY: neither plan is used.
        let mut plan_in = |len| (job.plan)(unsafe { Scratch::lend(memory.slice_mut(..len)?) });
        // Once the kernels are loaded, nothing is left to allocate.
        assert_eq!(plan_in(bytes).err(), None, "{}", job.name);
        let sizes = (0..=STATICS_BYTES.ilog2()).rev().map(|bit| 1 << bit);
        let _rest: Vec<_> = sizes.flat_map(|len| Buffer::<u8>::zeroed(&stream, len)).collect();
        assert!(Buffer::<u8>::zeroed(&stream, 1).is_err());
        let message = format!("the scratch has {} bytes, and the plan needs {bytes}", bytes - 1);
        assert_eq!(plan_in(bytes - 1).err().unwrap().to_string(), message, "{}", job.name);
        assert_eq!(plan_in(bytes).err(), None, "{}", job.name);
    }
}

#[test]
fn an_operand_may_not_lie_in_the_scratch() {
    let stream = &Device::emulator().stream().unwrap();
    let mut memory = poisoned(stream, Sort::<u32>::scratch_bytes(stream.device(), 9).unwrap());
    // SAFETY: the call is refused before anything runs.
    let (keys, scratch) = unsafe {
        let keys = Slice::<u32>::from_raw_parts(stream, memory.as_slice().address(), 9).unwrap();
        (keys, Scratch::lend(&mut memory))
    };
    let outcome =
        Sort::new_in(scratch, 9).unwrap().run(keys, &mut poisoned(stream, 9), Order::Ascending);
    assert!(matches!(outcome, Err(Error::Overlap { second: "the scratch", .. })), "{outcome:?}");
}

#[test]
fn scratch_is_a_small_part_of_the_data() {
    let device = &Device::emulator();
    for len in [1 << 17, 1_000_003, 1 << 24, 1 << 30] {
        let percents = [
            (Reduce::<u32, Sum>::scratch_bytes(device, len), 1),
            (Scan::<u32, Sum>::scratch_bytes(device, len), 1),
            (Unique::<u32>::scratch_bytes(device, len), 2),
            (RunLengths::<u32, u64>::scratch_bytes(device, len), 2),
            (SegmentedReduce::<u32, Sum>::scratch_bytes(device, len, len), 2),
            (Sort::<u32>::scratch_bytes(device, len), 115),
            (SortPairs::<u32, u32>::scratch_bytes(device, len), 230),
            (
                Kth::<u32>::scratch_bytes(device, len).map(|bytes| bytes.saturating_sub(100 << 10)),
                10,
            ),
            (Search::<u32, u32>::scratch_bytes(device, len), 15),
            (Merge::<u32>::scratch_bytes(device, len), 1),
            (FlagIndices::<u32>::scratch_bytes(device, 4 * len), 2),
            (SegmentedSort::<u32>::scratch_bytes(device, len, len / 2), 215),
            (AxisSort::<u32>::scratch_bytes(device, Axis::rows(len / 8192, 8192).unwrap()), 1),
            (AxisSort::<u32>::scratch_bytes(device, Axis::rows(len / 9000, 9000).unwrap()), 115),
        ];
        for (plan, (bytes, percent)) in percents.into_iter().enumerate() {
            assert!(bytes.unwrap() <= len * size_of::<u32>() * percent / 100, "{plan} at {len}");
        }
    }
}

#[test]
fn work_along_an_axis_takes_at_most_a_byte_for_each_item() {
    let extents = [1, 3, 17, 35, 64, 70, 300, 1001, 9000];
    for (len, inner) in extents.into_iter().flat_map(|len| extents.map(|inner| (len, inner))) {
        let axis = Axis::new(&[1000, len, inner], 1).unwrap();
        let bytes = ArgReduce::<u64, u64>::scratch_bytes(&Device::emulator(), axis).unwrap();
        assert!(bytes <= axis.items(), "{axis:?}: {bytes}");
    }
}
