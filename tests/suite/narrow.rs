//! Items of 8 and 16 bits, in the primitives whose own tests use wider ones.

use warpwise::{
    Argsort, Comparison, Histogram, Max, Min, Order, Reduce, ReduceByKey, Scan, SegmentedReduce,
    SegmentedScan, Select, Sort, Stream, Sum, Unique, WideningSum, bf16, f16,
};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item, argsort, folds, gather, keys};
use crate::support::{assert_front, assert_same, narrowed, padded, poisoned, random, upload};

for_each_type!(sorts_of_every_size on one_emulator: i8 u16 bf16);
fn sorts_of_every_size<T: Item>(stream: &Stream) {
    for (len, distinct, order) in [
        (200, 99, Order::Ascending),
        (9000, 3, Order::Descending),
        (70_001, 60_000, Order::Ascending),
    ] {
        let items = keys::<T>(len, distinct);
        let (expected, mut buffer) = (argsort(&items, order), upload(stream, &padded(1, &items)));
        let mut indices = poisoned::<u32>(stream, len);
        Argsort::new(stream, len)
            .unwrap()
            .run(buffer.slice(1..=len).unwrap(), &mut indices, order)
            .unwrap();
        assert_front(&indices, &narrowed(&expected), len);
        Sort::new(stream, len)
            .unwrap()
            .run_in_place(buffer.slice_mut(1..=len).unwrap(), order)
            .unwrap();
        assert_front(&buffer, &padded(1, &gather(&items, &expected)), len);
    }
}

on_each_device!(a_sort_by_some_bits_is_stable_in_the_rest, one_emulator);
fn a_sort_by_some_bits_is_stable_in_the_rest(stream: &Stream) {
    fn check<T: Item + Into<u32>>(stream: &Stream, bits: std::ops::Range<u32>) {
        let mut items = random(5000, T::summand);
        let (mut buffer, mut plan) = (upload(stream, &items), Sort::new(stream, 5000).unwrap());
        plan.set_bits(bits.clone()).unwrap();
        plan.run_in_place(&mut buffer, Order::Ascending).unwrap();
        items.sort_by_key(|&key| (key.into() % (1 << bits.end)) >> bits.start);
        assert_front(&buffer, &items, format!("{bits:?}"));
    }
    [0..3, 3..7, 5..8].into_iter().for_each(|bits| check::<u8>(stream, bits));
    [0..9, 3..16, 9..12].into_iter().for_each(|bits| check::<u16>(stream, bits));
}

for_each_type!(extremes_selections_and_runs on one_emulator: u8 i8 i16 f16 bf16);
fn extremes_selections_and_runs<T: Item>(stream: &Stream) {
    let (len, pool) = (17_000, keys::<T>(4000, 300));
    let items: Vec<T> = (0..len).map(|at| pool[at * 3 / 14]).collect();
    let (buffer, mut output) = (upload(stream, &padded(1, &items)), poisoned(stream, len));
    let input = buffer.slice(1..=len).unwrap();
    Scan::new(stream, Min, len).unwrap().inclusive(input, &mut output).unwrap();
    assert_front(&output, &folds(&items, T::GREATEST, reference::min)[1..], "running minimum");
    let greatest = Reduce::new(stream, Max, len).unwrap().run(input).unwrap();
    assert_same(
        greatest.as_slice(),
        items.iter().copied().reduce(reference::max).as_slice(),
        "maximum",
    );

    let (limit, mut output) = (T::zeroed(), poisoned(stream, len));
    Select::new(stream, Comparison::GreaterOrEqual(limit), len)
        .unwrap()
        .run(input, &mut output)
        .unwrap();
    assert_front(
        &output,
        &items.iter().copied().filter(|&item| item >= limit).collect::<Vec<_>>(),
        "select",
    );

    let runs: Vec<&[T]> = items.chunk_by(|a, b| a == b || a.is_nan() && b.is_nan()).collect();
    let (firsts, mut output) =
        (runs.iter().map(|run| run[0]).collect::<Vec<_>>(), poisoned(stream, len));
    Unique::new(stream, len).unwrap().run(input, &mut output).unwrap();
    assert_front(&output, &firsts, "unique");
    let (mut run_keys, mut lengths) = (poisoned(stream, len), poisoned(stream, len));
    ReduceByKey::new(stream, Sum, len)
        .unwrap()
        .run(input, &upload(stream, &vec![1u8; len]), &mut run_keys, &mut lengths)
        .unwrap();
    assert_front(&run_keys, &firsts, "keys of runs");
    assert_front(
        &lengths,
        &runs.iter().map(|run| run.len() as u8).collect::<Vec<_>>(),
        "lengths of runs",
    );
}

