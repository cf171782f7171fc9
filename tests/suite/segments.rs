//! Segmented scan and reduce, reduce by key, and run-length encoding.

use std::fmt::Debug;

use bytemuck::Pod;
use rand::RngExt;
use warpwise::{
    Error, Max, Min, ReduceByKey, RunLengths, SegmentedOperator, SegmentedReduce, SegmentedScan,
    Stream, Sum, WideningSum,
};
use warpwise_kernels::Monoid;
use warpwise_test_kernels::JoinRanges;

use crate::custom::{operator, ranges};
use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item, folds};
use crate::select::{is_same_key, lengths, runs, tile};
use crate::support::{assert_front, assert_same, poisoned, random, upload};

/// Each has a number of items, and offsets among them.
fn layouts(stream: &Stream, tile: usize) -> Vec<(usize, Vec<usize>)> {
    let len = tile * if stream.device().info().is_emulator { 2 } else { 300 } + 77;
    let with_ends = |mut inner: Vec<usize>| {
        inner.extend([0, len]);
        inner.sort_unstable();
        (len, inner)
    };
    vec![
        with_ends(random(len / 9, |rng| rng.random_range(..=len))),
        with_ends(vec![]),
        // A tile of nothing but empty segments.
        with_ends(vec![tile / 2; 2 * tile]),
        // An offset that ends a tile, so that its item starts the next.
        (tile + 9, vec![0, tile - 2, tile + 9]),
        // Offsets at and around the ends of a warp's tiles.
        (tile, (0..tile).filter(|item| (item + 4) % (tile / 8) < 6).collect()),
        // Few segments, as long as one warp will take, and longer.
        (len, vec![1, 4, 4, tile + 4, tile + 30]),
        (len, vec![1, 4, 4, tile + 5, tile + 30]),
        (1500, (0..=1500).collect()),
        (100, vec![7, 40, 40, 90]),
        (0, vec![0, 0, 0]),
        (5, vec![2]),
    ]
}

/// `nothing` is the result of no items, and `fold` adds one to a result.
fn check_offsets<T: Pod, U: Pod + Debug, O: SegmentedOperator<T, Output = U> + Copy>(
    stream: &Stream,
    operator: O,
    (items, offsets): (&[T], &[usize]),
    nothing: U,
    fold: impl Fn(U, T) -> U,
) {
    let (len, segments) = (items.len(), offsets.len() - 1);
    let case = format!("{len} items in {segments} segments");
    let bounds = [&[0], offsets, &[len]].concat();
    let all: Vec<Vec<U>> =
        bounds.windows(2).map(|pair| folds(&items[pair[0]..pair[1]], nothing, &fold)).collect();
    let input = upload(stream, items);
    let narrow = upload(stream, &offsets.iter().map(|&it| it as u32).collect::<Vec<_>>());
    let wide = upload(stream, &offsets.iter().map(|&it| it as u64).collect::<Vec<_>>());

    let mut output = poisoned(stream, segments);
    let mut reduce = SegmentedReduce::new(stream, operator, len, segments).unwrap();
    reduce.run(&input, &narrow, &mut output).unwrap();
    let totals: Vec<U> = all[1..=segments].iter().map(|folds| folds[folds.len() - 1]).collect();
    assert_front(&output, &totals, &case);

    let mut output = poisoned(stream, len);
    let mut scan = SegmentedScan::new(stream, operator, len, segments).unwrap();
    scan.inclusive(&input, &wide, &mut output).unwrap();
    assert_front(&output, &all.iter().flat_map(|it| &it[1..]).copied().collect::<Vec<_>>(), &case);
    scan.exclusive(&input, &narrow, &mut output).unwrap();
    let exclusive = all.iter().flat_map(|folds| &folds[..folds.len() - 1]);
    assert_front(&output, &exclusive.copied().collect::<Vec<_>>(), &case);
}

fn sums_of_any_layout<T: Item>(stream: &Stream) {
    for (len, offsets) in layouts(stream, tile::<T>()) {
        check_offsets(stream, Sum, (&random(len, T::summand), &offsets), T::zeroed(), T::plus);
    }
}
for_each_type!(sums_of_any_layout: f32 u64);

