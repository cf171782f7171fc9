//! Integers, slices and dependencies.

use glam::Vec3;
use rand::RngExt;
use rand::rngs::SmallRng;
use warpwise::Stream;
use warpwise_test_language::libraries::of_glam;
use warpwise_test_language::slices::Bytes;

use super::{compare, kernels};
use crate::devices::on_each_device;
use crate::support::{assert_same, random, upload};

/// Bits of any length, and often those at or beside a power of two or its negative.
fn integer(rng: &mut SmallRng, bits: u32) -> u128 {
    let magnitude = match rng.random() {
        true => rng.random::<u128>() >> (128 - rng.random_range(1..=bits)),
        false => (1_u128 << rng.random_range(0..bits)) + rng.random_range(0..3) - 1,
    };
    if rng.random() { magnitude } else { magnitude.wrapping_neg() }
}

fn integers_are_as_on_the_host(stream: &Stream) {
    let kernels = kernels(stream);
    macro_rules! each {
        ($($table:ident: $type:ty),*) => {$(
            let draw = |rng: &mut _| [(); 3].map(|()| integer(rng, <$type>::BITS) as $type);
            compare!(stream, kernels, integers::$table, random(4000, draw));
        )*};
    }
    each!(of_u8: u8, of_i8: i8, of_u16: u16, of_i16: i16, of_u32: u32, of_i32: i32);
    each!(of_u64: u64, of_i64: i64, of_u128: u128, of_i128: i128);
}
on_each_device!(integers_are_as_on_the_host, one_plain_emulator);

fn slices_are_compared_and_copied_as_on_the_host(stream: &Stream) {
    let kernels = kernels(stream);
    let triples = random(1500, |rng| {
        let letters: &[u8] =
            [&b"0123456789"[..], b"00 ", b"a\xc3\xa9\x80\xff"][rng.random_range(0..3)];
        let mut draw = || -> Bytes {
            let mut bytes = [(); 48].map(|()| letters[rng.random_range(0..letters.len())]);
            bytes[47] = rng.random_range(0..48);
            bytes
        };
        let (first, mut second, third) = (draw(), draw(), draw());
        let common = rng.random_range(0..64).min(48);
        second[..common].copy_from_slice(&first[..common]);
        [first, second, third]
    });
    compare!(stream, kernels, slices::of_bytes, triples);
}
on_each_device!(slices_are_compared_and_copied_as_on_the_host, one_emulator);

fn libm_and_statics_are_as_on_the_host(stream: &Stream) {
    let kernels = kernels(stream);
    let inputs = random(1000, |rng| [(); 3].map(|()| rng.random_range(-40.0..40.0)));
    compare!(stream, kernels, libraries::of_libm, inputs);
}
on_each_device!(libm_and_statics_are_as_on_the_host, one_emulator);

fn glam_is_as_on_the_host(stream: &Stream) {
    let vectors = random(600, |rng| Vec3::from_array(rng.random()) - 0.5);
    let ((axes, points), angles) =
        (vectors.split_at(300), random(300, |rng| rng.random_range(0.0..7.0)));
    let (mut found, mut expected) = (upload(stream, points), points.to_vec());
    let (axes_there, angles_there) = (upload(stream, axes), upload(stream, &angles));
    kernels(stream).of_glam(stream, &axes_there, &angles_there, &mut found).unwrap();
    for (index, point) in expected.iter_mut().enumerate() {
        of_glam(&axes[index], &angles[index], point);
    }
    assert_same(&found.to_vec().unwrap(), &expected, "points");
}
on_each_device!(glam_is_as_on_the_host, one_emulator);
