use std::fmt::Debug;

use approx::assert_relative_eq;
use bytemuck::Pod;
use rand::RngExt;
use warpwise::{Buffer, Max, Min, Operator, Scan, Stream, Sum, WideningSum};
use warpwise_kernels::__private::scan::tuning::policy;

use crate::calls;
use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item, folds};
use crate::support::{self, assert_same, padded, poison, random, upload};

fn tile<T>() -> usize {
    policy(size_of::<T>()).tile_len()
}

/// The longest reaches the second level of the look-back's tree.
pub fn lengths<T>() -> Vec<usize> {
    support::lengths(tile::<T>(), policy(size_of::<T>()).threads, 34)
}

/// Checks both kinds of scan and their totals against `expected`, the folds of `items`.
#[track_caller]
pub fn check<T: Pod, O: Operator<T, Output: Debug>>(
    stream: &Stream,
    operator: O,
    initial: Option<O::Output>,
    items: &[T],
    expected: &[O::Output],
) {
    let len = items.len();
    let input = upload(stream, items);
    let mut output = upload(stream, &vec![poison(); len]);
    let mut scan = Scan::new(stream, operator, len).unwrap();
    scan.set_initial(initial);
    scan.inclusive(&input, &mut output).unwrap();
    assert_same(&output.to_vec().unwrap(), &expected[1..], "inclusive");
    assert_same(&scan.total_on_device().to_vec().unwrap(), &expected[len..], "inclusive total");
    scan.exclusive(&input, &mut output).unwrap();
    assert_same(&output.to_vec().unwrap(), &expected[..len], "exclusive");
    assert_same(&scan.total_on_device().to_vec().unwrap(), &expected[len..], "exclusive total");
}

fn sum<T: Item>(stream: &Stream) {
    for len in lengths::<T>() {
        let items = random(len, T::summand);
        check(stream, Sum, None, &items, &folds(&items, T::zeroed(), T::plus));
    }
}
for_each_type!(sum);

fn min_and_max<T: Item>(stream: &Stream) {
    for len in lengths::<T>() {
        // Half sorted, so that the extreme keeps changing far into the input.
        let mut items = random(len, |rng| T::any(rng, false));
        items[..len / 2].sort_by(|a, b| a.order(*b));
        check(stream, Max, None, &items, &folds(&items, T::LEAST, reference::max));
        items[..len / 2].reverse();
        check(stream, Min, None, &items, &folds(&items, T::GREATEST, reference::min));
    }
}
for_each_type!(min_and_max);

fn initial_value<T: Item>(stream: &Stream) {
    for len in [0, 5, tile::<T>() + 1] {
        let items = random(len + 1, T::summand);
        let (initial, items) = (items[0], &items[1..]);
        check(stream, Sum, Some(initial), items, &folds(items, initial, T::plus));
        check(stream, Min, Some(initial), items, &folds(items, initial, reference::min));
        check(stream, Max, Some(initial), items, &folds(items, initial, reference::max));
    }
}
for_each_type!(initial_value);

/// NVIDIA/cccl#8838.
fn any_offset_and_in_place<T: Item>(stream: &Stream) {
    let len = tile::<T>() + 2100;
    let items = random(len, T::summand);
    let expected = folds(&items, T::zeroed(), T::plus);
    let mut scan = Scan::new(stream, Sum, len).unwrap();
    for from in 0..4 {
        let mut input = upload(stream, &padded(from, &items));
        for to in 0..4 {
            let mut output = upload(stream, &padded(to, &vec![poison(); len]));
            scan.inclusive(
                input.slice(from..from + len).unwrap(),
                output.slice_mut(to..to + len).unwrap(),
            )
            .unwrap();
            assert_same(
                &output.to_vec().unwrap(),
                &padded(to, &expected[1..]),
                format!("{from} to {to}"),
            );
        }
        scan.exclusive_in_place(input.slice_mut(from..from + len).unwrap()).unwrap();
        assert_same(
            &input.to_vec().unwrap(),
            &padded(from, &expected[..len]),
            format!("in place at {from}"),
        );
    }
}
for_each_type!(any_offset_and_in_place);

