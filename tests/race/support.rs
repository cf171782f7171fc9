//! What the races share: their kernels, their inputs and their clock.

use std::time::Duration;

use anyhow::Result;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use warpwise::Stream;
use warpwise_test_kernels::PTX;

const WARM_UPS: usize = 3;
pub const TIMED_CALLS: usize = 21;

/// The tests' PTX with only the kernels whose names end in `name`. All of it takes the driver many
/// seconds to compile.
pub fn kernels_of(name: &str) -> &'static str {
    const ENTRY: &str = ".visible .entry ";
    let (code, tables) = PTX.split_at(PTX.find("\n.file ").unwrap_or(PTX.len()));
    let is_wanted = |kernel: &&str| kernel.split('(').next().is_some_and(|it| it.ends_with(name));
    let mut parts = code.split(ENTRY);
    let kept: Vec<_> = parts.next().into_iter().chain(parts.filter(is_wanted)).collect();
    (kept.join(ENTRY) + tables).leak()
}

pub fn random<T>(len: usize, mut draw: impl FnMut(&mut SmallRng) -> T) -> Vec<T> {
    let mut rng = SmallRng::seed_from_u64(len as u64);
    (0..len).map(|_| draw(&mut rng)).collect()
}

/// How long the device takes over what `call` queues.
pub fn time(stream: &Stream, mut call: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut outcome = Ok(());
    let time = stream.time(|| {
        outcome = call();
        Ok(())
    })?;
    outcome.map(|()| time)
}

pub fn median_us(mut timed_call: impl FnMut() -> Result<Duration>) -> Result<f64> {
    let times: Result<Vec<_>> = (0..WARM_UPS + TIMED_CALLS).map(|_| timed_call()).collect();
    let mut times = times?.split_off(WARM_UPS);
    times.sort();
    Ok(times[TIMED_CALLS / 2].as_nanos() as f64 / 1e3)
}

/// Times the user's code and a plain plan. Both move the same bytes, so the ratio of their times is
/// that of their bytes a second.
pub fn row(
    (stream, work): (&Stream, &str),
    mut custom: impl FnMut() -> warpwise::Result<()>,
    mut plain: impl FnMut() -> warpwise::Result<()>,
) -> Result<()> {
    let custom = median_us(|| time(stream, || Ok(custom()?)))?;
    let plain = median_us(|| time(stream, || Ok(plain()?)))?;
    println!("| {work} | {custom:.1} | {plain:.1} | {:.3} |", plain / custom);
    Ok(())
}
