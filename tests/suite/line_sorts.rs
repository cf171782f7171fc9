//! Sorts along an axis and of segments, against a stable sort of each line.

use std::fmt::Debug;

use bytemuck::Pod;
use warpwise::{
    Axis, AxisArgsort, AxisSort, AxisSortPairs, Error, Order, SegmentedArgsort, SegmentedSort,
    SegmentedSortPairs, SortPairs, Stream, bf16,
};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item, along, argsort, gather, keys};
use crate::support::{assert_front, axis, narrowed, poisoned, random, upload};

/// For each place of the sorted array, the flat index of its item.
fn origins<T: Item>(items: &[T], lines: &[Vec<usize>], order: Order) -> Vec<usize> {
    let mut origins: Vec<usize> = (0..items.len()).collect();
    for line in lines {
        line.iter()
            .zip(argsort(&gather(items, line), order))
            .for_each(|(&place, at)| origins[place] = line[at]);
    }
    origins
}

fn values<V: Pod>(len: usize) -> Vec<V> {
    let bytes = random(len * size_of::<V>(), u8::summand);
    (0..len)
        .map(|at| bytemuck::pod_read_unaligned(&bytes[at * size_of::<V>()..][..size_of::<V>()]))
        .collect()
}

fn check_argsort<T: Item>(stream: &Stream, items: &[T], shape: [usize; 3], order: Order) {
    let (input, len) = (upload(stream, items), items.len());
    let (mut sorted, mut indices) = (poisoned(stream, len), poisoned::<u32>(stream, len));
    AxisArgsort::new(stream, axis(shape))
        .unwrap()
        .run_with_keys(&input, &mut sorted, &mut indices, order)
        .unwrap();
    let case = format!("{shape:?}, {order:?}");
    assert_front(
        &indices,
        &along(items, shape, shape[1], |line| narrowed(&argsort(line, order))),
        &case,
    );
    assert_front(&sorted, &gather(items, &origins(items, &reference::lines(shape), order)), &case);
}

fn check_pairs<T: Item, V: Pod + Debug>(stream: &Stream, items: &[T], shape: [usize; 3]) {
    let (values, origins) =
        (values::<V>(items.len()), origins(items, &reference::lines(shape), Order::Ascending));
    let (mut keys, mut moved) = (upload(stream, items), upload(stream, &values));
    AxisSortPairs::new(stream, axis(shape))
        .unwrap()
        .run_in_place(&mut keys, &mut moved, Order::Ascending)
        .unwrap();
    assert_front(&keys, &gather(items, &origins), format!("{shape:?}"));
    assert_front(&moved, &gather(&values, &origins), format!("{shape:?}"));
}

for_each_type!(rows_of_every_class_are_sorted_stably on one_emulator: u8 bf16 f32 i64);
fn rows_of_every_class_are_sorted_stably<T: Item>(stream: &Stream) {
    let lens = [0, 1, 2, 3, 7, 16, 31, 32, 33, 100, 256, 300, 1024, 1025, 4096, 8000, 8193];
    for (len, order) in
        lens.into_iter().zip([Order::Ascending, Order::Descending].into_iter().cycle())
    {
        let rows = (4200 / len.max(1)).max(2);
        check_argsort(
            stream,
            &keys::<T>(rows * len, if len % 3 == 0 { 50 } else { 50_000 }),
            [rows, len, 1],
            order,
        );
    }
}

on_each_device!(keys_that_differ_in_few_bits_or_only_in_low_ones_are_sorted, one_emulator);
fn keys_that_differ_in_few_bits_or_only_in_low_ones_are_sorted(stream: &Stream) {
    for mask in [0, 0xff << 20, 0x7fff_ffff, 1 << 63 | 0xf, u64::MAX] {
        for shape in [[130, 20, 1], [2, 2000, 1]] {
            let items =
                random(shape[0] * shape[1], |rng| u64::summand(rng) & mask | !mask & 1 << 40);
            check_argsort(stream, &items, shape, Order::Ascending);
        }
    }
}

