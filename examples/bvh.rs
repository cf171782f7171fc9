//! Builds a bounding-volume tree from Morton codes, and casts rays through it. Nothing comes back to
//! the host until they have hit.

use glam::Vec3;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use warpwise::{Buffer, CustomComparator, CustomMap, Launch, MapReduce, Result, SortBy};
use warpwise_example_kernels::bvh::{ByCode, Enclose, Ray, Sphere};
use warpwise_examples::{Kernels, PTX, stream};

const SPHERES: usize = 5000;
const RADIUS: f32 = 0.01;
const RAYS: usize = 1000;
const EYE: Vec3 = Vec3::new(0.5, 0.5, -2.0);
const THREADS: u32 = 128;

fn main() -> Result<()> {
    let stream = &stream()?;
    let kernels = Kernels::new(stream.device())?;
    // SAFETY: the PTX is the current build of the crate that defines both.
    let (enclose, by_code) =
        unsafe { (CustomMap::from_ptx(PTX, Enclose), CustomComparator::from_ptx(PTX, ByCode)) };
    let mut points = SmallRng::seed_from_u64(0).random_iter().map(Vec3::from_array);
    let sphere = |center| Sphere { center, radius: RADIUS };
    let spheres: Vec<_> = points.by_ref().take(SPHERES).map(sphere).collect();
    let ray = |target: Vec3| Ray { origin: EYE, direction: (target - EYE).normalize() };
    let rays: Vec<_> = points.take(RAYS).map(ray).collect();

    let objects = Buffer::from_slice(stream, &spheres)?;
    let mut scene = Buffer::uninitialized(stream, 1)?;
    MapReduce::new(stream, enclose, SPHERES)?.run_into((&objects,), &mut scene)?;
    let mut leaves = Buffer::uninitialized(stream, SPHERES)?;
    kernels.make_leaves(stream, &scene, &objects, &mut leaves)?;
    SortBy::new(stream, by_code, SPHERES)?.run_in_place(&mut leaves)?;

    let mut arrivals = Buffer::zeroed(stream, SPHERES - 1)?;
    let mut branches = Buffer::uninitialized(stream, 2 * SPHERES - 1)?;
    let shape = Launch::linear((SPHERES as u32).div_ceil(THREADS), THREADS);
    // SAFETY: the arrivals are zeros, and the checker finds no race.
    unsafe { kernels.link_leaves(stream, shape, &leaves, &mut arrivals, &mut branches) }?;

    let mut distances = Buffer::uninitialized(stream, RAYS)?;
    kernels.cast_rays(
        stream,
        &branches,
        &leaves,
        &Buffer::from_slice(stream, &rays)?,
        &mut distances,
    )?;

    let distances = distances.to_vec()?;
    for (ray, &distance) in rays.iter().zip(&distances) {
        let each = spheres.iter().map(|sphere| sphere.distance(ray));
        assert_eq!(distance, each.fold(f32::INFINITY, f32::min));
    }
    let hits = distances.iter().filter(|distance| distance.is_finite()).count();
    println!("{hits} of {RAYS} rays hit one of {SPHERES} spheres");
    Ok(())
}
