//! Scans, reductions, argmin and argmax along an axis, against plain loops.

use std::fmt::Debug;

use warpwise::{
    ArgReduce, Axis, AxisOperator, AxisReduce, AxisScan, Error, Max, Min, Stream, Sum, WideningSum,
    bf16,
};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item, along, folds, keys};
use crate::support::{assert_front, assert_same, axis, padded, poisoned, random, upload};

/// Whole lines, and chains of one line or several, on one level or two; staged, direct, folded
/// and long; and empty arrays.
const SHAPES: [[usize; 3]; 24] = [
    [0, 4, 2],
    [3, 0, 2],
    [2, 5, 0],
    [9000, 1, 1],
    [700, 16, 1],
    [40, 256, 1],
    [3, 33, 1],
    [2, 8449, 1],
    [1, 80_000, 1],
    [50, 34, 7],
    [1, 6000, 3],
    [7, 60, 17],
    [2, 1300, 70],
    [1, 2, 9001],
    [2, 5, 2000],
    [1, 34, 300],
    [1, 1, 1],
    [19, 4300, 1],
    [13, 9001, 1],
    [23, 70, 61],
    [2, 40, 257],
    [37, 255, 1],
    [11, 700, 5],
    [1, 15_000, 3],
];

fn check<T: Item, O>(
    stream: &Stream,
    items: &[T],
    shape: [usize; 3],
    operator: O,
    nothing: O::Output,
    combine: impl Fn(O::Output, T) -> O::Output,
) where
    O: AxisOperator<T, Output: Debug> + Copy,
{
    let ([_, len, _], case) = (shape, format!("{shape:?}"));
    let buffer = upload(stream, &padded(1, items));
    let (input, mut output) =
        (buffer.slice(1..=items.len()).unwrap(), poisoned(stream, items.len() + 2));
    let mut scan = AxisScan::new(stream, operator, axis(shape)).unwrap();
    scan.inclusive(input, output.slice_mut(..items.len()).unwrap()).unwrap();
    assert_front(
        &output,
        &along(items, shape, len, |line| folds(line, nothing, &combine).split_off(1)),
        &case,
    );
    scan.exclusive(input, output.slice_mut(..items.len()).unwrap()).unwrap();
    assert_front(&output, &along(items, shape, len, |line| folds(line, nothing, &combine)), &case);

    let (lines, mut totals) = (axis(shape).lines(), poisoned(stream, axis(shape).lines() + 2));
    AxisReduce::new(stream, operator, axis(shape))
        .unwrap()
        .run(input, totals.slice_mut(..lines).unwrap())
        .unwrap();
    assert_front(
        &totals,
        &along(items, shape, 1, |line| folds(line, nothing, &combine).split_off(len)),
        &case,
    );
}

for_each_type!(sums_along_every_kind_of_axis on one_emulator: u8 i32 f32 u64);
fn sums_along_every_kind_of_axis<T: Item>(stream: &Stream) {
    for shape in SHAPES {
        check(
            stream,
            &random(shape.iter().product(), T::summand),
            shape,
            Sum,
            T::zeroed(),
            T::plus,
        );
    }
}

on_each_device!(every_other_operator_works_too, one_emulator);
fn every_other_operator_works_too(stream: &Stream) {
    for shape in [[3, 0, 2], [50, 34, 7], [1, 300, 70], [1, 3, 900]] {
        let len = shape.iter().product();
        check(stream, &keys::<bf16>(len, 900), shape, Max, bf16::LEAST, reference::max);
        check(stream, &keys::<f64>(len, 900), shape, Min, f64::GREATEST, reference::min);
        check(stream, &keys::<i8>(len, 900), shape, Min, i8::GREATEST, reference::min);
        check(stream, &keys::<i16>(len, 900), shape, WideningSum, 0, |sum, item| {
            sum + i64::from(item)
        });
        check(stream, &random(len, bf16::summand), shape, WideningSum, 0.0, |sum, item| {
            sum + item.to_f32()
        });
    }
}

for_each_type!(argmin_and_argmax_find_the_first_or_the_first_nan on one_emulator: i8 f16 f32 u64);
fn argmin_and_argmax_find_the_first_or_the_first_nan<T: Item>(stream: &Stream) {
    for (shape, has_nans) in
        SHAPES.into_iter().filter(|shape| shape[1] > 0).zip([false, true].into_iter().cycle())
    {
        let items = random(shape.iter().product(), |rng| T::any(rng, has_nans));
        let (input, mut indices) =
            (upload(stream, &items), poisoned::<u32>(stream, axis(shape).lines()));
        let first = |line: &[T], best: fn(T, T) -> T| {
            let best = line.iter().copied().reduce(best).unwrap();
            vec![line.iter().position(|item| item.order(best).is_eq()).unwrap() as u32]
        };
        let mut plan = ArgReduce::new(stream, axis(shape)).unwrap();
        plan.argmin(&input, &mut indices).unwrap();
        assert_front(
            &indices,
            &along(&items, shape, 1, |line| first(line, reference::min)),
            format!("{shape:?}"),
        );
        plan.argmax(&input, &mut indices).unwrap();
        assert_front(
            &indices,
            &along(&items, shape, 1, |line| first(line, reference::max)),
            format!("{shape:?}"),
        );
    }
}

