//! Top-k, against the front of a stable sort.

use warpwise::{Axis, AxisTopK, Buffer, Device, Error, Order, SegmentedTopK, Stream, TopK, bf16};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item, along, gather, keys};
use crate::support::{
    assert_front, assert_same, axis, narrowed, padded, poison, poisoned, random, upload,
};

const CHUNK: usize = 1 << 15;
const ORDERS: [Order; 2] = [Order::Descending, Order::Ascending];

fn best<T: Item>(items: &[T], k: usize, order: Order) -> Vec<usize> {
    // A sort of all of a long line would take minutes.
    let mut best = Vec::new();
    for start in (0..items.len()).step_by(CHUNK) {
        let last = best.last().filter(|_| best.len() == k).map(|&last| items[last]);
        let is_better =
            |item| last.is_none_or(|last| reference::compare(item, last, order).is_lt());
        best.extend(
            (start..items.len().min(start + CHUNK)).filter(|&index| is_better(items[index])),
        );
        best = reference::argsort(&gather(items, &best), order)
            .into_iter()
            .take(k)
            .map(|at| best[at])
            .collect();
    }
    best
}

fn check_along<T: Item>(stream: &Stream, items: &[T], shape: [usize; 3], k: usize, order: Order) {
    let (case, len) = (format!("{shape:?}, k = {k}, {order:?}"), shape[0] * k * shape[2]);
    let input = upload(stream, &padded(1, items));
    let (mut values, mut indices) = (poisoned(stream, len + 3), poisoned::<u32>(stream, len + 3));
    let mut plan = AxisTopK::new(stream, axis(shape), k).unwrap();
    let outputs = (values.slice_mut(..len).unwrap(), indices.slice_mut(..len).unwrap());
    plan.run(input.slice(1..=items.len()).unwrap(), outputs.0, outputs.1, order).unwrap();
    assert_front(&indices, &along(items, shape, k, |line| narrowed(&best(line, k, order))), &case);
    assert_front(
        &values,
        &along(items, shape, k, |line| gather(line, &best(line, k, order))),
        &case,
    );
}

for_each_type!(each_route_gives_the_front_of_a_stable_sort on one_emulator: i8 bf16 f32 i64);
fn each_route_gives_the_front_of_a_stable_sort<T: Item>(stream: &Stream) {
    let cases: [([usize; 3], &[usize]); 9] = [
        ([0, 5, 1], &[2]),
        ([3, 0, 2], &[0]),
        ([70, 1, 1], &[0, 1]),
        ([9, 33, 3], &[1, 7, 33]),
        ([21, 256, 1], &[8, 255]),
        ([2, 1025, 2], &[1, 100, 1025]),
        ([2, 20_011, 1], &[1, 50, 2048]),
        ([1, 9001, 1], &[2049, 9001]),
        ([1, 8500, 2], &[2049]),
    ];
    for (number, (shape, ks)) in cases.into_iter().enumerate() {
        let items = keys::<T>(shape.iter().product(), if number % 3 == 0 { 200 } else { 100_000 });
        ks.iter()
            .zip(ORDERS.iter().cycle())
            .for_each(|(&k, &order)| check_along(stream, &items, shape, k, order));
    }
}

on_each_device!(the_order_of_the_input_and_its_ties_do_not_matter, two_emulators);
fn the_order_of_the_input_and_its_ties_do_not_matter(stream: &Stream) {
    let arrangements: [fn(usize) -> f32; 4] = [
        |index| index as f32,
        |_| 1.5,
        |index| if index % 997 == 5 { index as f32 } else { f32::NEG_INFINITY },
        |index| [0.0, -0.0, f32::NAN, 1.0 + f32::EPSILON * (index % 64) as f32][index % 4],
    ];
    for arrangement in arrangements {
        for (shape, k) in [([20, 200, 1], 6), ([1, 30_000, 1], 40), ([1, 12_000, 1], 3000)] {
            let items: Vec<f32> = (0..shape[0] * shape[1]).map(arrangement).collect();
            check_along(stream, &items, shape, k, Order::Descending);
        }
    }
}