on_each_device!(keys_that_share_their_top_digit_are_sorted_in_ties_of_any_length, one_emulator);
fn keys_that_share_their_top_digit_are_sorted_in_ties_of_any_length(stream: &Stream) {
    // Each tie is spread over its row, so that no neighbours give it away.
    for (tie, shape) in [2, 7, 9, 17, 40].into_iter().flat_map(|tie| {
        [[20, 31, 1], [9, 200, 1], [2, 1024, 1], [1, 1500, 2]].map(|shape| (tie, shape))
    }) {
        let (ties, noise) =
            (usize::div_ceil(shape[1], tie), random(shape.iter().product(), u64::summand));
        let keys = |low_bits: u64| {
            let top = |at: usize| u64::MAX / ties as u64 * (at / shape[2] % ties) as u64;
            noise.iter().enumerate().map(move |(at, noise)| top(at) >> 45 << 45 | noise & low_bits)
        };
        let narrow: Vec<u32> = keys(0x1f << 32).map(|key| (key >> 32) as u32).collect();
        check_argsort(stream, &narrow, shape, Order::Ascending);
        check_argsort(stream, &keys(1 << 36 | 3).collect::<Vec<_>>(), shape, Order::Descending);
    }
}

on_each_device!(any_axis_is_sorted, two_emulators);
fn any_axis_is_sorted(stream: &Stream) {
    for shape in
        [[0, 3, 2], [3, 1, 4], [700, 3, 2], [2, 70, 130], [1, 2, 3000], [1, 8300, 2], [1, 900, 1]]
    {
        let items = keys::<i32>(shape.iter().product(), 3000);
        check_argsort(stream, &items, shape, Order::Descending);
        check_pairs::<_, u64>(stream, &keys::<i16>(items.len(), 3000), shape);

        let (input, mut sorted, mut indices) = (
            upload(stream, &items),
            poisoned(stream, items.len()),
            poisoned::<u64>(stream, items.len()),
        );
        AxisSort::new(stream, axis(shape))
            .unwrap()
            .run(&input, &mut sorted, Order::Ascending)
            .unwrap();
        assert_front(
            &sorted,
            &gather(&items, &origins(&items, &reference::lines(shape), Order::Ascending)),
            "keys",
        );
        AxisArgsort::new(stream, axis(shape))
            .unwrap()
            .run(&input, &mut indices, Order::Ascending)
            .unwrap();
        let wide = |line: &[i32]| {
            argsort(line, Order::Ascending).into_iter().map(|at| at as u64).collect()
        };
        assert_front(&indices, &along(&items, shape, shape[1], wide), "indices");
    }
}

on_each_device!(values_are_of_any_type, one_emulator);
fn values_are_of_any_type(stream: &Stream) {
    fn check<V: Pod + Debug>(stream: &Stream) {
        let items = keys::<f32>(1500, 400);
        check_pairs::<_, V>(stream, &items, [5, 100, 3]);
        let (values, order) = (values::<V>(1500), argsort(&items, Order::Descending));
        let (mut sorted, mut moved) = (poisoned(stream, 1500), poisoned(stream, 1500));
        let mut plan = SortPairs::new(stream, 2000).unwrap();
        plan.run(
            &upload(stream, &items),
            &upload(stream, &values),
            &mut sorted,
            &mut moved,
            Order::Descending,
        )
        .unwrap();
        assert_front(&moved, &gather(&values, &order), std::any::type_name::<V>());
    }
    let checks = [
        check::<()>,
        check::<u8>,
        check::<bf16>,
        check::<[u8; 3]>,
        check::<f32>,
        check::<[u16; 4]>,
        check::<[u64; 5]>,
        check::<u128>,
    ];
    checks.iter().for_each(|check| check(stream));
}

fn check_segments<T: Item>(stream: &Stream, items: &[T], offsets: &[usize]) {
    let ends = [&[0], offsets, &[items.len()]].concat();
    let lines: Vec<Vec<usize>> = ends.windows(2).map(|ends| (ends[0]..ends[1]).collect()).collect();
    let (origins, len) = (origins(items, &lines, Order::Descending), items.len());
    let (input, on_device) = (upload(stream, items), upload(stream, &narrowed(offsets)));

    let mut indices = poisoned::<u32>(stream, len);
    SegmentedArgsort::new(stream, len, offsets.len())
        .unwrap()
        .run(&input, &on_device, &mut indices, Order::Descending)
        .unwrap();
    let starts = lines.iter().flat_map(|line| line.iter().map(|_| line[0]));
    assert_front(
        &indices,
        &origins
            .iter()
            .zip(starts)
            .map(|(origin, start)| (origin - start) as u32)
            .collect::<Vec<_>>(),
        len,
    );

    let (values, mut keys) = (values::<u32>(len), upload(stream, items));
    let mut moved = upload(stream, &values);
    let mut plan = SegmentedSortPairs::new(stream, len + 9, offsets.len()).unwrap();
    plan.run_in_place(&mut keys, &mut moved, &on_device, Order::Descending).unwrap();
    assert_front(&keys, &gather(items, &origins), len);
    assert_front(&moved, &gather(&values, &origins), len);
}

