//! The k-th item and quantiles, against a sort.

use warpwise::{Error, Kth, Order, Stream};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item, gather, keys};
use crate::support::{assert_front, padded, poisoned, random, upload};

fn check<T: Item>(stream: &Stream, plan: &mut Kth<T>, items: &[T], places: &[usize]) {
    let (input, mut output) =
        (upload(stream, &padded(1, items)), poisoned(stream, places.len() + 1));
    plan.run(
        input.slice(1..=items.len()).unwrap(),
        places,
        output.slice_mut(..places.len()).unwrap(),
    )
    .unwrap();
    let sorted = gather(items, &reference::argsort(items, Order::Ascending));
    assert_front(
        &output,
        &gather(&sorted, places),
        format!("{} places of {}", places.len(), items.len()),
    );
}

for_each_type!(finds_what_a_sort_puts_at_each_place on one_emulator: i8 f16 u16 f32 i64 f64);
fn finds_what_a_sort_puts_at_each_place<T: Item>(stream: &Stream) {
    let mut plan = Kth::new(stream, 40_000).unwrap();
    for (len, distinct) in [(1, 1), (700, 1), (700, 3), (40_000, 30_000)] {
        let items = keys::<T>(len, distinct);
        check(stream, &mut plan, &items, &[len / 2]);
        check(stream, &mut plan, &items, &[len - 1, 0, len / 3, 0, len / 7]);
    }
    let places = random(70, |rng| usize::from(u16::summand(rng)) % 5000);
    check(stream, &mut plan, &keys(5000, 4000), &places);
    check(stream, &mut plan, &keys(5, 5), &[]);
}

on_each_device!(keys_that_crowd_together_or_share_bits_are_found_too, one_emulator);
fn keys_that_crowd_together_or_share_bits_are_found_too(stream: &Stream) {
    let shapes: [fn(i64) -> i64; 4] = [
        |at| at,
        |at| (at * 7919 % 2001) - 1000,
        |at| (at % 9) << 40,
        |at| if at % 5000 == 0 { at << 45 } else { at % 300 },
    ];
    let mut plan = Kth::new(stream, 30_000).unwrap();
    for shape in shapes {
        check(stream, &mut plan, &(0..30_000).map(shape).collect::<Vec<_>>(), &[3, 15_000, 29_999]);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn long_inputs() {
    let (stream, len) = (&crate::devices::gpu(), 20_000_003);
    let places: Vec<usize> = (0..len).step_by(len / 100).collect();
    for places in [&places[50..51], &places[..]] {
        check(stream, &mut Kth::new(stream, len).unwrap(), &keys::<f32>(len, len), places);
        check(stream, &mut Kth::new(stream, len).unwrap(), &keys::<u64>(len, 1000), places);
    }
}

#[test]
fn quantiles_are_numpys() {
    // From `numpy.quantile`.
    let fractions = [0.0, 0.1, 0.25, 0.5, 0.7, 1.0];
    let found = warpwise::quantiles(&[10i16, -7, 4, 3, 2, 1], &fractions);
    assert_eq!(found, Ok(vec![-7.0, -3.0, 1.25, 2.5, 3.5, 10.0]));
    let percents: Vec<f64> = (0..=100).map(|percent| f64::from(percent) / 100.0).collect();
    let found = warpwise::quantiles(&(0..=200u64).rev().collect::<Vec<_>>(), &percents).unwrap();
    assert!(
        found
            .iter()
            .zip(&percents)
            .all(|(found, fraction)| (found - 200.0 * fraction).abs() < 1e-12)
    );

    assert!(warpwise::quantiles(&[1.0, -f32::NAN, 2.0], &[0.0]).unwrap()[0].is_nan());
    assert_eq!(
        warpwise::quantiles(&[1.0, f64::INFINITY], &[0.0, 1.0]),
        Ok(vec![1.0, f64::INFINITY])
    );
}

#[test]
fn bad_places_and_quantiles_are_named() {
    let error = warpwise::kth(&[1, 2], &[0, 2]).unwrap_err();
    assert_eq!(error.to_string(), "there is no place 2 among 2 items, counted from 0");
    let error = warpwise::quantiles(&[1], &[0.5, f64::NAN]).unwrap_err();
    assert_eq!(error.to_string(), "quantile 1 is NaN, which is not from 0 to 1");
    assert!(matches!(warpwise::quantiles::<u8>(&[], &[0.5]), Err(Error::NoItems { .. })));
}
