//! A cell list for a million particles. Nothing comes back to the host until it is built.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use warpwise::{Binning, Buffer, Device, Launch, Module, Result};
use warpwise_example_kernels::cell_list::{Point, SIDE, cell_of};
use warpwise_examples::PTX;

const PARTICLES: usize = 1_000_000;
const CELLS: usize = SIDE.pow(3) as usize;

fn main() -> Result<()> {
    let device = Device::auto()?;
    let (stream, module) = (device.stream()?, Module::from_ptx(&device, PTX)?);
    let particles: Vec<Point> = SmallRng::seed_from_u64(0).random_iter().take(PARTICLES).collect();

    let points = Buffer::from_slice(&stream, &particles)?;
    let cells = Buffer::<u32>::uninitialized(&stream, PARTICLES)?;
    let mut offsets = Buffer::<u32>::uninitialized(&stream, CELLS + 1)?;
    let mut order = Buffer::uninitialized(&stream, PARTICLES)?;
    let sorted = Buffer::<Point>::uninitialized(&stream, PARTICLES)?;
    let mut binning = Binning::new(&stream, PARTICLES)?;
    binning.defer_checks(true);
    let (assign, gather) = (module.kernel("assign_cells")?, module.kernel("gather_points")?);
    let launch = Launch::linear(PARTICLES.div_ceil(256) as u32, 256);

    // SAFETY: each thread writes an item of its own.
    unsafe { assign.launch(&stream, launch, &[&points, &cells]) }?;
    binning.run(&cells, &mut offsets, &mut order)?;
    // SAFETY: the same.
    unsafe { gather.launch(&stream, launch, &[&points, &order, &sorted]) }?;
    binning.check()?;

    let (offsets, sorted) = (offsets.to_vec()?, sorted.to_vec()?);
    let mut expected = particles;
    expected.sort_by_key(|&point| cell_of(point));
    assert_eq!(sorted, expected);
    for (&offset, cell) in offsets.iter().zip(0..) {
        assert_eq!(offset as usize, sorted.partition_point(|&point| cell_of(point) < cell));
    }
    let fullest = offsets.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
    println!("{PARTICLES} particles in {CELLS} cells, {fullest} in the fullest");
    Ok(())
}