fn a_users_operator_sees_only_neighbours_in_one_segment(stream: &Stream) {
    let (join, nothing) = (operator::<JoinRanges>(), JoinRanges::IDENTITY);
    for (len, offsets) in layouts(stream, tile::<[u32; 3]>()) {
        check_offsets(stream, join, (&ranges(len), &offsets), nothing, JoinRanges::combine);
    }
    let len = 3 * tile::<[u32; 3]>();
    check_keys(stream, join, (&runs::<u64>(len, 50), &ranges(len)), nothing, JoinRanges::combine);
}
on_each_device!(a_users_operator_sees_only_neighbours_in_one_segment, two_emulators);

fn check_keys<K: Item, T: Pod, U: Pod + Debug>(
    stream: &Stream,
    operator: impl SegmentedOperator<T, Output = U>,
    (keys, values): (&[K], &[T]),
    nothing: U,
    fold: impl Fn(U, T) -> U,
) {
    let (len, mut rest) = (keys.len(), values.iter().copied());
    let expected: (Vec<K>, Vec<U>) = (keys.chunk_by(is_same_key))
        .map(|run| (run[0], rest.by_ref().take(run.len()).fold(nothing, &fold)))
        .unzip();
    let (mut run_keys, mut results) = (poisoned(stream, len), poisoned(stream, len));
    let mut plan = ReduceByKey::new(stream, operator, len).unwrap();
    plan.run(&upload(stream, keys), &upload(stream, values), &mut run_keys, &mut results).unwrap();
    assert_front(&run_keys, &expected.0, len);
    assert_front(&results, &expected.1, len);
    assert_eq!(plan.count(), Ok(expected.0.len()));
}

/// Every shipped kernel, over a tile and a bit.
fn every_operator<T: Item>(stream: &Stream) {
    let len = tile::<T>() + 99;
    let (summands, items) = (random(len, T::summand), random(len, |rng| T::any(rng, false)));
    let offsets = [0, 0, 5, 130, len - 1, len];
    check_offsets(stream, Sum, (&summands, &offsets), T::zeroed(), T::plus);
    check_offsets(stream, Min, (&items, &offsets), T::GREATEST, reference::min);
    let (narrow, wide) = (runs::<f32>(len, 9), runs::<i64>(len, 900));
    check_keys(stream, Sum, (&narrow, &summands), T::zeroed(), T::plus);
    check_keys(stream, Sum, (&wide, &summands), T::zeroed(), T::plus);
    check_keys(stream, Max, (&narrow, &items), T::LEAST, reference::max);
    check_keys(stream, Min, (&wide, &items), T::GREATEST, reference::min);
}
for_each_type!(every_operator: i32 f32 i64 f64);

fn a_widening_sum_does_not_wrap(stream: &Stream) {
    let (items, add) = (random(5000, i32::summand), |sum: i64, item: i32| sum + i64::from(item));
    check_offsets(stream, WideningSum, (&items, &[0, 3, 5000]), 0, add);
    check_keys(stream, WideningSum, (&runs::<u32>(5000, 70), &items), 0, add);
    check_keys(stream, WideningSum, (&runs::<f64>(5000, 70), &items), 0, add);
}
on_each_device!(a_widening_sum_does_not_wrap);

/// The first length is 0: NVIDIA/cccl#426.
fn run_lengths<K: Item>(stream: &Stream) {
    let lengths = lengths::<K>(stream);
    let mut plan = RunLengths::<K, u32>::new(stream, lengths[lengths.len() - 1]).unwrap();
    for (len, mean) in lengths.into_iter().zip([4, 1, 20_000].into_iter().cycle()) {
        let keys = runs::<K>(len, mean);
        let expected: (Vec<K>, Vec<u32>) =
            keys.chunk_by(is_same_key).map(|run| (run[0], run.len() as u32)).unzip();
        let (mut run_keys, mut counts) = (poisoned(stream, len), poisoned(stream, len));
        plan.run(&upload(stream, &keys), &mut run_keys, &mut counts).unwrap();
        assert_front(&run_keys, &expected.0, len);
        assert_front(&counts, &expected.1, len);
        assert_eq!(plan.count(), Ok(expected.0.len()));
    }
}
for_each_type!(run_lengths: u32 f64);

