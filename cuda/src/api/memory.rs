//! Allocating and freeing.

use std::sync::Arc;

use super::call::{Answer, Call};
use super::words::{STACKED, Words};
use crate::device::allocations::{Kind, Owner};
use crate::device::issue::Tie;
use crate::device::properties::PITCH_ALIGNMENT;
use crate::device::work::Work;
use crate::fault::{Result, require, valid};
use crate::order::clock::Prerequisites;
use crate::peer::memory::Pointer;
use crate::status::Status;

/// `cudaMemAttachGlobal` and `cudaMemAttachHost`
const ATTACH: [u32; 2] = [1, 2];
/// An H100 would have given an allocation of less than this.
const H100_BYTES: usize = 80 << 30;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let (out, len, flags): (Pointer<u64>, usize, u32) = words.take();
    let address = out.0;
    Some(match name {
        "cudaMalloc" => allocate(call, out, Kind::Device, len, 0),
        "cuMemAlloc_v2" => valid(len > 0).and_then(|()| allocate(call, out, Kind::Device, len, 0)),
        "cudaMallocHost" | "cuMemAllocHost_v2" => allocate(call, out, Kind::Pinned, len, 0),
        "cudaHostAlloc" | "cuMemHostAlloc" => allocate(call, out, Kind::Pinned, len, flags),
        "cudaMallocManaged" | "cuMemAllocManaged" => valid(ATTACH.contains(&flags))
            .and_then(|()| allocate(call, out, Kind::Managed, len, flags)),
        "cudaMallocPitch" | "cuMemAllocPitch_v2" => {
            let (pitch, width, height) = words.skip(1).take();
            allocate_rows(call, [out, pitch], [width, height, 1])
        }
        "cudaMalloc3D" => {
            let extent @ [width, height, _] = words.skip(STACKED).take();
            allocate_rows(call, [out, out.field(8)], extent)
                .and_then(|()| call.put(out.field(16), [width, height]))
        }
        "cudaMallocAsync" | "cuMemAllocAsync" => {
            allocate_in_stream(call, out, len, words.skip(2).take())
        }
        "cudaMallocFromPoolAsync" | "cuMemAllocFromPoolAsync" => {
            let (pool, stream) = words.skip(2).take();
            valid(call.state.pools.contains(&pool))
                .and_then(|()| allocate_in_stream(call, out, len, stream))
        }
        "cudaHostRegister" | "cuMemHostRegister_v2" => register(call, address, len, flags),

        "cudaFree" | "cudaFreeHost" | "cudaFreeAsync" if address == 0 => Ok(()),
        "cudaFree" | "cuMemFree_v2" => free(call, address, |kind| !kind.is_on_host()),
        "cudaFreeHost" | "cuMemFreeHost" => free(call, address, |kind| kind == Kind::Pinned),
        "cudaFreeAsync" | "cuMemFreeAsync" => free_in_stream(call, address, words.skip(1).take()),
        "cudaHostUnregister" | "cuMemHostUnregister" => {
            require(call.memory.registered.contains(&address), Status::NOT_REGISTERED)
                .and_then(|()| free(call, address, |_| true))
        }
        _ => return None,
    })
}

fn reserve(call: &mut Call<'_>, kind: Kind, address: u64, len: usize, flags: u32) -> Result<u64> {
    let origin = call.origin.clone();
    match call.memory.allocate(kind, address, len, origin) {
        Ok(allocation) => {
            allocation.flags = flags;
            Ok(allocation.range.start)
        }
        Err(_) if len < H100_BYTES => {
            let why = format!(
                "the emulator has {} MiB; --memory gives it more",
                call.log.config.memory_bytes >> 20
            );
            call.refuse(Status::OUT_OF_MEMORY, &call.actor().to_string(), why)
        }
        Err(fault) => Err(fault),
    }
}

fn allocate(call: &mut Call<'_>, out: Pointer<u64>, kind: Kind, len: usize, flags: u32) -> Result {
    call.put(out, 0)?;
    call.allow_outside_graph()?;
    let address = if len == 0 { 0 } else { reserve(call, kind, 0, len, flags)? };
    call.put(out, address)
}

fn allocate_rows(
    call: &mut Call<'_>,
    [out, pitch_out]: [Pointer<u64>; 2],
    [width, height, depth]: [usize; 3],
) -> Result {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Status::OUT_OF_MEMORY)?;
    call.put(pitch_out, pitch as u64)?;
    allocate(call, out, Kind::Device, pitch.saturating_mul(height).saturating_mul(depth), 0)
}

/// Memory whose life the returned work begins.
pub fn pooled(call: &mut Call<'_>, out: Pointer<u64>, len: usize) -> Result<Work> {
    call.put(out, 0)?;
    if len == 0 {
        return Ok(Work::Nothing);
    }
    let address = Arc::new(reserve(call, Kind::Pooled, 0, len, 0)?);
    if let Some(allocation) = call.memory.starting_at(*address) {
        allocation.graphs = Arc::downgrade(&address);
    }
    call.put(out, *address).map(|()| Work::Allocate(address))
}

fn allocate_in_stream(call: &mut Call<'_>, out: Pointer<u64>, len: usize, stream: u64) -> Result {
    call.stream(stream)?;
    let work = pooled(call, out, len)?;
    call.enqueue(stream, work, Tie::Plain)
}

fn register(call: &mut Call<'_>, address: u64, len: usize, flags: u32) -> Result {
    valid(len > 0)?;
    let end = address.checked_add(len as u64).ok_or(Status::INVALID_VALUE)?;
    require(call.memory.overlapping(&(address..end)).is_none(), Status::ALREADY_REGISTERED)?;
    call.host.probe(address..end)?;
    reserve(call, Kind::Registered, address, len, flags).map(drop)
}

/// The kind of what the program may free at an address. Reports a second free.
fn freeable(call: &mut Call<'_>, address: u64, accepts: impl Fn(Kind) -> bool) -> Result<Kind> {
    let (actor, origin) = (call.actor(), call.origin.clone());
    let found = call.memory.starting_at(address).filter(|it| matches!(it.owner, Owner::Program(_)));
    match found.map(|it| (it.kind, it.freed.clone())) {
        Some((_, Some(freed))) => {
            call.report_freed(&actor, &origin, "frees", address, &freed);
            Err(Status::INVALID_VALUE.into())
        }
        Some((kind, None)) if accepts(kind) => Ok(kind),
        _ => call.refuse(
            Status::INVALID_VALUE,
            &actor.to_string(),
            "its pointer is not the start of memory of the kind that it frees",
        ),
    }
}

/// It waits for the device, except for pooled memory.
fn free(call: &mut Call<'_>, address: u64, accepts: impl Fn(Kind) -> bool) -> Result {
    call.allow_outside_graph()?;
    if freeable(call, address, accepts)? != Kind::Pooled {
        call.wait_for_all()?;
    }
    let (mut after, origin) = (Prerequisites::default(), call.origin.clone());
    after.add(&call.progress.awaited);
    let end = call.issue(Work::Free(address), &origin, None, after, Tie::Awaited);
    call.drain(false)?;
    call.note_awaited(&end.clock);
    Ok(())
}

fn free_in_stream(call: &mut Call<'_>, address: u64, stream: u64) -> Result {
    freeable(call, address, Kind::is_device_only)?;
    call.enqueue(stream, Work::Free(address), Tie::Plain)
}
