//! Cast, fill and iota, against Rust's `as` and the `half` crate.

use warpwise::{Stream, bf16, f16};

use crate::devices::on_each_device;
use crate::reference::Item;
use crate::support::{assert_front, assert_same, padded, poisoned, random, upload};

fn cast<T: Item, U: Item>(stream: &Stream, items: &[T]) -> Vec<U> {
    let mut output = poisoned(stream, items.len());
    output.as_slice_mut().cast_from(&upload(stream, items)).unwrap();
    output.to_vec().unwrap()
}

/// NaNs may differ in their payloads.
fn check<T: Item, U: Item>(stream: &Stream, convert: impl Fn(T) -> U) {
    let items =
        random(600, |rng| if u8::summand(rng) < 128 { T::any(rng, true) } else { T::summand(rng) });
    for (found, &item) in cast::<T, U>(stream, &items).into_iter().zip(&items) {
        assert!(
            found.order(convert(item)).is_eq(),
            "{item:?} became {found:?}, not {:?}",
            convert(item)
        );
    }
}

on_each_device!(casts_are_rusts, one_emulator);
fn casts_are_rusts(stream: &Stream) {
    macro_rules! pairs {
        ($($from:ty),*) => {$(pairs!($from => u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);)*};
        ($from:ty => $($to:ty),*) => {
            $(#[allow(clippy::unnecessary_cast)] check(stream, |item: $from| item as $to);)*
        };
    }
    pairs!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);
    check(stream, f16::from_f32);
    check(stream, bf16::from_f32);
    check(stream, |item: i16| f16::from_f32(item.into()));
    check(stream, |item: f16| item.to_f32() as i8);
    check(stream, |item: f16| bf16::from_f32(item.to_f32()));
    check(stream, bf16::to_f64);
}

on_each_device!(half_floats_round_once_and_widen_exactly, one_emulator);
fn half_floats_round_once_and_widen_exactly(stream: &Stream) {
    // Each lies just above a tie, which it would become as an `f32`.
    assert_same(
        &cast::<f64, f16>(stream, &[1.0 + 2f64.powi(-11) + 2f64.powi(-40)]),
        &[f16::ONE + f16::EPSILON],
        "f64",
    );
    assert_same(
        &cast::<i64, bf16>(stream, &[-(1 << 40) - (1 << 32) - 1]),
        &[bf16::from_f32(-(((1u64 << 40) + (1 << 33)) as f32))],
        "i64",
    );
    assert_same(
        &cast::<f64, bf16>(stream, &[1e300, -1e-300]),
        &[bf16::INFINITY, bf16::NEG_ZERO],
        "range",
    );

    let all: Vec<f16> = (0..=u16::MAX).map(f16::from_bits).collect();
    let wide = cast::<f16, f32>(stream, &all);
    assert!(wide.iter().zip(&all).all(|(wide, half)| wide.order(half.to_f32()).is_eq()));
    assert_same(&cast::<f32, f16>(stream, &wide), &all, "there and back");
}

on_each_device!(fill_and_iota_write_their_slice_alone, one_emulator);
fn fill_and_iota_write_their_slice_alone(stream: &Stream) {
    for len in [0, 1, 2049] {
        let (mut bytes, mut floats) =
            (poisoned::<i8>(stream, len + 4), poisoned::<f64>(stream, len + 4));
        bytes.slice_mut(1..=len).unwrap().iota().unwrap();
        assert_front(&bytes, &padded(1, &(0..len).map(|at| at as i8).collect::<Vec<_>>()), len);
        floats.slice_mut(1..=len).unwrap().iota().unwrap();
        assert_front(&floats, &padded(1, &(0..len).map(|at| at as f64).collect::<Vec<_>>()), len);
        floats.slice_mut(1..=len).unwrap().fill(-f64::NAN).unwrap();
        assert_front(&floats, &padded(1, &vec![-f64::NAN; len]), len);
    }
    assert_eq!(warpwise::cast(&[-1.5f32, 300.0]), Ok(vec![0u8, 255]));
}