/// NVIDIA/cub#302.
fn a_widening_sum_does_not_wrap(stream: &Stream) {
    for len in lengths::<u64>() {
        let unsigned = random(len, u32::summand);
        check(
            stream,
            WideningSum,
            None,
            &unsigned,
            &folds(&unsigned, 0, |sum, item| sum + u64::from(item)),
        );
        let signed = random(len, i32::summand);
        check(
            stream,
            WideningSum,
            Some(-7),
            &signed,
            &folds(&signed, -7, |sum, item| sum + i64::from(item)),
        );
    }
}
on_each_device!(a_widening_sum_does_not_wrap);

/// pytorch/pytorch#75240. It reaches the third level of the look-back's tree.
fn a_long_float_scan_is_accurate_and_repeats_bit_for_bit(stream: &Stream) {
    let len = 1060 * tile::<f32>() + 3;
    let items = random(len, |rng| rng.random::<f32>());
    let input = upload(stream, &items);
    let mut scan = Scan::new(stream, Sum, len).unwrap();
    let mut run = || {
        let mut output = Buffer::zeroed(stream, len).unwrap();
        scan.inclusive(&input, &mut output).unwrap();
        (output.to_vec().unwrap(), scan.total().unwrap())
    };

    let (first, total) = run();
    assert_eq!(total, first[len - 1]);
    for (&found, &exact) in
        first.iter().zip(&folds(&items, 0.0, |sum, item| sum + f64::from(item))[1..])
    {
        assert_relative_eq!(f64::from(found), exact, max_relative = 1e-6);
    }
    for _ in 0..if stream.device().info().is_emulator { 1 } else { 8 } {
        assert_same(&run().0, &first, "a later run");
    }
}
on_each_device!(a_long_float_scan_is_accurate_and_repeats_bit_for_bit, one_plain_emulator);

fn zeros_and_nans_keep_their_bits(stream: &Stream) {
    let nan = f32::from_bits(0xffc0_1234);
    let items = [-0.0, 0.0, -0.0, f32::INFINITY, nan, 1.0];
    let scanned = |result: warpwise::Result<Vec<f32>>| result.unwrap();
    assert_same(
        &scanned(calls::inclusive_scan(stream, &items, Max)),
        &[-0.0, 0.0, 0.0, f32::INFINITY, nan, nan],
        "max",
    );
    assert_same(
        &scanned(calls::inclusive_scan(stream, &items[1..], Min)),
        &[0.0, -0.0, -0.0, nan, nan],
        "min",
    );
    assert_same(
        &scanned(calls::inclusive_scan(stream, &items[..2], Sum)),
        &[-0.0, 0.0],
        "inclusive sum",
    );
    assert_same(
        &scanned(calls::exclusive_scan(stream, &items[..2], Sum)),
        &[0.0, 0.0],
        "exclusive sum",
    );
}
on_each_device!(zeros_and_nans_keep_their_bits);

fn one_plan_serves_any_sequence_of_lengths(stream: &Stream) {
    let capacity = 40 * tile::<u64>();
    let mut scan = Scan::new(stream, Max, capacity).unwrap();
    assert_eq!(scan.total(), Ok(None));
    for len in random(12, |rng| rng.random_range(0..=capacity)).into_iter().chain([0]) {
        let items = random(len, u64::summand);
        let mut buffer = upload(stream, &items);
        scan.inclusive_in_place(&mut buffer).unwrap();
        assert_same(&buffer.to_vec().unwrap(), &folds(&items, 0, u64::max)[1..], len);
        assert_eq!(scan.total(), Ok(items.iter().copied().max()));
    }
}
on_each_device!(one_plan_serves_any_sequence_of_lengths);
