//! Bad arguments get a typed error, and change nothing.

use warpwise::{
    Argsort, Buffer, Device, Error, Order, Reduce, Scan, Slice, SliceMut, Sort, SortPairs, Stream,
    Sum, WideningSum,
};

use crate::devices::on_each_device;
use crate::support::upload;

const UP: Order = Order::Ascending;

/// A view that the borrow checker would refuse, as a caller with raw addresses can make.
fn alias<'a, T: bytemuck::Pod>(
    stream: &'a Stream,
    buffer: &'a Buffer<u32>,
    start: usize,
    len: usize,
) -> SliceMut<'a, T> {
    assert!(4 * start + len * size_of::<T>() <= 4 * buffer.len());
    // SAFETY: the items lie within the buffer, which only this stream uses.
    unsafe { SliceMut::from_raw_parts(stream, buffer.slice(start..).unwrap().address(), len) }
        .unwrap()
}

#[test]
fn mismatched_host_slices_are_refused_before_a_gpu_is_sought() {
    let error = warpwise::sort_pairs(&mut [1u32, 2, 3], &mut [1.0f32], UP).unwrap_err();
    assert!(matches!(error, Error::LengthMismatch { expected: 3, found: 1, .. }));
    assert_eq!(
        error.to_string(),
        "mismatched lengths: the value input has 1 items, and should have 3"
    );
}

fn mismatched_lengths(stream: &Stream) {
    let (three, mut other_three, mut two) =
        (upload(stream, &[3u32, 2, 1]), upload(stream, &[0u32; 3]), upload(stream, &[9u32, 9]));
    let errors = [
        Scan::new(stream, Sum, 3).unwrap().inclusive(&three, &mut two),
        Reduce::new(stream, Sum, 3).unwrap().run_into(&three, &mut two),
        Sort::new(stream, 3).unwrap().run(&three, &mut two, UP),
        SortPairs::new(stream, 3).unwrap().run_in_place(&mut other_three, &mut two, UP),
        Argsort::new(stream, 3).unwrap().run(&three, &mut two, UP),
        three.as_slice().copy_to_host(&mut [0; 2]),
        other_three.as_slice_mut().copy_from_host(&[0; 2]),
        other_three.as_slice_mut().copy_from(&two),
    ];
    for error in errors {
        assert!(matches!(error, Err(Error::LengthMismatch { found: 2, .. })), "{error:?}");
    }
    assert_eq!(two.to_vec().unwrap(), [9, 9]);
}
on_each_device!(mismatched_lengths);

/// NVIDIA/cub#238.
fn partly_overlapping_buffers(stream: &Stream) {
    let items = [8u32, 7, 6, 5, 4, 3, 2, 1];
    let buffer = upload(stream, &items);
    let at = |start: usize| alias::<u32>(stream, &buffer, start, 2);
    let mut pairs = SortPairs::new(stream, 2).unwrap();
    let errors = [
        Scan::new(stream, Sum, 2).unwrap().inclusive(&at(0), at(1)),
        Scan::new(stream, Sum, 2).unwrap().exclusive(&at(1), at(0)),
        Scan::new(stream, WideningSum, 2)
            .unwrap()
            .inclusive(&at(0), alias::<u64>(stream, &buffer, 0, 2)),
        Reduce::new(stream, Sum, 2).unwrap().run_into(&at(0), alias::<u32>(stream, &buffer, 1, 1)),
        Sort::new(stream, 2).unwrap().run(&at(0), at(1), UP),
        Argsort::new(stream, 2).unwrap().run(&at(0), at(0), UP),
        pairs.run_in_place(at(0), at(0), UP),
        pairs.run(&at(0), &at(2), at(2), at(4), UP),
        pairs.run(&at(0), &at(2), at(4), at(0), UP),
        pairs.run(&at(0), &at(2), at(4), at(5), UP),
        pairs.run(&at(0), &at(4), at(0), at(5), UP),
        at(0).copy_from(&at(1)),
    ];
    for (case, error) in errors.into_iter().enumerate() {
        assert!(matches!(error, Err(Error::Overlap { .. })), "{case}: {error:?}");
    }
    assert_eq!(buffer.to_vec().unwrap(), items);

    // The same items exactly, and neighbours, are fine.
    pairs.run(&at(0), &at(2), at(0), at(4), UP).unwrap();
    assert_eq!(buffer.to_vec().unwrap(), [7, 8, 6, 5, 5, 6, 2, 1]);
}
on_each_device!(partly_overlapping_buffers);

