//! The many ways in which calls and graph nodes describe a copy or a set.

use std::ops::Range;

use super::call::Call;
use super::words::{STACKED, Words};
use crate::device::allocations::Owner;
use crate::device::gpu::Gpu;
use crate::device::transfer::{Extent, Place, Source, Transfer};
use crate::fault::{Fault, Result, require, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;

/// `cudaMemcpyKind`
pub const TO_DEVICE: u32 = 1;
pub const TO_HOST: u32 = 2;
pub const ON_DEVICE: u32 = 3;
pub const INFERRED: u32 = 4;
/// `CUmemorytype`
const HOST_MEMORY: u32 = 1;
const ARRAY_MEMORY: u32 = 3;

fn directed(
    call: &Call<'_>,
    to: Place,
    from: Place,
    extent: Extent,
    kind: u32,
) -> Result<Transfer> {
    require(kind <= INFERRED, Status::INVALID_DIRECTION)?;
    let transfer = Transfer { to, from: Source::At(from), extent };
    for (place, kinds) in [(to, [TO_DEVICE, ON_DEVICE]), (from, [TO_HOST, ON_DEVICE])] {
        if kinds.contains(&kind)
            && !transfer.is_empty()
            && call.memory.near(place.address).is_none()
        {
            let why = "by its direction a pointer is the device's, and no allocation holds it";
            return call.refuse(Status::INVALID_VALUE, &call.actor().to_string(), why);
        }
    }
    Ok(transfer)
}

pub fn flat(call: &Call<'_>, (to, from, len): (u64, u64, usize), kind: u32) -> Result<Transfer> {
    directed(call, Place::flat(to), Place::flat(from), [len, 1, 1], kind)
}

/// A pitch, a height and a position.
fn placed(
    address: u64,
    [pitch, rows]: [usize; 2],
    [x, y, z]: [usize; 3],
    extent: Extent,
) -> Result<Place> {
    let [width, height, depth] = extent;
    require(height <= 1 && depth <= 1 || x.saturating_add(width) <= pitch, Status::INVALID_PITCH)?;
    valid(depth <= 1 || y.saturating_add(height) <= rows)?;
    let offset = z.wrapping_mul(rows).wrapping_add(y).wrapping_mul(pitch).wrapping_add(x);
    Ok(Place {
        address: address.wrapping_add(offset as u64),
        pitches: [pitch, pitch.saturating_mul(rows)],
    })
}

pub fn rows(
    call: &Call<'_>,
    (to, to_pitch, from, from_pitch, width, height, kind): (
        u64,
        usize,
        u64,
        usize,
        usize,
        usize,
        u32,
    ),
) -> Result<Transfer> {
    let extent = [width, height, 1];
    let place = |address, pitch| placed(address, [pitch, height], [0; 3], extent);
    directed(call, place(to, to_pitch)?, place(from, from_pitch)?, extent, kind)
}

/// A `cudaMemcpy3DParms`, or the driver's `CUDA_MEMCPY3D`.
pub fn volume(call: &Call<'_>, parameters: u64) -> Result<Transfer> {
    if !call.is_runtime() {
        let (sides, extent) = sides_and_rest::<11, 3>(call, parameters)?;
        let [from, to] = sides.map(|[x, y, z, _, kind, host, device, _, _, pitch, rows]| {
            placed(driver_address(kind, host, device)?, [pitch, rows], [x, y, z], extent)
        });
        return directed(call, to?, from?, extent, INFERRED);
    }
    let (sides, [width, height, depth, kind]) = sides_and_rest::<8, 4>(call, parameters)?;
    let extent = [width, height, depth];
    let [from, to] = sides.map(|[array, x, y, z, address, pitch, _, rows]| {
        valid(array == 0).and_then(|()| placed(address as u64, [pitch, rows], [x, y, z], extent))
    });
    directed(call, to?, from?, extent, kind as u32)
}

/// A `CUDA_MEMCPY2D`
pub fn driver_rows(call: &Call<'_>, parameters: u64) -> Result<Transfer> {
    let (sides, [width, height]) = sides_and_rest::<7, 2>(call, parameters)?;
    let extent = [width, height, 1];
    let [from, to] = sides.map(|[x, y, kind, host, device, _, pitch]| {
        placed(driver_address(kind, host, device)?, [pitch, 0], [x, y, 0], extent)
    });
    directed(call, to?, from?, extent, INFERRED)
}

/// Such a struct has the words of its source, those of its target, and then its extent.
fn sides_and_rest<const SIDE: usize, const REST: usize>(
    call: &Call<'_>,
    address: u64,
) -> Result<([[usize; SIDE]; 2], [usize; REST])> {
    let sides = Pointer::new(address);
    Ok((call.get(sides)?, call.get(sides.field(2 * SIDE * size_of::<usize>()))?))
}

fn driver_address(kind: usize, host: usize, device: usize) -> Result<u64> {
    match kind as u32 {
        HOST_MEMORY => Ok(host as u64),
        ARRAY_MEMORY => Err(Fault::lacking("a copy of a CUDA array")),
        _ => Ok(device as u64),
    }
}

/// The variable that the host's shadow of it, or a managed variable's own address, stands for.
pub fn symbol(call: &mut Call<'_>, shadow: u64) -> Result<Range<u64>> {
    let Gpu { modules, memory, host, .. } = &mut **call;
    let range = match modules.variables.get(&shadow).cloned() {
        Some((image, name)) => modules.variable(memory, host, image, &name)?,
        None => {
            let found =
                memory.starting_at(shadow).filter(|it| matches!(it.owner, Owner::Variable(_)));
            found.map(|it| it.range.clone())
        }
    };
    Ok(range.ok_or(Status::INVALID_SYMBOL)?)
}

/// The target, the source, a length, an offset into the variable, and a direction.
type SymbolCopy = (u64, u64, usize, u64, u32);

pub fn to_symbol(
    call: &mut Call<'_>,
    (to, from, len, offset, kind): SymbolCopy,
) -> Result<Transfer> {
    let to = symbol(call, to)?.start.wrapping_add(offset);
    require([TO_DEVICE, ON_DEVICE, INFERRED].contains(&kind), Status::INVALID_DIRECTION)?;
    flat(call, (to, from, len), kind)
}

pub fn from_symbol(
    call: &mut Call<'_>,
    (to, from, len, offset, kind): SymbolCopy,
) -> Result<Transfer> {
    let from = symbol(call, from)?.start.wrapping_add(offset);
    require([TO_HOST, ON_DEVICE, INFERRED].contains(&kind), Status::INVALID_DIRECTION)?;
    flat(call, (to, from, len), kind)
}

/// Of items of `size` bytes. The width counts those.
pub fn set(
    call: &Call<'_>,
    size: usize,
    (to, pitch, value, width, height): (u64, usize, u64, usize, usize),
) -> Result<Transfer> {
    let extent = [width.saturating_mul(size), height, 1];
    let place = placed(to, [pitch, height], [0; 3], extent).map_err(|_| Status::INVALID_VALUE)?;
    filled(call, place, &value.to_le_bytes()[..size], extent)
}

fn filled(call: &Call<'_>, to: Place, item: &[u8], extent: Extent) -> Result<Transfer> {
    let transfer = Transfer { to, from: Source::Item(item.to_vec()), extent };
    let is_aligned = to.address.is_multiple_of(item.len() as u64);
    valid(transfer.is_empty() || is_aligned && call.memory.near(to.address).is_some())
        .map(|()| transfer)
}

pub fn flat_set(
    call: &Call<'_>,
    size: usize,
    (to, value, count): (u64, u64, usize),
) -> Result<Transfer> {
    set(call, size, (to, 0, value, count, 1))
}

/// `cudaMemset3D`, whose two structs are on the stack.
pub fn volume_set(call: &Call<'_>, words: Words) -> Result<Transfer> {
    let (address, [pitch, _, rows], extent) = words.skip(STACKED).take();
    filled(
        call,
        placed(address, [pitch, rows], [0; 3], extent)?,
        &[words.take::<u32>() as u8],
        extent,
    )
}

/// A `cudaMemsetParams`, which is also the driver's.
pub fn node_set(call: &Call<'_>, parameters: u64) -> Result<Transfer> {
    let [to, pitch, item, width, height]: [u64; 5] = call.get(Pointer::new(parameters))?;
    let size = (item >> 32) as usize;
    valid([1, 2, 4].contains(&size))?;
    set(call, size, (to, pitch as usize, item, width as usize, height as usize))
}
