//! Floats by value, against a stable sort that compares them with `partial_cmp`.

use std::cmp::Ordering;

use rand::RngExt;
use warpwise::{
    ArgReduce, Argsort, AxisArgsort, AxisSort, AxisTopK, Error, FloatOrder, Order, Search,
    SegmentedArgsort, SegmentedTopK, Sort, Stream,
};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::{Item, along, gather, offsets};
use crate::support::{assert_front, axis, narrowed, poison, poisoned, random, upload};

type Ranking = (Order, FloatOrder);

pub const RANKINGS: [Ranking; 3] = [
    (Order::Ascending, FloatOrder::Values),
    (Order::Descending, FloatOrder::Values),
    (Order::Descending, FloatOrder::NansLast),
];

fn compare<T: Item>(a: T, b: T, ranking: Ranking) -> Ordering {
    let nans = a.is_nan().cmp(&b.is_nan());
    match (ranking, a.partial_cmp(&b)) {
        ((Order::Ascending, _), numbers) => numbers.unwrap_or(nans),
        ((_, FloatOrder::NansLast), None) => nans,
        (_, numbers) => numbers.unwrap_or(nans).reverse(),
    }
}

pub fn argsort<T: Item>(keys: &[T], ranking: Ranking) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..keys.len()).collect();
    indices.sort_by(|&a, &b| compare(keys[a], keys[b], ranking));
    indices
}

/// Zeros of both signs and NaNs of many kinds are each one item in `rarity`.
pub fn keys<T: Item>(len: usize, rarity: u32) -> Vec<T> {
    let specials = random(1 << 14, |rng| T::any(rng, true));
    let pool = |is_wanted: fn(&T) -> bool| specials.iter().copied().filter(is_wanted).collect();
    let pools: [Vec<T>; 2] = [pool(|key| *key == T::zeroed()), pool(|key| key.is_nan())];
    random(len, |rng| match pools.get(rng.random_range(0..rarity) as usize) {
        Some(pool) if !pool.is_empty() => pool[rng.random_range(0..pool.len())],
        _ => T::summand(rng).plus(T::any(rng, false)),
    })
}

fn check_axis<T: Item>(stream: &Stream, shape: [usize; 3], keys: &[T], ranking: Ranking) {
    let (case, (order, floats)) = (format!("{shape:?} {ranking:?}"), ranking);
    let (input, len) = (upload(stream, keys), shape[1]);
    let first = |k: usize| {
        let order_of = |line: &[T]| argsort(line, ranking)[..k].to_vec();
        let values = along(keys, shape, k, |line| gather(line, &order_of(line)));
        (values, along(keys, shape, k, |line| narrowed(&order_of(line))))
    };
    let (values, indices) = first(len);
    let (mut sorted, mut places) = (poisoned(stream, keys.len()), poisoned(stream, keys.len()));
    let mut sort = AxisSort::new(stream, axis(shape)).unwrap();
    sort.set_float_order(floats).unwrap();
    sort.run(&input, &mut sorted, order).unwrap();
    assert_front(&sorted, &values, &case);
    let mut sort = AxisArgsort::new(stream, axis(shape)).unwrap();
    sort.set_float_order(floats).unwrap();
    sort.run(&input, &mut places, order).unwrap();
    assert_front(&places, &indices, &case);

    for k in [len.min(3), len * 3 / 5] {
        let (values, indices) = first(k);
        let (mut best, mut places) =
            (poisoned(stream, values.len()), poisoned(stream, values.len()));
        let mut top = AxisTopK::new(stream, axis(shape), k).unwrap();
        top.set_float_order(floats).unwrap();
        top.run(&input, &mut best, &mut places, order).unwrap();
        assert_front(&best, &values, format!("{case}, top {k}"));
        assert_front(&places, &indices, format!("{case}, top {k}"));
    }
}

