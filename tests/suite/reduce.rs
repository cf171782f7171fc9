use approx::assert_relative_eq;
use rand::RngExt;
use warpwise::{Max, Min, Reduce, Stream, Sum, WideningSum};
use warpwise_kernels::__private::reduce::tuning::{MAX_GRID, policy};

use crate::calls;
use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item};
use crate::support::{self, assert_same, padded, poison, random, upload};

pub fn tile<T>() -> usize {
    policy(size_of::<T>(), size_of::<T>()).tile_len()
}

pub fn lengths<T>() -> Vec<usize> {
    support::lengths(tile::<T>(), policy(size_of::<T>(), size_of::<T>()).threads, 70)
}

fn sum<T: Item>(stream: &Stream) {
    for len in lengths::<T>() {
        let items = random(len, T::summand);
        let expected = items.iter().copied().fold(T::zeroed(), T::plus);
        assert_same(&[calls::reduce(stream, &items, Sum).unwrap()], &[expected], len);
    }
}
for_each_type!(sum);

fn min_and_max<T: Item>(stream: &Stream) {
    for len in lengths::<T>() {
        for items in [random(len, T::summand), random(len, |rng| T::any(rng, false))] {
            let (least, greatest) = (
                items.iter().copied().reduce(reference::min),
                items.iter().copied().reduce(reference::max),
            );
            assert_same(
                calls::reduce(stream, &items, Min).unwrap().as_slice(),
                least.as_slice(),
                len,
            );
            assert_same(
                calls::reduce(stream, &items, Max).unwrap().as_slice(),
                greatest.as_slice(),
                len,
            );
        }
    }
}
for_each_type!(min_and_max);

/// NVIDIA/cccl#1388.
fn the_extremes_of_a_type_are_ordinary_items<T: Item>(stream: &Stream) {
    assert_eq!(calls::reduce(stream, &[T::GREATEST; 10], Min), Ok(Some(T::GREATEST)));
    assert_eq!(calls::reduce(stream, &[T::LEAST; 10], Max), Ok(Some(T::LEAST)));
}
for_each_type!(the_extremes_of_a_type_are_ordinary_items);

/// NVIDIA/cccl#8838.
fn any_offset_with_one_plan<T: Item>(stream: &Stream) {
    let capacity = 3 * tile::<T>() + 5;
    let mut reduce = Reduce::new(stream, Sum, capacity).unwrap();
    for (offset, len) in [(0, capacity), (1, capacity), (2, 7), (3, capacity / 2), (1, 0)] {
        let items = random(len, T::summand);
        let input = upload(stream, &padded(offset, &items));
        let mut output = upload(stream, &padded(offset, &[poison()]));
        reduce
            .run_into(
                input.slice(offset..offset + len).unwrap(),
                output.slice_mut(offset..=offset).unwrap(),
            )
            .unwrap();
        let expected = items.into_iter().fold(T::zeroed(), T::plus);
        assert_same(&output.to_vec().unwrap(), &padded(offset, &[expected]), len);
    }
}
for_each_type!(any_offset_with_one_plan);

/// NVIDIA/cub#302.
fn a_widening_sum_does_not_wrap(stream: &Stream) {
    for len in lengths::<u32>() {
        assert_eq!(
            calls::reduce(stream, &vec![u32::MAX; len], WideningSum),
            Ok(len as u64 * u64::from(u32::MAX))
        );
        let items = random(len, i32::summand);
        assert_eq!(
            calls::reduce(stream, &items, WideningSum),
            Ok(items.iter().copied().map(i64::from).sum())
        );
    }
}
on_each_device!(a_widening_sum_does_not_wrap);

fn a_nan_of_either_sign_is_the_min_and_the_max(stream: &Stream) {
    for nan in [f64::NAN, -f64::NAN, f64::from_bits(0xfff0_0000_0000_0001)] {
        let mut items = random(3 * tile::<f64>(), |rng| f64::any(rng, false));
        items[tile::<f64>() + 9] = nan;
        assert_same(calls::reduce(stream, &items, Min).unwrap().as_slice(), &[nan], "min");
        assert_same(calls::reduce(stream, &items, Max).unwrap().as_slice(), &[nan], "max");
    }
}
on_each_device!(a_nan_of_either_sign_is_the_min_and_the_max);

/// It is long enough that each block takes two tiles.
fn a_long_float_sum_is_accurate_and_repeats_bit_for_bit(stream: &Stream) {
    let len = MAX_GRID * tile::<f32>() + 12_345;
    let items = random(len, |rng| rng.random::<f32>());
    let input = upload(stream, &items);
    let mut reduce = Reduce::new(stream, Sum, len).unwrap();
    let first = reduce.run(&input).unwrap();
    assert_relative_eq!(
        f64::from(first),
        items.into_iter().map(f64::from).sum(),
        max_relative = 1e-6
    );
    for _ in 0..if stream.device().info().is_emulator { 1 } else { 8 } {
        assert_eq!(reduce.run(&input).unwrap().to_bits(), first.to_bits());
    }
}
on_each_device!(a_long_float_sum_is_accurate_and_repeats_bit_for_bit, one_plain_emulator);
