//! The example's n-body step beside the same kernel in CUDA C++.

use anyhow::{Result, ensure};
use glam::Vec3;
use rand::RngExt;
use warpwise::{Buffer, Stream};
use warpwise_example_kernels::n_body::Body;
use warpwise_examples::Kernels;

use crate::peers::Peers;
use crate::support::{median_us, random, time};

const LENGTHS: [usize; 3] = [1 << 12, 1 << 15, 1 << 18];
const TIME_STEP: f32 = 0.05;
const TOLERANCE: f32 = 1e-4;

pub fn race(stream: &Stream, peers: &Peers) -> Result<()> {
    println!("| Bodies | Rust, µs | CUDA C++, µs | C++ ÷ Rust |");
    println!("|--:|--:|--:|--:|");
    let kernels = Kernels::new(stream.device())?;
    for len in LENGTHS {
        let mass = 1.0 / len as f32;
        let all = random(len, |rng| Body { position: Vec3::from_array(rng.random()), mass });
        let all = &Buffer::from_slice(stream, &all)?;
        let (ours, moved) = time_step(stream, len, |velocities, moved| {
            Ok(kernels.step(stream, TIME_STEP, all, all, velocities, moved)?)
        })?;
        let (theirs, expected) = time_step(stream, len, |velocities, moved| {
            peers.step(stream, TIME_STEP, all, velocities, moved)
        })?;
        let agree = |(a, b): (&Body, &Body)| a.position.abs_diff_eq(b.position, TOLERANCE);
        ensure!(moved.iter().zip(&expected).all(agree), "the steps of {len} bodies differ");
        println!("| {len} | {ours:.1} | {theirs:.1} | {:.3} |", theirs / ours);
    }
    Ok(())
}

/// Gives the median time, and where the last call left the bodies.
fn time_step(
    stream: &Stream,
    len: usize,
    mut step: impl FnMut(&mut Buffer<Vec3>, &mut Buffer<Body>) -> Result<()>,
) -> Result<(f64, Vec<Body>)> {
    let (mut velocities, mut moved) = (Buffer::zeroed(stream, len)?, Buffer::zeroed(stream, len)?);
    let median = median_us(|| time(stream, || step(&mut velocities, &mut moved)))?;
    Ok((median, moved.to_vec()?))
}