fn too_little_memory_gives_both_figures_and_leaves_the_device_usable(stream: &Stream) {
    let (total, mut keys) = (stream.device().info().memory_bytes, upload(stream, &[2u32, 1]));
    let Err(Error::OutOfMemory { needed, free, .. }) = Buffer::<u8>::zeroed(stream, total) else {
        panic!()
    };
    assert!(needed == total && 0 < free && free < total);
    let Err(Error::OutOfMemory { needed, .. }) = SortPairs::<u32, u32>::new(stream, total) else {
        panic!()
    };
    assert!((8 * total..9 * total).contains(&needed));
    assert!(matches!(Buffer::<u64>::zeroed(stream, usize::MAX), Err(Error::OutOfMemory { .. })));

    Sort::new(stream, 2).unwrap().run_in_place(&mut keys, UP).unwrap();
    assert_eq!(keys.to_vec().unwrap(), [1, 2]);
}
on_each_device!(too_little_memory_gives_both_figures_and_leaves_the_device_usable);

fn more_than_a_plan_can_take(stream: &Stream) {
    let mut items = upload(stream, &[1u32; 3]);
    let errors = [
        Scan::new(stream, Sum, 2).unwrap().inclusive_in_place(&mut items),
        Reduce::new(stream, Sum, 2).unwrap().run(&items).map(drop),
        Sort::new(stream, 2).unwrap().run_in_place(&mut items, UP),
    ];
    for error in errors {
        assert!(matches!(error, Err(Error::OverCapacity { len: 3, capacity: 2, .. })), "{error:?}");
    }
    assert!(matches!(Argsort::<u32, u32>::new(stream, (1 << 32) + 1), Err(Error::TooLong { .. })));
    assert!(matches!(Sort::<u64>::new(stream, usize::MAX), Err(Error::TooLong { .. })));
    assert!(matches!(Scan::<u32, _>::new(stream, Sum, usize::MAX), Err(Error::TooLong { .. })));
}
on_each_device!(more_than_a_plan_can_take);

fn ranges_and_addresses(stream: &Stream) {
    let mut items = upload(stream, &[1u32, 2, 3]);
    let (two, one) = (2, 1);
    for error in
        [items.slice(..4), items.slice(4..), items.slice(two..one), items.slice(..=usize::MAX)]
    {
        assert!(matches!(error, Err(Error::OutOfRange { len: 3, .. })), "{error:?}");
    }
    let address = items.as_slice().address();
    for (address, len) in [(0, 1), (address + 2, 1), (address, usize::MAX)] {
        // SAFETY: the slice is refused, and never used.
        let slice = unsafe { Slice::<u32>::from_raw_parts(stream, address, len) };
        assert!(matches!(slice, Err(Error::BadAddress { .. })));
    }

    let (mut first, rest) = items.as_slice_mut().split_at(1).unwrap();
    first.copy_from(rest.as_slice().slice(1..).unwrap()).unwrap();
    assert_eq!(items.to_vec().unwrap(), [3, 2, 3]);
}
on_each_device!(ranges_and_addresses);

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_that_is_not_there() {
    let count = Device::list().unwrap().len();
    assert!(matches!(Device::cuda(count), Err(Error::NoSuchGpu { index, .. }) if index == count));
}
