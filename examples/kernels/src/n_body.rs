//! Gravity between all pairs of bodies, and two measures of their motion.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use warpwise_kernels::*;

/// Added to each squared distance, so that a close pass takes no infinite force.
pub const SOFTENING: f32 = 1e-2;
/// The bins of `count_speeds`.
pub const SPEED_BINS: usize = 16;
/// The velocities that each of its threads takes.
pub const SPEEDS_PER_THREAD: usize = 4;

/// A point mass. Its alignment lets it move in one access.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Body {
    pub position: Vec3,
    pub mass: f32,
}

/// Moves each body on by one step of semi-implicit Euler, under the pull of `all`.
#[kernel]
pub fn step(time_step: f32, all: &[Body], body: &Body, velocity: &mut Vec3, moved: &mut Body) {
    assert!(time_step > 0.0, "time must go forward");
    let mut pull = Vec3::ZERO;
    // Rust fuses a product and a sum only where it is told to.
    for other in all {
        let Vec3 { x, y, z } = other.position - body.position;
        let inverse = z.mul_add(z, y.mul_add(y, x.mul_add(x, SOFTENING))).fast_rsqrt();
        let scale = other.mass * inverse * inverse * inverse;
        pull.x = x.mul_add(scale, pull.x);
        pull.y = y.mul_add(scale, pull.y);
        pull.z = z.mul_add(scale, pull.z);
    }
    *velocity += pull * time_step;
    *moved = Body { position: body.position + *velocity * time_step, mass: body.mass };
}

/// The kinetic energy of a body with a velocity.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct KineticEnergy;

impl Map for KineticEnergy {
    type Input = (Body, Vec3);
    type Output = f32;

    fn map(&self, (body, velocity): (Body, Vec3)) -> f32 {
        0.5 * body.mass * velocity.length_squared()
    }
}

map_kernels!(kinetic_energy: KineticEnergy => Sum<f32>);

/// Each bin holds speeds half as great as the one before, and the last holds all the rest.
pub fn speed_bin(velocity: Vec3) -> usize {
    (-velocity.length_squared().sqrt().log2() as usize).min(SPEED_BINS - 1)
}

/// Adds each body to the count of its speed's bin.
#[kernel]
unsafe fn count_speeds(block: Block, velocities: &[Vec3], counts: GlobalSlice<u32>) {
    shared!(block, own_counts: [u32; SPEED_BINS]);
    let start = block.index() * block.threads() * SPEEDS_PER_THREAD;
    let tile: [Vec3; SPEEDS_PER_THREAD] = block.load_blocked(velocities, start, Vec3::ZERO);
    block.histogram(tile, own_counts, |place, velocity| {
        (start + place < velocities.len()).then(|| speed_bin(velocity))
    });
    for bin in block.share(SPEED_BINS) {
        counts.atomic(bin).fetch_add(own_counts.read(bin), core::sync::atomic::Ordering::Relaxed);
    }
}
