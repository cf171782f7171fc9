//! Which bytes a tensor copy moves where.

use super::fault::{self, Request};
use super::step::Step;
use crate::error::Result;
use crate::instruction::AccessKind;
use crate::limits;
use crate::memory::address::Span;
use crate::run::check::event::WarpEvent;
use crate::tensor_map::{CHUNK, TensorMap, swizzle};
use crate::types::Space;

/// Of a tile in shared memory.
const TILE_ALIGN: usize = 128;

/// Part of a chunk of a tile, and the same items in the tensor, unless they lie outside it.
pub struct Part {
    pub in_tile: Span,
    pub in_tensor: Option<Span>,
}

pub fn read_map(step: &mut Step<'_, '_>, address: u64, lane: usize) -> Result<Option<TensorMap>> {
    let (bytes, align) = (TensorMap::BYTES, TensorMap::ALIGN);
    let request = Request { kind: AccessKind::Load, space: Space::Generic, bytes, align };
    let Some(at) = fault::locate(step, request, address, lane)? else { return Ok(None) };
    step.notify(WarpEvent::TensorMapRead { at, lane })?;
    let map = TensorMap::decode(&step.region(at.object.region, lane)[at.range()]).and_then(|map| {
        let fits = rows(&map).saturating_mul(map.row_bytes()) <= limits::SHARED_BYTES;
        fits.then_some(map).ok_or_else(|| "its tile is larger than shared memory".to_owned())
    });
    map.map(Some).map_err(|why| step.trap(1 << lane, &format!("bad tensor map: {why}"), "reads it"))
}

/// The rows that a copy takes along each outer dimension.
fn counts(map: &TensorMap) -> impl Iterator<Item = usize> {
    map.tile.iter().zip(&map.steps).skip(1).map(|(tile, &step)| tile.div_ceil(step) as usize)
}

fn rows(map: &TensorMap) -> usize {
    counts(map).product()
}

/// The parts of the tile at `tile` in `space`, whose first item is at `corner` of the tensor. `None`
/// if the copy faults.
pub fn parts(
    step: &mut Step<'_, '_>,
    map: &TensorMap,
    corner: &[i32],
    (space, tile): (Space, u64),
    is_load: bool,
    lane: usize,
) -> Result<Option<Vec<Part>>> {
    let kind = |writes| if writes { AccessKind::Store } else { AccessKind::Load };
    let (item, row_bytes) = (map.item.ty().bytes() as i64, map.row_bytes());
    let (first, end) = (i64::from(corner[0]) * item, i64::from(map.extents[0]) * item);
    if first % CHUNK as i64 != 0 {
        let message =
            format!("a tile starts at byte {first} of a row, which is no multiple of {CHUNK}");
        return Err(step.trap(1 << lane, &message, "starts the copy"));
    }
    let pitch = row_bytes.max(map.swizzle_bytes as usize);
    let request =
        Request { kind: kind(is_load), space, bytes: rows(map) * pitch, align: TILE_ALIGN };
    let Some(whole) = fault::locate(step, request, tile, lane)? else { return Ok(None) };
    let mut parts = Vec::with_capacity(whole.len / CHUNK);
    for row in 0..rows(map) {
        let start = row_address(map, corner, row);
        for along in (0..row_bytes).step_by(CHUNK) {
            let place = swizzle(tile + (row * pitch + along) as u64, map.swizzle_bytes.into(), 0);
            let (chunk, at) = (whole.part((place - tile) as usize, CHUNK), first + along as i64);
            let inside = if start.is_some() && at >= 0 {
                (end - at).clamp(0, CHUNK as i64) as usize
            } else {
                0
            };
            if let Some(start) = start.filter(|_| inside > 0) {
                let request =
                    Request { kind: kind(!is_load), space: Space::Global, bytes: inside, align: 1 };
                let in_tensor = fault::locate(step, request, start.wrapping_add(at as u64), lane)?;
                parts.push(Part { in_tile: chunk.part(0, inside), in_tensor });
            }
            if inside < CHUNK {
                parts.push(Part { in_tile: chunk.part(inside, CHUNK - inside), in_tensor: None });
            }
        }
    }
    Ok(Some(parts))
}

/// The bytes of a tile, which its copy completes whether or not they lie in the tensor.
pub fn tile_bytes(map: &TensorMap) -> usize {
    rows(map) * map.row_bytes()
}

/// Where the tensor's row starts that holds a row of the tile, if the tensor has it.
fn row_address(map: &TensorMap, corner: &[i32], mut row: usize) -> Option<u64> {
    counts(map).enumerate().try_fold(map.address, |address, (outer, count)| {
        let within = (row % count) as i64 * i64::from(map.steps[outer + 1]);
        row /= count;
        let index = u32::try_from(i64::from(corner[outer + 1]) + within).ok()?;
        let skipped = map.strides[outer].wrapping_mul(index.into());
        (index < map.extents[outer + 1]).then_some(address.wrapping_add(skipped))
    })
}
