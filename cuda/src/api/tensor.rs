//! Tensor maps.

use warpwise_emulator::{TensorItem, TensorMap};

use super::call::{Answer, Call};
use super::words::Words;
use crate::fault::{Fault, Result, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;

/// By `CUtensorMapDataType`.
const ITEMS: [TensorItem; 13] = {
    use TensorItem::*;
    [U8, U16, U32, I32, U64, I64, F16, F32, F64, Bf16, F32, Tf32, Tf32]
};
/// By `CUtensorMapSwizzle`.
const SWIZZLES: [u32; 4] = [0, 32, 64, 128];
const ADDRESS_ALIGNMENT: u64 = 16;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    Some(match name {
        "cuTensorMapEncodeTiled" => encode(call, words.take()),
        // A map starts with its address.
        "cuTensorMapReplaceAddress" => {
            let (map, address): (_, u64) = words.take();
            valid(address.is_multiple_of(ADDRESS_ALIGNMENT)).and_then(|()| call.put(map, address))
        }
        _ => return None,
    })
}

/// The map, its type, rank and address; its extents and strides; its tile and steps; and its modes.
type Tiled = (u64, u32, u32, u64, [Pointer<u64>; 2], [Pointer<u32>; 2], [u32; 4]);

fn encode(
    call: &Call<'_>,
    (out, item, rank, address, [extents, strides], [tile, steps], modes): Tiled,
) -> Result {
    let ([interleave, swizzle, _, fill], rank) = (modes, u64::from(rank));
    let (Some(&item), Some(&swizzle_bytes), 0) =
        (ITEMS.get(item as usize), SWIZZLES.get(swizzle as usize), interleave)
    else {
        return Err(Fault::lacking("an interleaved or packed tensor map"));
    };
    valid(rank > 0 && out.is_multiple_of(TensorMap::ALIGN as u64))?;
    let extents = call.host.get_all(extents, rank)?.into_iter().map(u32::try_from);
    let extents: Vec<_> = extents.collect::<Result<_, _>>().map_err(|_| Status::INVALID_VALUE)?;
    let mut map = TensorMap::new(item, address, &extents, &call.host.get_all(tile, rank)?);
    (map.strides, map.steps) =
        (call.host.get_all(strides, rank - 1)?, call.host.get_all(steps, rank)?);
    (map.swizzle_bytes, map.fills_with_nan) = (swizzle_bytes, fill != 0);
    match map.encode() {
        Ok(bytes) => call.host.write(out, &bytes),
        Err(error) => call.refuse(Status::INVALID_VALUE, &call.actor().to_string(), error),
    }
}
