//! A cloud of bodies starts to fall together. The step is a safe kernel, written with `glam`.

use std::mem::swap;

use glam::Vec3;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use warpwise::{Buffer, CustomMap, Launch, MapReduce, Result};
use warpwise_example_kernels::n_body::{
    Body, KineticEnergy, SPEED_BINS, SPEEDS_PER_THREAD, speed_bin, step,
};
use warpwise_examples::{Kernels, PTX, stream};
use warpwise_kernels::Map;

const BODIES: usize = 500;
const STEPS: usize = 4;
const TIME_STEP: f32 = 0.05;
const THREADS: u32 = 64;
/// `fast_rsqrt` differs in its last bits between a GPU and the host.
const TOLERANCE: f32 = 1e-5;

fn main() -> Result<()> {
    let stream = &stream()?;
    let kernels = Kernels::new(stream.device())?;
    let mut rng = SmallRng::seed_from_u64(0);
    let body = |_| Body { position: Vec3::from_array(rng.random()), mass: 1.0 / BODIES as f32 };
    let start: Vec<Body> = (0..BODIES).map(body).collect();

    let mut bodies = Buffer::from_slice(stream, &start)?;
    let mut moved = Buffer::uninitialized(stream, BODIES)?;
    let mut velocities = Buffer::zeroed(stream, BODIES)?;
    for _ in 0..STEPS {
        kernels.step(stream, TIME_STEP, &bodies, &bodies, &mut velocities, &mut moved)?;
        swap(&mut bodies, &mut moved);
    }

    // SAFETY: the PTX is the current build of the crate that defines the map.
    let kinetic = unsafe { CustomMap::from_ptx(PTX, KineticEnergy) };
    let energy = MapReduce::new(stream, kinetic, BODIES)?.run((&bodies, &velocities))?;
    let mut counts = Buffer::zeroed(stream, SPEED_BINS)?;
    let shape =
        Launch::linear(BODIES.div_ceil(THREADS as usize * SPEEDS_PER_THREAD) as u32, THREADS);
    // SAFETY: blocks are whole warps, and share only the counts, which they add to atomically.
    unsafe { kernels.count_speeds(stream, shape, &velocities, &mut counts) }?;

    let (bodies, velocities, counts) = (bodies.to_vec()?, velocities.to_vec()?, counts.to_vec()?);
    for (found, expected) in bodies.iter().zip(on_the_host(start)) {
        assert!(found.position.abs_diff_eq(expected.position, TOLERANCE));
    }
    let energies = bodies.iter().zip(&velocities).map(|(&body, &it)| KineticEnergy.map((body, it)));
    assert!((energy / energies.sum::<f32>() - 1.0).abs() < TOLERANCE);
    for (bin, &count) in counts.iter().enumerate() {
        assert_eq!(count as usize, velocities.iter().filter(|&&it| speed_bin(it) == bin).count());
    }
    println!("kinetic energy {energy:.5}; bodies by speed, from the fastest: {counts:?}");
    Ok(())
}

/// A safe kernel is also an ordinary function.
fn on_the_host(mut bodies: Vec<Body>) -> Vec<Body> {
    let mut velocities = vec![Vec3::ZERO; bodies.len()];
    for _ in 0..STEPS {
        let all = bodies.clone();
        for ((body, velocity), moved) in all.iter().zip(&mut velocities).zip(&mut bodies) {
            step(TIME_STEP, &all, body, velocity, moved);
        }
    }
    bodies
}