on_each_device!(integer_sums_wrap_or_widen, one_emulator);
fn integer_sums_wrap_or_widen(stream: &Stream) {
    let (len, items) = (40_000, random(40_000, i8::summand));
    let (input, mut wrapped, mut wide) =
        (upload(stream, &items), poisoned(stream, len), poisoned(stream, len));
    let mut scan = Scan::new(stream, Sum, len).unwrap();
    scan.set_initial(Some(-5));
    scan.exclusive(&input, &mut wrapped).unwrap();
    let sums = folds(&items, -5, i8::plus);
    assert_front(&wrapped, &sums[..len], "wrapping");
    assert_eq!(scan.total(), Ok(sums[len]));
    let offsets = upload(stream, &[0u32, 100]);
    SegmentedScan::new(stream, WideningSum, len, 1)
        .unwrap()
        .inclusive(&input, &offsets, &mut wide)
        .unwrap();
    let widened = |part: &[i8]| folds(part, 0, |sum, item| sum + i64::from(item)).split_off(1);
    assert_front(&wide, &[widened(&items[..100]), widened(&items[100..])].concat(), "widening");
    assert_eq!(
        Reduce::new(stream, WideningSum, len).unwrap().run(&upload(stream, &vec![u16::MAX; len])),
        Ok(65_535 * 40_000)
    );
}

on_each_device!(half_floats_are_summed_in_f32, one_emulator);
fn half_floats_are_summed_in_f32(stream: &Stream) {
    // In their own type, sums of ones would stop at 256 and 2,048.
    let (ones, mut sums) = (upload(stream, &vec![bf16::ONE; 20_000]), poisoned(stream, 20_000));
    Scan::new(stream, Sum, 20_000).unwrap().inclusive(&ones, &mut sums).unwrap();
    assert_front(
        &sums,
        &(1..=20_000).map(|sum| bf16::from_f32(sum as f32)).collect::<Vec<_>>(),
        "bf16",
    );
    let ones = upload(stream, &vec![f16::ONE; 70_000]);
    assert_eq!(Reduce::new(stream, WideningSum, 70_000).unwrap().run(&ones), Ok(70_000.0));
    let (offsets, mut sums) = (upload(stream, &[0u32, 4001, 4001, 70_000]), poisoned(stream, 3));
    SegmentedReduce::new(stream, Sum, 70_000, 3).unwrap().run(&ones, &offsets, &mut sums).unwrap();
    assert_front(&sums, &[f16::from_f32(4001.0), f16::ZERO, f16::INFINITY], "f16");
}

on_each_device!(histograms_count_them, one_emulator);
fn histograms_count_them(stream: &Stream) {
    fn check<T: Item + Into<f64>>(stream: &Stream, edges: &[f64]) {
        let items =
            random(
                9000,
                |rng| if u8::summand(rng) < 128 { T::any(rng, true) } else { T::summand(rng) },
            );
        let mut counts = poisoned(stream, edges.len() - 1);
        Histogram::with_edges(stream, edges)
            .unwrap()
            .run(&upload(stream, &items), &mut counts)
            .unwrap();
        let count = |ends: &[f64]| {
            let is_last = ends[1] == edges[edges.len() - 1];
            items
                .iter()
                .map(|&item| item.into())
                .filter(|&it: &f64| ends[0] <= it && (it < ends[1] || is_last && it == ends[1]))
                .count() as u64
        };
        assert_front(
            &counts,
            &edges.windows(2).map(count).collect::<Vec<_>>(),
            std::any::type_name::<T>(),
        );
    }
    for edges in [(-128..=128).map(f64::from).collect(), vec![-7.5, -1e-6, 0.0, 0.3, 3.0, 9000.0]] {
        [check::<u8>, check::<i8>, check::<i16>, check::<f16>, check::<bf16>]
            .iter()
            .for_each(|check| check(stream, &edges));
    }
}
