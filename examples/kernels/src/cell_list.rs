//! The kernels on either side of the binning, in a cell list.

use warpwise_kernels::{Block, GlobalSlice, kernel};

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
unsafe fn assign_cells(block: Block, points: &[Point], cells: GlobalSlice<u32>) {
    let index = block.index() * block.threads() + block.thread();
    if let Some(&point) = points.get(index) {
        cells.write(index, cell_of(point));
    }
}

/// Puts the particles in the order of their cells.
#[kernel]
unsafe fn gather_points(block: Block, points: &[Point], order: &[u32], sorted: GlobalSlice<Point>) {
    let index = block.index() * block.threads() + block.thread();
    if let Some(&source) = order.get(index) {
        sorted.write(index, points[source as usize]);
    }
}
