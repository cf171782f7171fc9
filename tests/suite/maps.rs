//! Maps in reductions, scans and selections, against the same maps in plain loops.

use std::fmt::Debug;

use bytemuck::Pod;
use rand::RngExt;
use warpwise::{Buffer, CustomMap, Error, FilterMap, MapReduce, MapScan, MapSlices, Slice, Stream};
use warpwise_kernels::__private::map::tuning;
use warpwise_kernels::__private::shape::Policy;
use warpwise_kernels::{FilterMapKernel, Map, MapKernels, Monoid};
use warpwise_test_kernels::{
    CountBelow, Dot, ExactQuotient, InvertBelow, JoinRanges, OneHot, PTX, RepeatOdd, ToRange,
};

use crate::devices::on_each_device;
use crate::reference::folds;
use crate::support::{self, assert_front, assert_same, padded, poisoned, random, upload};

pub fn custom_map<F: Map>(map: F) -> CustomMap<F> {
    // SAFETY: `build-ptx --check` keeps the PTX current.
    unsafe { CustomMap::from_ptx(PTX, map) }
}

/// Items that lie `skew` into their buffer, with poison on either side.
struct Skewed<T> {
    buffer: Buffer<T>,
    skew: usize,
    len: usize,
}

impl<T: Pod> Skewed<T> {
    fn new(stream: &Stream, skew: usize, items: impl Iterator<Item = T>) -> Self {
        let items: Vec<_> = items.collect();
        Self { buffer: upload(stream, &padded(skew, &items)), skew, len: items.len() }
    }

    fn slice(&self) -> Slice<'_, T> {
        self.buffer.slice(self.skew..self.skew + self.len).unwrap()
    }
}

/// Lengths at the edges of these tiles with no skew, and the longest of them with one too.
fn cases(policies: &[Policy]) -> Vec<(usize, usize)> {
    let edges = |policy: &Policy| support::lengths(policy.tile_len(), policy.threads, 2);
    let mut cases: Vec<_> = policies.iter().flat_map(edges).map(|len| (len, 0)).collect();
    cases.sort_unstable();
    cases.dedup();
    cases.push((cases[cases.len() - 1].0, 1));
    cases
}

fn fold_cases<F: MapKernels>() -> Vec<(usize, usize)> {
    cases(&[tuning::reduce::<F::Input, F::Output>(), tuning::scan::<F::Input, F::Output>()])
}

fn filter_cases<F: FilterMapKernel>() -> Vec<(usize, usize)> {
    cases(&[tuning::select::<F::Input, F::Kept>()])
}

/// Checks the reduction and both scans of the `slices`, which hold the `items`.
#[track_caller]
fn check_folds<'a, F: MapKernels<Output: Debug>>(
    stream: &Stream,
    map: F,
    slices: impl MapSlices<'a, F::Input> + Copy,
    items: &[F::Input],
) {
    let (len, mapped) = (items.len(), items.iter().map(|&item| map.map(item)).collect::<Vec<_>>());
    let expected = folds(&mapped, F::Monoid::IDENTITY, F::Monoid::combine);
    let total = MapReduce::new(stream, custom_map(map), len).unwrap().run(slices).unwrap();
    assert_same(&[total], &expected[len..], format_args!("reduce of {len}"));

    let (mut scan, mut output) =
        (MapScan::new(stream, custom_map(map), len).unwrap(), poisoned(stream, len + 3));
    scan.inclusive(slices, output.slice_mut(..len).unwrap()).unwrap();
    assert_front(&output, &expected[1..], "inclusive");
    scan.exclusive(slices, output.slice_mut(..len).unwrap()).unwrap();
    assert_front(&output, &expected[..len], "exclusive");
    assert_same(&[scan.total().unwrap()], &expected[len..], format_args!("total of {len}"));
}

