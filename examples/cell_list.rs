//! A cell list for a million particles. Nothing comes back to the host until it is built.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use warpwise::{Binning, Buffer, Device, Result};
use warpwise_example_kernels::cell_list::{Point, SIDE, cell_of};
use warpwise_examples::Kernels;

const PARTICLES: usize = 1_000_000;
const CELLS: usize = SIDE.pow(3) as usize;

fn main() -> Result<()> {
    let device = Device::auto()?;
    let (stream, kernels) = (device.stream()?, Kernels::new(&device)?);
    let particles: Vec<Point> = SmallRng::seed_from_u64(0).random_iter().take(PARTICLES).collect();

    let points = Buffer::from_slice(&stream, &particles)?;
    let mut cells = Buffer::uninitialized(&stream, PARTICLES)?;
    let mut offsets = Buffer::<u32>::uninitialized(&stream, CELLS + 1)?;
    let mut order = Buffer::uninitialized(&stream, PARTICLES)?;
    let mut sorted = Buffer::uninitialized(&stream, PARTICLES)?;
    let mut binning = Binning::new(&stream, PARTICLES)?;
    binning.defer_checks(true);

    kernels.assign_cells(&stream, &points, &mut cells)?;
    binning.run(&cells, &mut offsets, &mut order)?;
    kernels.gather_points(&stream, &points, &order, &mut sorted)?;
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