for_each_type!(lines_within_a_warp_or_a_block on one_emulator: i16 bf16 f32 f64);
fn lines_within_a_warp_or_a_block<T: Item>(stream: &Stream) {
    let shapes =
        [[0, 5, 1], [3, 0, 1], [1, 1, 1], [2100, 9, 1], [2, 70, 3], [1, 4097, 2], [2, 9001, 1]];
    for (shape, ranking) in shapes.into_iter().zip(RANKINGS.into_iter().cycle()) {
        check_axis(stream, shape, &keys::<T>(shape.iter().product(), 5), ranking);
    }
}

on_each_device!(a_line_across_blocks, one_emulator);
fn a_line_across_blocks(stream: &Stream) {
    const LEN: usize = (1 << 18) + 77;
    // The best are a few NaNs and then zeros, from all along the line.
    let keys: Vec<f32> =
        keys::<f32>(LEN, 900).into_iter().map(|key| if key > 0.0 { -key } else { key }).collect();
    let (ranking @ (order, floats), k) = (RANKINGS[1], 500);
    let mut places = poisoned(stream, k);
    let mut top = AxisTopK::new(stream, axis([1, LEN, 1]), k).unwrap();
    top.set_float_order(floats).unwrap();
    top.indices(&upload(stream, &keys), &mut places, order).unwrap();
    assert_front(&places, &narrowed(&argsort(&keys, ranking)[..k]), k);
}

#[test]
#[ignore = "needs a GPU"]
fn many_long_lines_and_segments() {
    let stream = &crate::devices::gpu();
    let shapes =
        [[1, 5_000_001, 1], [3, 300_001, 1], [1, 270_000, 2], [7, 1 << 18, 1], [99_999, 31, 1]];
    for (shape, ranking) in shapes.into_iter().zip(RANKINGS.into_iter().cycle()) {
        check_axis(stream, shape, &keys::<f32>(shape.iter().product(), 5), ranking);
        check_segments::<f64>(stream, &[shape[1], 0, 5, 40_000, shape[0]], ranking);
    }
}

fn check_segments<T: Item>(stream: &Stream, lens: &[usize], ranking @ (order, floats): Ranking) {
    const OUTSIDE: usize = 20;
    const K: usize = 6;
    let offsets = offsets(OUTSIDE, lens);
    let keys = keys::<T>(offsets[lens.len()] + OUTSIDE, 4);
    let (input, on_device) = (upload(stream, &keys), upload(stream, &narrowed(&offsets)));
    let orders: Vec<_> = [&[0], &offsets[..], &[keys.len()]]
        .concat()
        .windows(2)
        .map(|ends| narrowed(&argsort(&keys[ends[0]..ends[1]], ranking)))
        .collect();

    let mut places = poisoned(stream, keys.len());
    let mut sort = SegmentedArgsort::new(stream, keys.len(), lens.len()).unwrap();
    sort.set_float_order(floats).unwrap();
    sort.run(&input, &on_device, &mut places, order).unwrap();
    assert_front(&places, &orders.concat(), "the sort");

    let mut places = poisoned(stream, lens.len() * K);
    let mut top = SegmentedTopK::new(stream, keys.len(), lens.len(), K).unwrap();
    top.set_float_order(floats).unwrap();
    top.indices(&input, &on_device, &mut places, order).unwrap();
    let best = |order: &Vec<u32>| [&order[..], &[poison(); K]].concat()[..K].to_vec();
    assert_front(
        &places,
        &orders[1..=lens.len()].iter().flat_map(best).collect::<Vec<_>>(),
        "the top",
    );
}

for_each_type!(segments on one_emulator: f16 f64);
fn segments<T: Item>(stream: &Stream) {
    let many: Vec<_> = random(700, |rng| rng.random_range(0..9));
    let cases = [&[][..], &[0, 9000, 0, 3, 1, 500], &[many, vec![0; 5000], vec![70]].concat()];
    for (lens, ranking) in cases.into_iter().zip(RANKINGS) {
        check_segments::<T>(stream, lens, ranking);
    }
}

