//! Floats: the bits of what is exact, and the stated errors of the rest.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI};

use rand::RngExt;
use rand::rngs::SmallRng;
use warpwise::Stream;
use warpwise_test_language::floats::{close_f32, close_f64, fast};

use super::{compare, kernels, launched};
use crate::devices::on_each_device;
use crate::support::random;

const SAMPLES: usize = 20_000;

macro_rules! inputs {
    ($name:ident: $float:ident) => {
        /// Every pair of special values, and then values of every size.
        fn $name() -> Vec<[$float; 3]> {
            let edges = [$float::MIN_POSITIVE, $float::MAX, $float::INFINITY, $float::NAN];
            let small = [0.0, $float::next_up(0.0), $float::next_down(0.5), 0.5, 1.0, 2.5, 1e6];
            let special = edges.into_iter().chain(small).flat_map(|x| [x, -x]);
            let pairs = special.clone().flat_map(|x| special.clone().map(move |y| [x, y, 2.0]));
            let draw = |rng: &mut SmallRng| match rng.random_range(0..5) {
                0 => $float::from_bits(rng.random()),
                1 => rng.random_range(-1.5..1.5),
                2 => rng.random_range(-600..600) as $float / 2.0,
                3 => {
                    (f64::from(rng.random::<i32>() >> rng.random_range(0..32)) * FRAC_PI_2)
                        as $float
                }
                _ => rng.random_range(-1.0..1.0) * $float::powi(2.0, rng.random_range(-8..70)),
            };
            pairs.chain(random(SAMPLES, |rng| [(); 3].map(|()| draw(rng)))).collect()
        }
    };
}
inputs!(singles: f32);
inputs!(doubles: f64);

fn exact_operations_are_as_on_the_host(stream: &Stream) {
    let kernels = kernels(stream);
    compare!(stream, kernels, floats::exact_f32, singles());
    compare!(stream, kernels, floats::exact_f64, doubles());
}
on_each_device!(exact_operations_are_as_on_the_host, one_plain_emulator);

// `std` has formulas of its own for these, which lose digits.
unsafe extern "C" {
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
}

/// What the host's C library gives for each of the table `close_f64`.
fn reference(inputs: [f64; 3]) -> [f64; close_f64::NAMES.len()] {
    let mut results = [0.0; _];
    close_f64(&inputs, &mut results);
    *results.last_chunk_mut().unwrap() = [asinh, acosh, atanh].map(|function| function(inputs[0]));
    results
}

/// The error, in units of the last place of an `f32`.
fn single_ulps(found: f32, truth: f64) -> f64 {
    let nearest = (truth as f32).abs().min(f32::MAX.next_down());
    ulps(found.into(), truth, f64::from(truth as f32), (nearest.next_up() - nearest).into())
}

fn double_ulps(found: f64, truth: f64) -> f64 {
    let nearest = truth.abs().min(f64::MAX.next_down());
    ulps(found, truth, truth, nearest.next_up() - nearest)
}

fn ulps(found: f64, truth: f64, rounded: f64, ulp: f64) -> f64 {
    if found.to_bits() == rounded.to_bits() || found.is_nan() && truth.is_nan() {
        return 0.0;
    }
    let error = (found - truth).abs() / ulp;
    if error.is_nan() || found.signum() != truth.signum() && truth == 0.0 {
        f64::INFINITY
    } else {
        error
    }
}

/// For each expression, the greatest ratio of its error to its bound, and the input that has it.
#[derive(Default)]
struct Worst(BTreeMap<&'static str, (f64, [f64; 3])>);

impl Worst {
    fn note(&mut self, name: &'static str, ratio: f64, inputs: [f64; 3]) {
        let worst = self.0.entry(name).or_default();
        if ratio > worst.0 {
            *worst = (ratio, inputs);
        }
    }

    #[track_caller]
    fn assert_within_bounds(mut self) {
        println!("{:?}", self.0);
        self.0.retain(|_, (ratio, _)| *ratio > 1.0);
        assert!(self.0.is_empty(), "{:?}", self.0);
    }
}

fn stated_ulps(name: &str) -> f64 {
    if name == "x.log(y)" { 4.0 } else { 3.0 }
}

fn other_methods_are_within_the_stated_ulps(stream: &Stream) {
    let (kernels, singles, doubles) = (kernels(stream), singles(), doubles());
    let found = launched(stream, &singles, |x, y| kernels.close_f32(stream, x, y));
    let mut worst = Worst::default();
    for (inputs, found) in singles.iter().map(|inputs| inputs.map(f64::from)).zip(found) {
        for ((name, found), truth) in close_f32::NAMES.iter().zip(found).zip(reference(inputs)) {
            worst.note(name, single_ulps(found, truth) / stated_ulps(name), inputs);
        }
    }
    worst.assert_within_bounds();

    let found = launched(stream, &doubles, |x, y| kernels.close_f64(stream, x, y));
    let mut worst = Worst::default();
    for (inputs, found) in doubles.into_iter().zip(found) {
        for ((name, found), truth) in close_f64::NAMES.iter().zip(found).zip(reference(inputs)) {
            worst.note(name, double_ulps(found, truth) / stated_ulps(name), inputs);
        }
    }
    worst.assert_within_bounds();
}
on_each_device!(other_methods_are_within_the_stated_ulps, one_plain_emulator);

fn approximations_are_within_their_stated_errors(stream: &Stream) {
    let mut inputs = singles();
    inputs.retain(|[x, ..]| x.is_normal());
    let found = launched(stream, &inputs, |x, y| kernels(stream).fast(stream, x, y));
    let mut worst = Worst::default();
    for (inputs @ [x, ..], found) in inputs.iter().map(|it| it.map(f64::from)).zip(found) {
        let angle_error = if x.abs() <= PI { 2_f64.powi(-20) } else { f64::INFINITY };
        // The true value, and the bound in ulps and the absolute one, of which either may hold.
        let stated = [
            (x.recip(), 1.0, 0.0),
            (x.sqrt(), 2.0, 0.0),
            (x.sqrt().recip(), 2.0, 0.0),
            (x.exp2(), 3.0, 0.0),
            (x.exp(), 3.0 + 1.2 * x.abs(), 0.0),
            (x.log2(), 3.0, 2_f64.powi(-21)),
            (x.ln(), 3.0, 2_f64.powi(-21)),
            (x.sin(), 0.0, angle_error),
            (x.cos(), 0.0, angle_error),
        ];
        for ((name, found), (truth, ulps, absolute)) in fast::NAMES.iter().zip(found).zip(stated) {
            if !(truth as f32).is_subnormal() {
                let absolute = (f64::from(found) - truth).abs() / absolute;
                worst.note(name, absolute.min(single_ulps(found, truth) / ulps), inputs);
            }
        }
    }
    worst.assert_within_bounds();
}
on_each_device!(approximations_are_within_their_stated_errors, one_plain_emulator);