for_each_type!(segments_of_any_lengths_are_sorted_in_one_call on two_emulators: f16 u32);
fn segments_of_any_lengths_are_sorted_in_one_call<T: Item>(stream: &Stream) {
    let mut lens = vec![0, 1, 8192, 0, 9000, 1500, 2];
    lens.extend(random(2200, |rng| usize::from(u8::summand(rng)) % 5));
    let offsets = reference::offsets(5, &lens);
    check_segments(stream, &keys::<T>(offsets[lens.len()] + 70, 20_000), &offsets);
    check_segments(stream, &keys::<T>(9000, 1), &[]);
    check_segments::<T>(stream, &[], &[0, 0]);
}

#[test]
#[ignore = "needs a GPU"]
fn long_rows_and_segments() {
    let stream = &crate::devices::gpu();
    for shape in
        [[64, 131_072, 1], [300, 32_768, 1], [2, 4_200_000, 1], [3, 2_000_000, 1], [1, 100_000, 50]]
    {
        let len = shape.iter().product();
        check_argsort(stream, &keys::<f32>(len, len), shape, Order::Ascending);
        check_argsort(stream, &keys::<bf16>(len, 1 << 16), shape, Order::Descending);
        check_pairs::<_, u64>(stream, &keys::<u8>(len, 256), shape);
    }
    let lens = random(300_000, |rng| (1 << 22) / (1 + u32::summand(rng) as usize % (1 << 22)));
    let offsets = reference::offsets(0, &[&lens[..], &[3_000_000]].concat());
    check_segments(stream, &keys::<f64>(offsets[300_001], 1 << 22), &offsets);
}

on_each_device!(bad_offsets_are_reported_and_nothing_is_sorted, one_emulator);
fn bad_offsets_are_reported_and_nothing_is_sorted(stream: &Stream) {
    let items = keys::<u32>(20_000, 999);
    let (mut plan, mut keys) =
        (SegmentedSort::new(stream, 20_000, 2).unwrap(), upload(stream, &items));
    let mut run =
        |offsets: &[u32]| plan.run_in_place(&mut keys, &upload(stream, offsets), Order::Ascending);
    assert!(matches!(run(&[0, 19_000, 5]), Err(Error::OffsetFalls { index: 2, .. })));
    assert!(matches!(run(&[20_001]), Err(Error::OffsetPastEnd { index: 0, .. })));
    assert!(matches!(run(&[0, 1, 2, 3]), Err(Error::TooManySegments { segments: 3, .. })));
    assert_front(&keys, &items, "untouched");
}

#[test]
fn on_host_slices() {
    let (mut keys, mut names) = ([3, 1, 2, 9, 8, 7], *b"abcdef");
    let columns = Axis::new(&[3, 2], 0).unwrap();
    assert_eq!(
        warpwise::axis_argsort(&keys, columns, Order::Ascending),
        Ok(vec![1, 0, 0, 2, 2, 1])
    );
    assert_eq!(
        warpwise::segmented_argsort(&keys, &[0, 2, 6], Order::Ascending),
        Ok(vec![1, 0, 0, 3, 2, 1])
    );
    warpwise::axis_sort_pairs(&mut keys, &mut names, Axis::rows(2, 3).unwrap(), Order::Ascending)
        .unwrap();
    assert_eq!((keys, &names), ([1, 2, 3, 7, 8, 9], b"bcafed"));
    warpwise::segmented_sort_pairs(&mut keys, &mut names, &[0, 2, 6], Order::Descending).unwrap();
    assert_eq!((keys, &names), ([2, 1, 9, 8, 7, 3], b"cbdefa"));
    warpwise::axis_sort(&mut keys, columns, Order::Ascending).unwrap();
    warpwise::segmented_sort(&mut keys, &[1], Order::Ascending).unwrap();
    assert_eq!(keys, [2, 1, 3, 7, 8, 9]);
    let wrong = warpwise::axis_sort(&mut keys[1..], columns, Order::Ascending);
    assert!(matches!(wrong, Err(Error::LengthMismatch { expected: 6, found: 5, .. })));
}
