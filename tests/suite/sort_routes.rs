//! Keys that are shaped to take each route of the sort, under the checker, with values of each width.

use rand::RngExt;
use rand::rngs::SmallRng;
use warpwise::{Order, Stream};
use warpwise_kernels::__private::sort::finish::Method::{self, *};
use warpwise_kernels::__private::sort::tuning::{SWEEP_MAX_THREADS, sweep_rows};
use warpwise_kernels::__private::sort::{Finishing, Route};

use crate::calls;
use crate::devices::{checking, on_each_device};
use crate::reference::{self, Item, gather};
use crate::sort_check::{Case, scramble};
use crate::support::{assert_same, random};

/// Several windows of any items, on a card with the least shared memory.
const LEN: usize = 40_001;

fn small_card() -> Stream {
    checking(1, 64)
}

/// Asserts the route of every form of sort. `methods` must be among those that the finish uses.
#[track_caller]
fn assert_route<K: Item>(case: &Case<K>, passes: u32, finishing: Finishing, methods: &[Method]) {
    for route in [case.keys_alone(), case.pairs::<u32>(), case.pairs::<u64>()] {
        assert_eq!((route.passes(), route.finishing()), (passes, finishing), "{route:?}");
        assert_methods(route, methods);
    }
}

#[track_caller]
fn assert_methods(route: Route, methods: &[Method]) {
    for method in methods {
        assert!(route.methods().any(|used| used == *method), "{route:?} lacks {method:?}");
    }
}

/// One of `count` keys that have nothing in common.
fn id(rng: &mut SmallRng, count: u64) -> u64 {
    scramble(rng.random_range(..count))
}

#[test]
fn bytes_that_never_vary_get_no_pass() {
    let stream = small_card();
    let keys = random(LEN, |rng| 0x1200_3400 | rng.random::<u32>() & 0x00ff_00ff);
    assert_route(&Case::new(&stream, keys), 2, Finishing::Nothing, &[]);
    assert_route(&Case::new(&stream, vec![7u64; LEN]), 1, Finishing::Nothing, &[]);
}

#[test]
fn nor_do_the_sign_bytes_of_small_numbers() {
    let stream = small_card();
    let keys = random(LEN, |rng| rng.random_range(-50..50i64));
    assert_route(&Case::new(&stream, keys), 1, Finishing::Nothing, &[]);
}

#[test]
fn an_outlier_that_the_sample_misses_gives_those_bytes_their_passes() {
    let stream = small_card();
    let mut keys = random(LEN, |rng| rng.random_range(-50..50i32));
    keys[LEN / 3] = i32::MAX;
    assert_route(&Case::new(&stream, keys), 4, Finishing::Nothing, &[]);
}

#[test]
fn an_odd_number_of_passes_in_place_ends_with_a_copy() {
    let stream = small_card();
    let mut case = Case::new(&stream, random(LEN, |rng| rng.random::<u32>() & 0xff00));
    case.is_in_place = true;
    assert_route(&case, 1, Finishing::Copy, &[]);
}

#[test]
fn even_keys_take_one_pass_whose_digits_bound_the_windows() {
    let stream = small_card();
    let wide = Case::new(&stream, random(LEN, |rng| rng.random::<u64>()));
    assert_route(&wide, 1, Finishing::EvenWindows, &[Interpolated]);
    assert!(!wide.argsort().has_marks());
    let narrow = Case::new(&stream, random(LEN, |rng| rng.random::<u32>()));
    assert_route(&narrow, 1, Finishing::EvenWindows, &[Interpolated]);
}

#[test]
fn after_two_passes_the_windows_are_sought_at_marks() {
    let stream = small_card();
    let mut case = Case::new(&stream, random(LEN, |rng| rng.random::<u64>()));
    case.passes = Some(2);
    let route = case.argsort();
    assert!(route.passes() == 2 && route.has_marks(), "{route:?}");
}

#[test]
fn far_clusters_are_interpolated_one_by_one() {
    let stream = small_card();
    let keys = random(LEN, |rng| id(rng, 600) << 48 | rng.random::<u64>() >> 32);
    let mut case = Case::new(&stream, keys);
    case.passes = Some(2);
    assert_route(&case, 2, Finishing::AnyWindows, &[InterpolatedByBucket]);
}