#[track_caller]
fn check_filter<'a, T: Pod + Debug, F: FilterMapKernel<Kept = T, Output = Option<T>>>(
    stream: &Stream,
    map: F,
    slices: impl MapSlices<'a, F::Input>,
    items: &[F::Input],
) {
    let expected: Vec<_> = items.iter().filter_map(|&item| map.map(item)).collect();
    let mut plan = FilterMap::new(stream, custom_map(map), items.len()).unwrap();
    let mut output = poisoned(stream, items.len());
    plan.run(slices, &mut output).unwrap();
    assert_eq!(plan.count(), Ok(expected.len()));
    assert_front(&output, &expected, items.len());
}

on_each_device!(a_dot_product_of_small_integers_is_exact, two_emulators);
fn a_dot_product_of_small_integers_is_exact(stream: &Stream) {
    for (len, skew) in fold_cases::<Dot>() {
        let items =
            random(len, |rng| (rng.random_range(-9..9) as f32, rng.random_range(1..9) as f32));
        // Only one input is skewed, so the two differ in their alignment.
        let x = Skewed::new(stream, 0, items.iter().map(|item| item.0));
        let y = Skewed::new(stream, skew, items.iter().map(|item| item.1));
        check_folds(stream, Dot, (x.slice(), y.slice()), &items);
    }
}

on_each_device!(padding_is_neither_counted_nor_kept, one_emulator);
fn padding_is_neither_counted_nor_kept(stream: &Stream) {
    let input = |len, skew| {
        let items = random(len, |rng| (rng.random_range(0..100),));
        (Skewed::new(stream, skew, items.iter().map(|item| item.0)), items)
    };
    for (len, skew) in fold_cases::<CountBelow>() {
        let (words, items) = input(len, skew);
        check_folds(stream, CountBelow(30), (words.slice(),), &items);
    }
    for ((len, skew), bound) in
        filter_cases::<InvertBelow>().into_iter().zip([30, 100, 0].repeat(9))
    {
        let (words, items) = input(len, skew);
        check_filter(stream, InvertBelow(bound), (words.slice(),), &items);
    }
}

on_each_device!(three_inputs_of_three_widths_stay_in_order, one_emulator);
/// The map stops the kernel at anything but the input, and the monoid at ranges out of order.
fn three_inputs_of_three_widths_stay_in_order(stream: &Stream) {
    for (len, skew) in fold_cases::<ToRange>() {
        let mut end = 1;
        let items = random(len, |rng| {
            let (start, step) = (end, rng.random_range(1..=u8::MAX));
            end += u64::from(step);
            (start, step, JoinRanges::SEAL)
        });
        let starts = Skewed::new(stream, skew, items.iter().map(|item| item.0));
        let steps = Skewed::new(stream, 3 * skew, items.iter().map(|item| item.1));
        let seals = Skewed::new(stream, 0, items.iter().map(|item| item.2));
        check_folds(stream, ToRange, (starts.slice(), steps.slice(), seals.slice()), &items);
    }
}

on_each_device!(bytes_map_to_wide_items, one_emulator);
fn bytes_map_to_wide_items(stream: &Stream) {
    let input = |len, skew| {
        let items = random(len, |rng| (rng.random::<u8>(),));
        (Skewed::new(stream, skew, items.iter().map(|item| item.0)), items)
    };
    for (len, skew) in fold_cases::<OneHot>() {
        let (bytes, items) = input(len, skew);
        check_folds(stream, OneHot, (bytes.slice(),), &items);
    }
    for (len, skew) in filter_cases::<RepeatOdd>() {
        let (bytes, items) = input(len, skew);
        check_filter(stream, RepeatOdd, (bytes.slice(),), &items);
    }
}

on_each_device!(a_filter_reads_two_inputs, two_emulators);
/// The map stops the kernel at a divisor of 0, which is what padding has.
fn a_filter_reads_two_inputs(stream: &Stream) {
    for (len, skew) in filter_cases::<ExactQuotient>() {
        let items = random(len, |rng| (rng.random(), rng.random_range(1..5)));
        let dividends = Skewed::new(stream, 0, items.iter().map(|item| item.0));
        let divisors = Skewed::new(stream, skew, items.iter().map(|item| item.1));
        check_filter(stream, ExactQuotient, (dividends.slice(), divisors.slice()), &items);
    }
}