fn bad_offsets_are_named_and_change_nothing(stream: &Stream) {
    let ones = vec![1u32; 20_000];
    let mut items = upload(stream, &ones);
    let mut scan = SegmentedScan::new(stream, Sum, ones.len(), 9999).unwrap();
    let mut message = |offsets: &[u64]| {
        scan.inclusive_in_place(&mut items, &upload(stream, offsets)).unwrap_err().to_string()
    };
    assert_eq!(message(&[0, 9, 8, 7]), "offset 2 is less than the one before it");
    assert_eq!(message(&[0, 20_001]), "offset 1 lies past the end of the input");
    assert_eq!(message(&[u64::MAX, 0]), "offset 0 lies past the end of the input");
    assert!(message(&random(10_000, |rng| rng.random_range(..20_000))).contains("is less than"));
    assert_eq!(message(&[0; 10_001]), "there are 10000 segments, and the plan's capacity is 9999");

    scan.defer_checks(true);
    scan.exclusive_in_place(&mut items, &upload(stream, &[5u32, 4])).unwrap();
    assert!(matches!(scan.check(), Err(Error::OffsetFalls { index: 1, .. })));
    assert_same(&items.to_vec().unwrap(), &ones, "the input");
    scan.exclusive_in_place(&mut items, &upload(stream, &[0u32, 2])).unwrap();
    assert_eq!(scan.check(), Ok(()));
    assert!(items.to_vec().unwrap().into_iter().eq((0..2).chain(0..19_998)));
}
on_each_device!(bad_offsets_are_named_and_change_nothing);

/// Each warp then walks several tiles, from a start within a vector.
fn a_long_reduction_takes_any_start(stream: &Stream) {
    let len = stream.device().info().multiprocessors * 70_000;
    let items = random(len + 3, u32::summand);
    let lengths = random(len / 100, |rng| (0.5 / rng.random::<f64>().powi(2)) as usize % (len / 8));
    let offsets = folds(&lengths, 1, |end, length| (end + length as u64).min(len as u64));
    let mut plan = SegmentedReduce::new(stream, Sum, len, lengths.len()).unwrap();
    for start in [0, 3] {
        let segment = |pair: &[u64]| &items[start..][pair[0] as usize..pair[1] as usize];
        let sum = |pair| segment(pair).iter().copied().fold(0, u32::plus);
        let (input, mut sums) = (upload(stream, &items), poisoned(stream, lengths.len()));
        plan.run(input.slice(start..start + len).unwrap(), &upload(stream, &offsets), &mut sums)
            .unwrap();
        assert_front(&sums, &offsets.windows(2).map(sum).collect::<Vec<_>>(), start);
    }
}
on_each_device!(a_long_reduction_takes_any_start);

/// The reduction works while it checks, so the checker must find no wild access and no race.
fn a_reduction_survives_any_offsets(stream: &Stream) {
    let (len, count) = (30_000, 3000);
    let (items, mut sums) = (upload(stream, &vec![1u32; len]), poisoned(stream, count - 1));
    let mut plan = SegmentedReduce::new(stream, Sum, len, count).unwrap();
    let mut run = |offsets: &[u64]| plan.run(&items, &upload(stream, offsets), &mut sums);
    let good: Vec<u64> = (0..count as u64).map(|index| index * 10).collect();
    let with = |index: usize, offset| [&good[..index], &[offset], &good[index + 1..]].concat();
    let cases = [
        with(1700, 3),
        with(1700, u64::MAX),
        with(count - 1, len as u64 + 1),
        good.iter().rev().copied().collect(),
        good.iter().map(|offset| offset * 7 % len as u64).collect(),
        random(count, |rng| rng.random_range(..len as u64)),
        random(count, |rng| rng.random()),
    ];
    for offsets in cases {
        let is_bad = |&at: &usize| offsets[at] > len as u64 || offsets[at] < offsets[at.max(1) - 1];
        let Err(Error::OffsetFalls { index, .. } | Error::OffsetPastEnd { index, .. }) =
            run(&offsets)
        else {
            panic!("{:?}… passed", &offsets[..3])
        };
        assert_eq!(Some(index), (0..count).find(is_bad));
    }
    run(&good).unwrap();
    assert_front(&sums, &vec![10; count - 1], "good offsets");

    let mut few = |offsets: [u32; 3]| {
        plan.run(&items, &upload(stream, &offsets), &mut poisoned(stream, 2)).unwrap_err()
    };
    assert!(matches!(few([0, 9, 8]), Error::OffsetFalls { index: 2, .. }));
    assert!(matches!(few([29_999, 30_001, 30_001]), Error::OffsetPastEnd { index: 1, .. }));
}
on_each_device!(a_reduction_survives_any_offsets);
