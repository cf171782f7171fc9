//! The kernels on either side of the binning, in a cell list.

use warpwise_kernels::kernel;

/// Cells along each axis of the unit cube.
pub const SIDE: u32 = 40;

/// A particle's position.
pub type Point = [f32; 3];

/// The cell of a point in the unit cube.
pub fn cell_of(point: Point) -> u32 {
    let [x, y, z] = point.map(|along| ((along * SIDE as f32) as u32).min(SIDE - 1));
    (z * SIDE + y) * SIDE + x
}

/// Gives each particle its cell.
#[kernel]
fn assign_cells(point: &Point, cell: &mut u32) {
    *cell = cell_of(*point);
}

/// Puts the particles in the order of their cells.
#[kernel]
fn gather_points(points: &[Point], source: &u32, sorted: &mut Point) {
    *sorted = points[*source as usize];
}
