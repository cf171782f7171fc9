//! Streams and threads.

use std::ptr::null_mut;

use cust::context::Context;
use cust::stream::StreamFlags;
use cust::sys::{self, CUresult};
use warpwise::{Buffer, Device, Error, Order, Reduce, Scan, Sort, Stream, Sum};

use crate::devices::{gpu, on_each_device};
use crate::jobs;
use crate::reference::{Item, folds};
use crate::support::{assert_same, poisoned, random, upload};

fn a_buffer_is_used_only_on_its_own_stream(stream: &Stream) {
    let (first, second) = (stream, stream.device().stream().unwrap());
    let mut items = upload(first, &[1, 2, 3]);
    let mut reduce = Reduce::new(&second, Sum, 3).unwrap();
    assert!(matches!(reduce.run(&items), Err(Error::WrongStream { .. })));
    items.move_to(&second).unwrap();
    assert_eq!(reduce.run(&items), Ok(6));
    assert_eq!(items.move_to(&Device::emulator().stream().unwrap()), Err(Error::WrongDevice));
}
on_each_device!(a_buffer_is_used_only_on_its_own_stream);

fn threads_share_a_device(stream: &Stream) {
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                let (stream, len) = (&stream.device().stream().unwrap(), 40_000 + thread);
                let mut keys = random(len, u32::summand);
                let mut buffer = upload(stream, &keys);
                Sort::new(stream, len)
                    .unwrap()
                    .run_in_place(&mut buffer, Order::Ascending)
                    .unwrap();
                Scan::new(stream, Sum, len).unwrap().inclusive_in_place(&mut buffer).unwrap();
                keys.sort_unstable();
                assert_same(&buffer.to_vec().unwrap(), &folds(&keys, 0, u32::plus)[1..], thread);
            });
        }
    });
}
on_each_device!(threads_share_a_device);

fn every_plan_works_on(stream: &Stream) {
    let items = jobs::items();
    for job in jobs::all() {
        let (mut call, _scratch) = job.start(stream);
        let found = call(stream, upload(stream, &items).as_slice()).unwrap();
        assert_same(&found, &(job.expected)(&items), job.name);
    }
}

#[test]
fn the_emulator_has_a_default_stream_and_no_other_raw_one() {
    let device = Device::emulator();
    // SAFETY: the emulator does not look behind a handle.
    let raw = |device: &Device, handle| unsafe { Stream::from_raw(device, handle) };
    let default = raw(&device, null_mut()).unwrap();
    every_plan_works_on(&default);
    assert_eq!(raw(&device, null_mut()).unwrap(), default);
    assert_ne!(device.non_blocking_stream().unwrap(), default);
    assert_ne!(raw(&Device::emulator(), null_mut()).unwrap(), default);
    assert_eq!(raw(&device, std::ptr::dangling_mut()), Err(Error::ForeignStream));
}

#[test]
#[ignore = "needs a GPU"]
fn plans_work_on_the_callers_streams() {
    const LEGACY: usize = 1;
    const PER_THREAD: usize = 2;
    let device = gpu().device().clone();
    let _context = Context::new(cust::device::Device::get_device(0).unwrap()).unwrap();
    let theirs = cust::stream::Stream::new(StreamFlags::NON_BLOCKING, None).unwrap();
    let special = [0, LEGACY, PER_THREAD].map(std::ptr::without_provenance_mut);
    for handle in special.into_iter().chain([theirs.as_inner().cast()]) {
        // SAFETY: the stream is used on this thread, and `theirs` outlives it.
        every_plan_works_on(&unsafe { Stream::from_raw(&device, handle) }.unwrap());
    }
    theirs.synchronize().unwrap();
}

/// Memory that was freed too soon would go to the next buffer, which another stream clears.
#[test]
#[ignore = "needs a GPU"]
fn a_plan_that_is_dropped_while_it_runs_keeps_its_scratch_until_it_has_run() {
    const BACKLOG: usize = 100;
    let (blocking, len) = (gpu(), 1 << 24);
    let non_blocking = blocking.device().non_blocking_stream().unwrap();
    let mut keys = random(len, u32::summand);
    let mut found = Vec::new();
    for (stream, after_drop) in
        [(&blocking, CUresult::CUDA_SUCCESS), (&non_blocking, CUresult::CUDA_ERROR_NOT_READY)]
    {
        let (input, mut output) = (upload(stream, &keys), poisoned(stream, len));
        let mut plan = Sort::new(stream, len).unwrap();
        (0..BACKLOG).for_each(|_| plan.run(&input, &mut output, Order::Ascending).unwrap());
        drop(plan);
        // SAFETY: the stream is alive.
        assert_eq!(unsafe { sys::cuStreamQuery(stream.as_raw().unwrap().cast()) }, after_drop);
        let _successor =
            Buffer::<u32>::zeroed(&stream.device().non_blocking_stream().unwrap(), len);
        found.push(output.to_vec().unwrap());
    }
    keys.sort_unstable();
    found.iter().for_each(|found| assert_same(found, &keys, "the last sort"));
}

fn a_buffer_moves_between_streams_of_either_kind(blocking: &Stream) {
    let non_blocking = &blocking.device().non_blocking_stream().unwrap();
    for (from, to) in [(blocking, non_blocking), (non_blocking, blocking)] {
        // More than the device has, unless each is freed.
        let len = from.device().info().memory_bytes / 64;
        for _ in 0..65 {
            let mut buffer = Buffer::<u8>::uninitialized(from, len).unwrap();
            buffer.slice_mut(..1).unwrap().copy_from_host(&[7]).unwrap();
            buffer.move_to(to).unwrap();
            assert_eq!(buffer.slice(..1).unwrap().to_vec(), Ok(vec![7]));
            drop(buffer);
            to.synchronize().unwrap();
        }
    }
}
on_each_device!(a_buffer_moves_between_streams_of_either_kind, one_plain_emulator);