on_each_device!(a_line_of_least_items_has_its_greatest_first, one_emulator);
fn a_line_of_least_items_has_its_greatest_first(stream: &Stream) {
    for shape in [[3, 20, 2], [3, 300, 1], [2, 40_000, 1], [1, 600, 70]] {
        let input = upload(stream, &vec![i32::MIN; shape.iter().product()]);
        let mut indices = poisoned::<u32>(stream, axis(shape).lines());
        ArgReduce::new(stream, axis(shape)).unwrap().argmax(&input, &mut indices).unwrap();
        assert_front(&indices, &vec![0; axis(shape).lines()], format!("{shape:?}"));
    }
}

#[test]
fn float_sums_have_the_same_bits_under_every_schedule_and_in_place() {
    let (shape, items) = ([1, 2000, 20], random(40_000, |rng| f32::from(i16::summand(rng)) / 7.0));
    let scans: Vec<Vec<f32>> = crate::devices::checking_emulators()
        .zip(0..)
        .map(|(stream, before)| {
            let mut buffer = upload(&stream, &padded(before, &items));
            let mut plan = AxisScan::new(&stream, Sum, axis(shape)).unwrap();
            plan.inclusive_in_place(buffer.slice_mut(before..before + 40_000).unwrap()).unwrap();
            buffer.slice(before..before + 40_000).unwrap().to_vec().unwrap()
        })
        .collect();
    scans.iter().for_each(|scan| assert_same(scan, &scans[0], "bits"));
    let exact = along(&items, shape, 2000, |line| {
        folds(line, 0.0, |sum, item| sum + f64::from(item)).split_off(1)
    });
    assert!(
        scans[0].iter().zip(exact).all(|(&found, exact)| (f64::from(found) - exact).abs() < 0.1)
    );
}

#[test]
#[ignore = "needs a GPU"]
fn large_arrays() {
    let stream = &crate::devices::gpu();
    for shape in [
        [3, 7_000_001, 1],
        [1, 300_000, 64],
        [1, 4099, 4097],
        [1, 5_000_000, 3],
        [1, 3, 5_000_000],
        [90_000, 33, 5],
        [2001, 9001, 1],
        [300, 150, 333],
    ] {
        check(stream, &random(shape.iter().product(), u32::summand), shape, Sum, 0, u32::plus);
    }
}

#[test]
fn scratch_is_at_most_two_bytes_for_each_item() {
    let (device, extents) = (&warpwise::Device::emulator(), [1, 3, 18, 35, 100, 257, 1001, 70_000]);
    for (len, inner) in extents.into_iter().flat_map(|len| extents.map(|inner| (len, inner))) {
        let axis = axis([usize::div_ceil(1 << 22, len * inner), len, inner]);
        let bytes = [
            AxisScan::<f64, Sum>::scratch_bytes(device, axis),
            AxisReduce::<f64, Sum>::scratch_bytes(device, axis),
            ArgReduce::<f64, u32>::scratch_bytes(device, axis),
        ];
        assert!(bytes.into_iter().all(|bytes| bytes.unwrap() <= 2 * axis.items()), "{axis:?}");
    }
}

#[test]
fn bad_shapes_and_axes_are_named() {
    for (shape, number) in [(&[2, 3][..], 2), (&[2, 3], -3), (&[], 0), (&[1], isize::MIN)] {
        let expected =
            format!("there is no axis {number} in an array of {} dimensions", shape.len());
        assert_eq!(Axis::new(shape, number).unwrap_err().to_string(), expected);
    }
    for shape in [[usize::MAX, 2, 2], [1 << 40, 0, 1 << 40]] {
        assert!(matches!(Axis::new(&shape, 1), Err(Error::BadShape { .. })));
    }
    let error = warpwise::axis_argmax::<u8>(&[], Axis::rows(3, 0).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "there are no items, and so no least or greatest");
    let wrong = warpwise::axis_reduce(&[1, 2, 3], Axis::rows(2, 2).unwrap(), Sum);
    assert!(matches!(wrong, Err(Error::LengthMismatch { expected: 4, found: 3, .. })));
}

#[test]
fn on_host_slices() {
    let (items, columns) = ([1, 5, 7, 2, 7, 0], Axis::new(&[3, 2], -2).unwrap());
    assert_eq!(warpwise::axis_inclusive_scan(&items, columns, Max), Ok(vec![1, 5, 7, 5, 7, 5]));
    assert_eq!(warpwise::axis_exclusive_scan(&items, columns, Sum), Ok(vec![0, 0, 1, 5, 8, 7]));
    assert_eq!(warpwise::axis_argmin(&items, columns), Ok(vec![0, 2]));
    assert_eq!((warpwise::argmax(&items), warpwise::argmin::<f32>(&[])), (Ok(Some(2)), Ok(None)));
}