for_each_type!(the_grid_filters_lines_of_a_quarter_million on one_emulator: u8 f16 u32 f64);
fn the_grid_filters_lines_of_a_quarter_million<T: Item>(stream: &Stream) {
    let shape = if size_of::<T>() == 4 { [1, 262_200, 2] } else { [1, 270_001, 1] };
    check_along(stream, &keys::<T>(shape[1] * shape[2], 50_000), shape, 70, Order::Descending);
}

for_each_type!(a_large_k_of_a_long_line_is_sorted_from_what_the_grid_keeps on one_emulator: i8 bf16 f32);
fn a_large_k_of_a_long_line_is_sorted_from_what_the_grid_keeps<T: Item>(stream: &Stream) {
    let items = keys::<T>(400_003, 50_000);
    check_along(stream, &items, [1, items.len(), 1], 2049, Order::Descending);
}

#[test]
#[ignore = "needs a GPU"]
fn any_k_of_a_long_line_in_any_order() {
    let (stream, len) = (&crate::devices::gpu(), 3_000_001);
    let ascending = (0..len).map(|index| index as f32).collect();
    for items in [keys::<f32>(len, 1 << 22), ascending, vec![1.5; len]] {
        for k in [2049, 10_000, 100_000, 200_000] {
            check_along(stream, &items, [1, len, 1], k, Order::Descending);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn long_lines_and_many() {
    let stream = &crate::devices::gpu();
    let shapes = [
        [1, 30_000_001, 1],
        [64, 131_072, 1],
        [9, 1_000_003, 1],
        [3000, 5000, 1],
        [2, 300_000, 17],
    ];
    for shape in shapes {
        for k in [1, 50, 2048, 2049] {
            let len = shape.iter().product();
            check_along(stream, &keys::<f32>(len, 1 << 22), shape, k, Order::Descending);
            check_along(stream, &keys::<bf16>(len, 1 << 16), shape, k, Order::Ascending);
        }
    }
}

on_each_device!(a_plan_takes_shorter_inputs_and_either_output_alone, one_emulator);
fn a_plan_takes_shorter_inputs_and_either_output_alone(stream: &Stream) {
    for (capacity, k) in [(12_000, 5), (12_000, 2100), (1 << 20, 2100)] {
        let mut plan = TopK::<i32>::new(stream, capacity, k).unwrap();
        for len in [12_000, k, 2500] {
            let items = keys::<i32>(len, 5000);
            let (input, expected) = (upload(stream, &items), best(&items, k, Order::Ascending));
            let (mut values, mut indices) = (poisoned(stream, k), poisoned(stream, k));
            plan.values(&input, &mut values, Order::Ascending).unwrap();
            plan.indices(&input, &mut indices, Order::Ascending).unwrap();
            assert_front(&values, &gather(&items, &expected), len);
            assert!(
                indices
                    .to_vec()
                    .unwrap()
                    .into_iter()
                    .eq(expected.iter().map(|&index| index as u64))
            );
        }
    }
}

for_each_type!(a_segment_gives_what_it_has on one_emulator: u16 f32 u64);
fn a_segment_gives_what_it_has<T: Item>(stream: &Stream) {
    let mut lens = vec![0, 3, 1, 0, 1024, 1025, 9000, 40, 2];
    lens.extend(random(300, |rng| usize::from(u8::summand(rng)) % 20));
    for (k, longest) in
        [(0, 0), (7, if size_of::<T>() == 4 { 270_000 } else { 0 }), (1500, 0), (2049, 0)]
    {
        let lens = [&lens[..if k > 7 { 9 } else { lens.len() }], &[longest, 5]].concat();
        let offsets = reference::offsets(4, &lens);
        let items = keys::<T>(offsets[lens.len()] + 3, 30_000);
        let (mut values, mut indices) =
            (poisoned(stream, lens.len() * k), poisoned::<u32>(stream, lens.len() * k));
        let mut plan = SegmentedTopK::new(stream, items.len(), lens.len(), k).unwrap();
        let (input, on_device) = (upload(stream, &items), upload(stream, &narrowed(&offsets)));
        plan.run(&input, &on_device, &mut values, &mut indices, Order::Descending).unwrap();

        let mut expected = (vec![poison(); lens.len() * k], vec![poison(); lens.len() * k]);
        for (segment, ends) in offsets.windows(2).enumerate() {
            for (rank, index) in
                best(&items[ends[0]..ends[1]], k, Order::Descending).into_iter().enumerate()
            {
                (expected.0[segment * k + rank], expected.1[segment * k + rank]) =
                    (items[ends[0] + index], index as u32);
            }
        }
        assert_front(&indices, &expected.1, k);
        assert_front(&values, &expected.0, k);
    }
}

on_each_device!(bad_offsets_are_reported_and_nothing_is_written, one_emulator);
fn bad_offsets_are_reported_and_nothing_is_written(stream: &Stream) {
    let input = upload(stream, &keys::<u32>(300_000, 99));
    for k in [3, 2049] {
        let (mut plan, mut values) =
            (SegmentedTopK::<u32>::new(stream, 300_000, 2, k).unwrap(), poisoned(stream, 2 * k));
        let mut run = |offsets: [u64; 3]| {
            plan.values(&input, &upload(stream, &offsets), &mut values, Order::Ascending)
        };
        assert!(matches!(run([0, 290_000, 5]), Err(Error::OffsetFalls { index: 2, .. })));
        assert!(matches!(run([0, u64::MAX, 5]), Err(Error::OffsetPastEnd { index: 1, .. })));
        assert_front(&values, &[], k);
    }
}

#[test]
fn bad_sizes_are_named() {
    let stream = &Device::emulator().stream().unwrap();
    let error = TopK::<u32>::new(stream, 3, 4).unwrap_err();
    assert_eq!(error.to_string(), "k is 4, and there are only 3 items to choose from");
    let (input, mut output) = (upload(stream, &[1u32, 2]), Buffer::zeroed(stream, 3).unwrap());
    let short =
        TopK::<u32>::new(stream, 9, 3).unwrap().values(&input, &mut output, Order::Ascending);
    assert!(matches!(short, Err(Error::KTooLarge { k: 3, len: 2, .. })));
    let wrong =
        TopK::<u32>::new(stream, 9, 2).unwrap().values(&input, &mut output, Order::Ascending);
    assert!(matches!(wrong, Err(Error::LengthMismatch { expected: 2, found: 3, .. })));
    let too_long = TopK::<u8, u32>::scratch_bytes(stream.device(), (1 << 32) + 1, 1);
    assert!(matches!(too_long, Err(Error::TooLong { .. })));
    let too_many = SegmentedTopK::<u8>::scratch_bytes(stream.device(), 9, 9, usize::MAX);
    assert!(matches!(too_many, Err(Error::BadShape { .. })));
}

#[test]
fn scratch_is_at_most_15_percent_of_the_input() {
    fn check<T: Item>(device: &Device) {
        for shape in [
            [1, 1 << 33, 1],
            [1, 1 << 18, 1],
            [1, 1 << 17, 1],
            [64, 131_072, 1],
            [3, 300_000, 7],
            [9, 4096, 1],
        ] {
            for k in [1, 2048] {
                let bytes = AxisTopK::<T>::scratch_bytes(device, axis(shape), k).unwrap();
                assert!(bytes * 100 <= 15 * axis(shape).items() * size_of::<T>(), "{shape:?}");
            }
        }
    }
    let device = Device::emulator();
    [check::<u8>, check::<bf16>, check::<f32>, check::<u64>]
        .iter()
        .for_each(|check| check(&device));
}

#[test]
fn on_host_slices() {
    let items = [3.0, f32::NAN, 9.0, 3.0, -0.0, 0.0];
    assert_eq!(warpwise::top_k(&items, 4, Order::Descending).unwrap().1, [1, 2, 0, 3]);
    assert_same(&warpwise::top_k(&items, 2, Order::Ascending).unwrap().0, &[-0.0, 0.0], "zeros");
    let columns = Axis::new(&[3, 2], 0).unwrap();
    assert_eq!(warpwise::axis_top_k(&items, columns, 1, Order::Ascending).unwrap().1, [2, 2]);
    let found =
        warpwise::segmented_top_k(&[5, 7, 6, 1], &[0, 3, 3, 4], usize::MAX, Order::Descending);
    assert_eq!(found, Ok((vec![7, 6, 5, 1], vec![1, 2, 0, 0])));
}
