//! Tiles and fragments: the emulator gives the bits that an H100 does, or for sums whose order is
//! open, comes close.

use warpwise::Device;

use super::trial::{D, Items, Trial, bits, fields};
use super::{copies, matrices};
use crate::support::{digest, record};

/// A digest of an H100's results for each trial.
const EXACT: &str = include_str!("../../instructions/h100_tiles.txt");
/// Its first results for each trial of [`rounded`].
const ROUNDED: &str = include_str!("../../instructions/h100_sums.txt");
const SAMPLE_BYTES: usize = 128;

fn exact() -> Vec<Trial> {
    let families = [
        matrices::moves,
        matrices::mma,
        matrices::wmma,
        matrices::wgmma,
        copies::linear,
        copies::tensor,
    ];
    families.iter().flat_map(|family| family()).collect()
}

fn rounded() -> Vec<Trial> {
    let is_plain = |trial: &Trial| {
        trial.name.starts_with("mma")
            || trial.name.contains("n24k") && trial.name.contains("shared")
    };
    let has_open_sum = |trial: &Trial| ["f16", "f32"].contains(&trial.types[2]);
    matrices::mma()
        .into_iter()
        .chain(matrices::wgmma())
        .filter(is_plain)
        .filter(has_open_sum)
        .collect()
}

fn answer(trial: &Trial, results: &[u8]) -> String {
    format!("{} {}", &digest(results)[..12], trial.name)
}

/// As `docs/checker.md` states it, in parts of the sum of the magnitudes of all terms.
fn tolerance(trial: &Trial) -> f64 {
    match trial.types {
        [.., "f16"] => 2_f64.powi(-9),
        [factor, ..] if bits(factor) == 8 && trial.name.starts_with("wgmma") => 2_f64.powi(-10),
        _ => 2_f64.powi(-21),
    }
}

/// The greatest error of `theirs`, which are the first results of a trial, in those same parts.
fn error(trial: &Trial, theirs: &[u8]) -> f64 {
    let (ty, device) = (trial.types[2], Device::emulator());
    let (exponent, fraction) = fields(ty).unwrap();
    let value = |bytes: &[u8]| {
        let all = bytes.iter().rev().fold(0, |all, &byte| all << 8 | i64::from(byte));
        let (power, digits) = ((all >> fraction) % (1 << exponent), all % (1 << fraction));
        let scale =
            2_f64.powi((power.max(1) + 1 - (1 << (exponent - 1)) - i64::from(fraction)) as i32);
        (digits + (power.min(1) << fraction)) as f64
            * if all >> (exponent + fraction) == 0 { scale } else { -scale }
    };
    let values =
        |bytes: &[u8]| bytes[..theirs.len()].chunks(bits(ty) / 8).map(value).collect::<Vec<_>>();
    let [ours, bounds] =
        [Items::Real, Items::Magnitudes].map(|items| values(&trial.run(&device, items)[D..]));
    let errors = ours
        .iter()
        .zip(values(theirs))
        .zip(bounds)
        .map(|((ours, theirs), bound)| (ours - theirs).abs() / bound);
    errors.fold(0.0, f64::max)
}

#[test]
fn the_emulator_gives_the_recorded_bits_and_the_checker_finds_nothing() {
    let trials = exact();
    assert_eq!(trials.len(), EXACT.lines().count(), "record the answers again");
    let answers =
        trials.iter().map(|trial| answer(trial, &trial.run(&Device::checking(0), Items::Exact)));
    let wrong: Vec<_> =
        answers.zip(EXACT.lines()).filter(|(ours, theirs)| ours != theirs).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn sums_whose_order_is_open_come_within_the_stated_tolerance() {
    let trials = rounded();
    assert_eq!(trials.len(), ROUNDED.lines().count(), "record the answers again");
    for (trial, line) in trials.iter().zip(ROUNDED.lines()) {
        let (sample, name) = line.split_once(' ').unwrap();
        let theirs: Vec<_> = (0..SAMPLE_BYTES)
            .map(|at| u8::from_str_radix(&sample[2 * at..][..2], 16).unwrap())
            .collect();
        let error = error(trial, &theirs);
        assert!(name == trial.name && error <= tolerance(trial), "{name}: {error:e}");
    }
}

#[test]
#[ignore = "needs an H100"]
fn the_emulator_agrees_with_the_gpu() {
    let (gpu, mut answers, mut wrong) = (Device::gpu().unwrap(), Vec::new(), Vec::new());
    for trial in exact() {
        let [theirs, ours] =
            [&gpu, &Device::emulator()].map(|device| trial.run(device, Items::Exact));
        let mut differences = (0..ours.len()).filter(|&at| ours[at] != theirs[at]);
        if let Some(at) = differences.next() {
            let [theirs, ours] = [&theirs, &ours].map(|bytes| &bytes[at / 8 * 8..][..8]);
            wrong.push(format!(
                "{}: {theirs:x?} at {at}, not {ours:x?}, and {} more bytes",
                trial.name,
                differences.count()
            ));
        }
        answers.push(answer(&trial, &theirs));
    }
    record("h100_tiles.txt", &answers);
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs an H100"]
fn the_gpus_sums_come_within_the_stated_tolerance() {
    let (gpu, mut samples, mut are_close) = (Device::gpu().unwrap(), Vec::new(), true);
    for trial in rounded() {
        // Every form has so many results.
        let theirs = &trial.run(&gpu, Items::Real)[D..][..1024];
        let error = error(&trial, theirs);
        println!("2^{:.1} {}", error.log2(), trial.name);
        are_close &= error <= tolerance(&trial);
        let sample: String =
            theirs[..SAMPLE_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
        samples.push(format!("{sample} {}", trial.name));
    }
    record("h100_sums.txt", &samples);
    assert!(are_close);
}