on_each_device!(bad_offsets_leave_the_outputs_alone, one_emulator);
fn bad_offsets_leave_the_outputs_alone(stream: &Stream) {
    let (input, mut places) = (upload(stream, &keys::<f32>(99, 2)), poisoned::<u32>(stream, 99));
    let mut sort = SegmentedArgsort::new(stream, 99, 2).unwrap();
    sort.set_float_order(FloatOrder::Values).unwrap();
    let outcome = sort.run(&input, &upload(stream, &[0u32, 900, 5]), &mut places, Order::Ascending);
    assert!(matches!(outcome, Err(Error::OffsetPastEnd { index: 1, .. })));
    assert_front(&places, &[], "the indices");
}

for_each_type!(a_search_finds_the_ends_of_equal_values on one_emulator: u8 f16 f64);
fn a_search_finds_the_ends_of_equal_values<T: Item>(stream: &Stream) {
    for (len, ranking @ (order, floats)) in [9001, 40, 3000].into_iter().zip(RANKINGS) {
        let (all, queries) = (keys::<T>(len, 5), keys::<T>(700, 5));
        let sorted = gather(&all, &argsort(&all, ranking));
        let expected = |is_before: fn(Ordering) -> bool| {
            let place =
                |&query| sorted.partition_point(|&key| is_before(compare(key, query, ranking)));
            narrowed(&queries.iter().map(place).collect::<Vec<_>>())
        };
        let (keys, sought) = (upload(stream, &sorted), upload(stream, &queries));
        let (mut search, mut places) = (Search::new(stream, len).unwrap(), poisoned(stream, 700));
        search.set_float_order(floats);
        search.lower_bound(&keys, &sought, &mut places, order).unwrap();
        assert_front(&places, &expected(Ordering::is_lt), len);
        search.upper_bound(&keys, &sought, &mut places, order).unwrap();
        assert_front(&places, &expected(Ordering::is_le), len);
    }
}

on_each_device!(the_first_zero_is_the_least_and_the_greatest, one_emulator);
fn the_first_zero_is_the_least_and_the_greatest(stream: &Stream) {
    let input = upload(stream, &[0.0, -0.0, 1.0, -0.0, 0.0, -1.0f32]);
    let (mut plan, mut places) =
        (ArgReduce::new(stream, axis([2, 3, 1])).unwrap(), poisoned(stream, 2));
    for (floats, least, greatest) in [(FloatOrder::Bits, 1, 1), (FloatOrder::Values, 0, 0u32)] {
        plan.set_float_order(floats);
        plan.argmin(&input, &mut places).unwrap();
        assert_front(&places, &[least, 2], "the least");
        plan.argmax(&input, &mut places).unwrap();
        assert_front(&places, &[2, greatest], "the greatest");
    }
}

on_each_device!(a_sort_by_value_refuses_what_it_cannot_do, one_emulator);
fn a_sort_by_value_refuses_what_it_cannot_do(stream: &Stream) {
    let (mut keys, mut places) = (upload(stream, &[0.0, -0.0f32]), poisoned::<u32>(stream, 2));
    let mut sort = Sort::new(stream, 2).unwrap();
    sort.set_float_order(FloatOrder::Values).unwrap();
    let outcome = sort.run_in_place(&mut keys, Order::Ascending);
    assert!(matches!(outcome, Err(Error::Overlap { .. })));

    let mut sort = Argsort::new(stream, 2).unwrap();
    sort.set_float_order(FloatOrder::Values).unwrap();
    let count = upload(stream, &[1u64]);
    let outcome = sort.with_len(&count).unwrap().run(&keys, &mut places, Order::Ascending);
    assert!(matches!(outcome, Err(Error::NotByValue { setting: "`with_len`", .. })));
    sort.set_bits(3..).unwrap();
    let outcome = sort.run(&keys, &mut places, Order::Ascending);
    assert!(matches!(outcome, Err(Error::NotByValue { setting: "`set_bits`", .. })));
    assert_front(&keys, &[0.0, -0.0], "the keys");
    assert_front(&places, &[], "the indices");
}