on_each_device!(a_plan_takes_new_parameters_and_a_length_on_the_device, one_emulator);
fn a_plan_takes_new_parameters_and_a_length_on_the_device(stream: &Stream) {
    const LEN: usize = 20_000;
    let all = random(LEN, |rng| rng.random_range(0..100));
    let input = upload(stream, &all);
    let mut reduce = MapReduce::new(stream, custom_map(CountBelow(0)), LEN).unwrap();
    let mut scan = MapScan::new(stream, custom_map(CountBelow(0)), LEN).unwrap();
    let mut filter = FilterMap::new(stream, custom_map(InvertBelow(0)), LEN).unwrap();
    for (count, bound) in [(8193, 10), (0, 50), (u64::MAX, 70)] {
        let (items, on_device) = (&all[..LEN.min(count as usize)], upload(stream, &[count]));
        let flags: Vec<_> = items.iter().map(|&item| u32::from(item < bound)).collect();
        let counts = folds(&flags, 0, u32::wrapping_add);
        let [mut total, mut scanned, mut kept] = [2, LEN, LEN].map(|len| poisoned(stream, len));

        reduce.set_map(CountBelow(bound));
        let first = total.slice_mut(..1).unwrap();
        reduce.with_len(&on_device).unwrap().run_into((&input,), first).unwrap();
        assert_front(&total, &counts[items.len()..], count);
        scan.set_map(CountBelow(bound));
        scan.with_len(&on_device).unwrap().inclusive((&input,), &mut scanned).unwrap();
        assert_front(&scanned, &counts[1..], count);
        assert_same(&scan.total_on_device().to_vec().unwrap(), &counts[items.len()..], count);
        filter.set_map(InvertBelow(bound));
        filter.with_len(&on_device).unwrap().run((&input,), &mut kept).unwrap();
        let expected: Vec<_> =
            items.iter().filter(|&&item| item < bound).map(|item| !item).collect();
        assert_front(&kept, &expected, count);
    }
}

on_each_device!(wrong_arguments_are_named, one_emulator);
fn wrong_arguments_are_named(stream: &Stream) {
    let [three, mut four, five] = [3, 4, 5].map(|len| upload(stream, &vec![1.0_f32; len]));
    let mut reduce = MapReduce::new(stream, custom_map(Dot), 4).unwrap();
    let mut scan = MapScan::new(stream, custom_map(Dot), 4).unwrap();
    assert_eq!(
        reduce.run((&four, &three)).unwrap_err().to_string(),
        "mismatched lengths: the second input has 3 items, and should have 4"
    );
    assert!(matches!(reduce.run((&five, &five)), Err(Error::OverCapacity { len: 5, .. })));
    let foreign = upload(&stream.device().stream().unwrap(), &[1.0_f32; 3]);
    let refusal = reduce.run((&three, &foreign));
    assert!(matches!(refusal, Err(Error::WrongStream { argument: "the second input", .. })));
    let refusal = scan.inclusive((&three, &three), &mut four);
    assert!(matches!(refusal, Err(Error::LengthMismatch { argument: "the output", .. })));

    // SAFETY: these are items of `four`, and the call is refused before anything runs.
    let alias = unsafe { Slice::from_raw_parts(stream, four.as_slice().address(), 3) }.unwrap();
    let refusal = scan.inclusive((&three, alias), four.slice_mut(1..).unwrap());
    assert!(matches!(refusal, Err(Error::Overlap { first: "the second input", .. })));
    assert_eq!(reduce.run((&three, &three)), Ok(3.0));
}

#[test]
#[ignore = "needs a GPU"]
fn long_inputs() {
    // Each block of the reduction has several tiles.
    let (stream, items) = (&crate::devices::gpu(), random(40_000_003, |rng| (rng.random(),)));
    let words = Skewed::new(stream, 0, items.iter().map(|item| item.0));
    check_folds(stream, CountBelow(1 << 30), (words.slice(),), &items);
    check_filter(stream, InvertBelow(1 << 30), (words.slice(),), &items);
}
