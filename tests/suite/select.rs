//! Select, partition and unique.

use rand::RngExt;
use warpwise::{Comparison, CustomCondition, Error, Select, SelectFlagged, Stream, Unique};
use warpwise_kernels::__private::select::tuning::{THREADS, shape};
use warpwise_test_kernels::{PTX, StartHasAny};

use crate::custom::ranges;
use crate::devices::{for_each_type, on_each_device};
use crate::reference::Item;
use crate::support::{self, assert_front, padded, poisoned, random, upload};

pub fn tile<T>() -> usize {
    shape(size_of::<T>()).tile_len(THREADS)
}

pub fn lengths<T>(stream: &Stream) -> Vec<usize> {
    let many = if stream.device().info().is_emulator { 3 } else { 1100 };
    support::lengths(tile::<T>(), THREADS, many)
}

/// Runs of lengths around `mean`. For floats, zeros of both signs and NaNs meet.
pub fn runs<K: Item>(len: usize, mean: u32) -> Vec<K> {
    let mut key = K::LEAST;
    random(len, |rng| {
        if rng.random_ratio(1, mean) {
            let draws = [(); 8].map(|()| K::any(rng, true));
            key =
                draws.into_iter().find(|&it| it.is_nan() || it == K::zeroed()).unwrap_or(draws[0]);
        }
        key
    })
}

pub fn is_same_key<K: Item>(a: &K, b: &K) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

fn comparisons_are_those_of_rust<T: Item>(stream: &Stream) {
    let items = random(700, |rng| T::any(rng, true));
    let nan = items.iter().copied().find(|item| item.is_nan());
    let input = upload(stream, &items);
    let mut select = Select::new(stream, Comparison::Less(T::LEAST), items.len()).unwrap();
    for value in [T::LEAST, T::GREATEST, T::zeroed(), items[0]].into_iter().chain(nan) {
        let cases = [
            (Comparison::Less(value), T::lt as fn(&T, &T) -> bool),
            (Comparison::LessOrEqual(value), T::le),
            (Comparison::Equal(value), T::eq),
            (Comparison::NotEqual(value), T::ne),
            (Comparison::GreaterOrEqual(value), T::ge),
            (Comparison::Greater(value), T::gt),
        ];
        for (comparison, holds) in cases {
            let expected: Vec<T> = items.iter().copied().filter(|it| holds(it, &value)).collect();
            let mut output = poisoned(stream, items.len());
            select.set_condition(comparison).unwrap();
            select.run(&input, &mut output).unwrap();
            assert_front(&output, &expected, format!("{comparison:?}"));
            assert_eq!(select.count(), Ok(expected.len()));
        }
    }
}
for_each_type!(comparisons_are_those_of_rust);

fn flags_partition_stably_at_any_offset<T: Item>(stream: &Stream) {
    let lengths = lengths::<T>(stream);
    let mut select = SelectFlagged::new(stream, lengths[lengths.len() - 1]).unwrap();
    for (case, len) in lengths.into_iter().rev().enumerate() {
        let (skip, eighths) = (case % 4, [4, 8, 1, 0, 7][case % 5]);
        let items = random(len, |rng| T::any(rng, true));
        let flags =
            random(len, |rng| u8::from(rng.random_ratio(eighths, 8)) << rng.random_range(0..8));
        let with_flag = |is_set: bool| -> Vec<T> {
            let pairs = items.iter().zip(&flags);
            pairs.filter(|(_, flag)| (**flag != 0) == is_set).map(|(&item, _)| item).collect()
        };
        let inputs = (upload(stream, &padded(skip, &items)), upload(stream, &padded(skip, &flags)));
        let part = skip..skip + len;
        let (input, flags) = (inputs.0.slice(part.clone()).unwrap(), inputs.1.slice(part).unwrap());
        let (mut selected, mut rejected) = (poisoned(stream, len), poisoned(stream, len));
        select.partition(input, flags, &mut selected, &mut rejected).unwrap();
        assert_front(&selected, &with_flag(true), len);
        assert_front(&rejected, &with_flag(false), len);
        assert_eq!(select.count(), Ok(with_flag(true).len()));
    }
}
for_each_type!(flags_partition_stably_at_any_offset: u32 f64);

fn a_users_predicate_sees_only_the_input(stream: &Stream) {
    for len in lengths::<[u32; 3]>(stream) {
        let items = ranges(len);
        let expected: (Vec<_>, Vec<_>) = items.iter().partition(|item| item[0] & 0x49 != 0);
        // SAFETY: `build-ptx --check` keeps the PTX current.
        let condition = unsafe { CustomCondition::from_ptx(PTX, StartHasAny(0x49)) };
        let (mut selected, mut rejected) = (poisoned(stream, len), poisoned(stream, len));
        let mut select = Select::new(stream, condition, len).unwrap();
        select.partition(&upload(stream, &items), &mut selected, &mut rejected).unwrap();
        assert_front(&selected, &expected.0, len);
        assert_front(&rejected, &expected.1, len);
    }
}
on_each_device!(a_users_predicate_sees_only_the_input);

fn unique_keeps_the_first_of_each_run<K: Item>(stream: &Stream) {
    for (len, mean) in lengths::<K>(stream).into_iter().rev().zip([3, 1, 3000].into_iter().cycle())
    {
        let keys = runs::<K>(len, mean);
        let expected: Vec<K> = keys.chunk_by(is_same_key).map(|run| run[0]).collect();
        let (mut unique, mut output) = (Unique::new(stream, len).unwrap(), poisoned(stream, len));
        unique.run(&upload(stream, &keys), &mut output).unwrap();
        assert_front(&output, &expected, len);
        assert_eq!(unique.count_on_device().to_vec().unwrap(), [expected.len() as u64]);
    }
}
for_each_type!(unique_keeps_the_first_of_each_run: i32 f32 u64 f64);

fn outputs_are_whole_and_apart(stream: &Stream) {
    let (items, mut output) = (upload(stream, &[1, 2, 3]), poisoned::<i32>(stream, 3));
    let mut select = Select::new(stream, Comparison::Less(3), 3).unwrap();
    let short = select.run(&items, output.slice_mut(1..).unwrap());
    assert!(matches!(short, Err(Error::LengthMismatch { expected: 3, found: 2, .. })));
    // SAFETY: the call is refused before anything is written.
    let alias =
        unsafe { warpwise::SliceMut::from_raw_parts(stream, items.as_slice().address(), 3) };
    let overlapping = select.partition(&items, &mut output, alias.unwrap());
    assert!(matches!(overlapping, Err(Error::Overlap { second: "the second output", .. })));
}
on_each_device!(outputs_are_whole_and_apart, one_plain_emulator);
