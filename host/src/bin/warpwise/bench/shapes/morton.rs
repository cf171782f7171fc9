//! Morton codes of points in space, as a builder of a bounding volume hierarchy sorts them.

use std::array;

use rand::RngExt;
use rand::rngs::SmallRng;

use super::draws::normal;
use crate::bench::keys::{fill, random, reduce_drawn};

const AXES: usize = 3;
const BLOBS: usize = 500;
/// The standard deviation of a blob in the unit cube.
const BLOB_SPREAD: f32 = 0.002;

type Point = [f32; AXES];

/// The bits of a code that is stored in a `T`.
pub const fn bits<T>() -> u32 {
    (8 * size_of::<T>() / AXES * AXES) as u32
}

/// Points on the surface of a sphere.
pub fn sphere<T: TryFrom<u64> + Send>(codes: &mut [T]) {
    encode(codes, |rng| {
        let point: Point = array::from_fn(|_| normal(rng));
        let radius = point.iter().map(|x| x * x).sum::<f32>().sqrt();
        point.map(|x| x / radius)
    });
}

/// Points in small clusters.
pub fn blobs<T: TryFrom<u64> + Send>(codes: &mut [T]) {
    let coordinates: Vec<f32> = random(AXES * BLOBS, |rng| rng.random());
    let centres: &[Point] = coordinates.as_chunks().0;
    encode(codes, |rng| centres[rng.random_range(..BLOBS)].map(|x| x + BLOB_SPREAD * normal(rng)));
}

/// The grid spans the points' bounding box. Drawing them twice saves storing them.
fn encode<T: TryFrom<u64> + Send>(codes: &mut [T], draw: impl Fn(&mut SmallRng) -> Point + Sync) {
    let join = |[low, high]: [Point; 2], [other_low, other_high]: [Point; 2]| {
        [
            array::from_fn(|axis| low[axis].min(other_low[axis])),
            array::from_fn(|axis| high[axis].max(other_high[axis])),
        ]
    };
    let [low, high] = reduce_drawn(codes.len(), |rng| [draw(rng); 2], join).unwrap_or_default();
    let last_cell = ((1 << (bits::<T>() / AXES as u32)) - 1) as f32;
    fill(codes, |rng| {
        let point = draw(rng);
        // A lone point gives 0 / 0, which the cast makes cell 0.
        let cell = |axis: usize| (point[axis] - low[axis]) / (high[axis] - low[axis]) * last_cell;
        let code = (0..AXES).fold(0, |code, axis| code | spread(cell(axis) as u64) << axis);
        T::try_from(code).ok().expect("the grid is chosen to fit")
    });
}

/// Moves each of the 21 low bits to three times its place.
pub fn spread(cell: u64) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    STEPS.iter().fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask)
}
