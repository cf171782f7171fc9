//! Questions about pointers, and advice on managed memory.

use super::call::{Answer, Call};
use super::words::Words;
use crate::device::allocations::{Allocation, Kind};
use crate::device::issue::Tie;
use crate::device::work::Work;
use crate::fault::{Fault, Result, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;

/// `cudaInvalidDeviceId`
const NO_DEVICE: i32 = -2;
const SYNC_MEMOPS: u32 = 6;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let (out, address): (Pointer<u64>, u64) = words.take();
    Some(match name {
        "cudaPointerGetAttributes" => attributes(call, out, address),
        "cuPointerGetAttribute" => {
            let (number, address) = words.skip(1).take();
            valid(call.memory.at(address).is_some())
                .and_then(|()| attribute(call, out.0, number, address))
        }
        "cuPointerGetAttributes" => several_attributes(call, words.take()),
        "cuPointerSetAttribute" => {
            let (number, address): (u32, _) = words.skip(1).take();
            valid(number == SYNC_MEMOPS && call.memory.at(address).is_some())
        }
        "cuMemGetAddressRange_v2" => range(call, words.take()),
        "cudaHostGetDevicePointer" | "cuMemHostGetDevicePointer_v2" => {
            valid(expose(call, address).is_some_and(|it| !it.kind.is_device_only()))
                .and_then(|()| call.put(out, address))
        }
        "cudaHostGetFlags" | "cuMemHostGetFlags" => match call.memory.at(address) {
            Some(it) if it.kind.is_on_host() => call.put(words.take(), it.flags),
            _ => Err(Status::INVALID_VALUE.into()),
        },
        "cudaMemAdvise" | "cudaMemAdvise_v2" | "cuMemAdvise" | "cuMemAdvise_v2" => {
            managed(call, words.take())
        }
        "cudaMemPrefetchAsync"
        | "cudaMemPrefetchAsync_v2"
        | "cuMemPrefetchAsync"
        | "cuMemPrefetchAsync_v2" => {
            let stream = words.skip(if call.is_revised("_v2") { 4 } else { 3 }).take();
            managed(call, words.take())
                .and_then(|()| call.enqueue(stream, Work::Nothing, Tie::Plain))
        }
        "cudaStreamAttachMemAsync" | "cuStreamAttachMemAsync" => {
            managed(call, words.skip(1).take())
                .and_then(|()| call.enqueue(words.take(), Work::Nothing, Tie::Plain))
        }
        _ => return None,
    })
}

/// The allocation of an address that the program may now hand to a kernel.
fn expose<'c>(call: &'c mut Call<'_>, address: u64) -> Option<&'c Allocation> {
    let start = call.memory.at(address)?.range.start;
    let allocation = call.memory.starting_at(start)?;
    allocation.is_exposed = true;
    Some(allocation)
}

fn managed(call: &Call<'_>, (address, len): (u64, u64)) -> Result {
    let holds = |it: &Allocation| it.kind == Kind::Managed && len <= it.range.end - address;
    valid(call.memory.at(address).is_some_and(holds))
}

fn attributes(call: &mut Call<'_>, out: Pointer<u64>, address: u64) -> Result {
    let (memory_type, device, pointers) = match expose(call, address).map(|it| it.kind) {
        None => (0, NO_DEVICE, [0, address]),
        Some(Kind::Pinned | Kind::Registered) => (1, 0, [address; 2]),
        Some(Kind::Device | Kind::Pooled) => (2, 0, [address, 0]),
        Some(Kind::Managed) => (3, 0, [address; 2]),
    };
    call.put(out.field(0), [memory_type, device])?;
    call.put(out.field(8), pointers)
}

/// By `CUpointer_attribute`. All are 0 for memory that CUDA does not know.
fn attribute(call: &mut Call<'_>, out: u64, number: u32, address: u64) -> Result {
    let context = call.state.contexts[0];
    let found = expose(call, address);
    let of = |value: fn(&Allocation) -> u64| found.map_or(0, value);
    let (value, bytes) = match number {
        1 => (found.map_or(0, |_| context), 8),
        2 => (of(|it| if it.kind.is_on_host() { 1 } else { 2 }), 4),
        3 => (found.map_or(0, |_| address), 8),
        4 => (if found.is_some_and(|it| it.kind.is_device_only()) { 0 } else { address }, 8),
        7 | 11 => (of(|it| it.range.start), 8),
        // Callers pass a `bool` or an `int` that starts as 0.
        8 => (of(|it| (it.kind == Kind::Managed).into()), 1),
        9 => (found.map_or(NO_DEVICE as u64, |_| 0), 4),
        12 => (of(|it| it.len() as u64), 8),
        SYNC_MEMOPS | 13 => (of(|_| 1), 1),
        _ => return Err(Fault::lacking(format!("the pointer attribute {number}"))),
    };
    call.host.write(out, &value.to_le_bytes()[..bytes])
}

fn several_attributes(
    call: &mut Call<'_>,
    (count, numbers, outs, address): (u32, Pointer<u32>, Pointer<u64>, u64),
) -> Result {
    let (numbers, outs) =
        (call.host.get_all(numbers, count.into())?, call.host.get_all(outs, count.into())?);
    numbers
        .into_iter()
        .zip(outs)
        .try_for_each(|(number, out)| attribute(call, out, number, address))
}

fn range(call: &Call<'_>, (start, len, address): (Pointer<u64>, Pointer<usize>, u64)) -> Result {
    let allocation = call.memory.at(address).ok_or(Status::NOT_FOUND)?;
    call.host.offer(start, allocation.range.start)?;
    call.host.offer(len, allocation.len())
}