#[test]
fn crowded_buckets_are_merged() {
    let stream = small_card();
    let skewed = |rng: &mut SmallRng| rng.random::<u64>() >> rng.random_range(8..64);
    let keys = random(LEN, |rng| rng.random::<u64>() << 56 | skewed(rng));
    assert_route(&Case::new(&stream, keys), 1, Finishing::AnyWindows, &[Merged]);
}

#[test]
fn repeated_ids_that_one_digit_tells_apart_are_found_in_order() {
    let stream = small_card();
    let keys = random(LEN, |rng| rng.random_range(0..40) * 6).into_iter();
    let keys = keys.map(|digit: u64| digit << 56 | scramble(digit) >> 8).collect();
    assert_route(&Case::new(&stream, keys), 1, Finishing::SortedWindows, &[Sorted]);
}

#[test]
fn a_long_bucket_of_equal_keys_is_only_checked() {
    let stream = small_card();
    let keys = random(LEN, |rng| id(rng, 2));
    let case = Case::new(&stream, keys);
    assert_route(&case, 1, Finishing::SortedWindows, &[SortedStretch]);
    assert!(case.argsort().methods().all(|method| method != Partitioned));
}

#[test]
fn one_stray_in_such_a_bucket_has_the_grid_partition_it() {
    let stream = small_card();
    let mut keys = random(LEN, |rng| id(rng, 2));
    keys[LEN / 3] ^= 1;
    let mut case = Case::new(&stream, keys);
    case.passes = Some(1);
    assert_route(&case, 1, Finishing::SortedWindows, &[DisorderedStretch, Partitioned]);
}

#[test]
fn a_wrong_estimate_costs_a_partition_by_the_grid() {
    let stream = small_card();
    let keys = random(LEN, |rng| id(rng, 2) << 56 | rng.random::<u64>() >> 8);
    let mut case = Case::new(&stream, keys);
    case.passes = Some(1);
    for (order, is_in_place) in [(Order::Ascending, false), (Order::Descending, true)] {
        (case.order, case.is_in_place) = (order, is_in_place);
        assert_route(&case, 1, Finishing::AnyWindows, &[Partitioned, Interpolated]);
    }
}

#[test]
fn a_part_that_is_still_too_long_is_partitioned_again() {
    let stream = small_card();
    let keys =
        random(400_000, |rng| rng.random::<u64>() >> if rng.random_ratio(1, 100) { 0 } else { 20 });
    let mut case = Case::new(&stream, keys);
    case.passes = Some(1);
    assert_methods(case.pairs::<u64>(), &[Repartitioned]);
}

#[test]
fn a_part_of_one_key_that_the_sample_took_for_several_ends_the_rounds() {
    let stream = small_card();
    let keys = random(300_000, |rng| id(rng, 200) >> if rng.random_ratio(1, 100) { 0 } else { 20 });
    let mut case = Case::new(&stream, keys);
    case.passes = Some(1);
    assert_methods(case.pairs::<u64>(), &[EqualSegment]);
}

#[test]
fn keys_that_differ_outside_the_chosen_bits_take_passes_alone() {
    let stream = small_card();
    let mut case = Case::new(&stream, random(LEN, |rng| rng.random::<u64>()));
    case.bits = 13..45;
    assert_route(&case, 4, Finishing::Nothing, &[]);
}

/// Lengths of two waves: too short for blocks to share a multiprocessor, and long enough.
fn paired_blocks_are_stable(stream: &Stream) {
    let wave =
        stream.device().info().multiprocessors * sweep_rows(4, 0) * SWEEP_MAX_THREADS as usize;
    for len in [wave + 1, wave * 3 / 2] {
        let mut keys = random(len, |rng| rng.random::<u32>() & 0x0303);
        let mut values: Vec<u32> = (0..len as u32).collect();
        let expected = gather(&values, &reference::argsort(&keys, Order::Ascending));
        calls::sort_pairs(stream, &mut keys, &mut values, Order::Ascending).unwrap();
        assert_same(&values, &expected, len);
    }
}
on_each_device!(paired_blocks_are_stable, two_emulators);
