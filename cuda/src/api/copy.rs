//! Copies and sets, and which of them the host waits for.

use std::sync::Arc;

use super::call::{Answer, Call};
use super::context::one_device;
use super::shapes::{self, INFERRED, ON_DEVICE, TO_DEVICE, TO_HOST};
use super::words::Words;
use crate::device::allocations::Kind;
use crate::device::gpu::Gpu;
use crate::device::issue::Tie;
use crate::device::transfer::{Place, Source, Transfer};
use crate::device::work::Work;
use crate::fault::Result;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    if !["cudaMem", "cuMem", "cudaGetSymbol", "cuStreamWrite"].iter().any(|it| name.starts_with(it))
    {
        return None;
    }
    let plain = name.replace("Async", "");
    // With each, the number of arguments before the stream of its `Async` form.
    let (transfer, count) = match plain.strip_suffix("_v2").unwrap_or(&plain) {
        "cudaMemcpy" => (shapes::flat(call, words.take(), words.skip(3).take()), 4),
        "cudaMemcpyPeer" => {
            let (to, here, from, there, len): (_, i32, _, i32, _) = words.take();
            (
                one_device(here | there)
                    .and_then(|()| shapes::flat(call, (to, from, len), ON_DEVICE)),
                5,
            )
        }
        "cudaMemcpy2D" => (shapes::rows(call, words.take()), 7),
        "cudaMemcpy3D" | "cuMemcpy3D" => (shapes::volume(call, words.take()), 1),
        "cudaMemcpyToSymbol" => (shapes::to_symbol(call, words.take()), 5),
        "cudaMemcpyFromSymbol" => (shapes::from_symbol(call, words.take()), 5),
        "cuMemcpy" => (shapes::flat(call, words.take(), INFERRED), 3),
        "cuMemcpyHtoD" => (shapes::flat(call, words.take(), TO_DEVICE), 3),
        "cuMemcpyDtoH" => (shapes::flat(call, words.take(), TO_HOST), 3),
        "cuMemcpyDtoD" => (shapes::flat(call, words.take(), ON_DEVICE), 3),
        "cuMemcpy2D" | "cuMemcpy2DUnaligned" => (shapes::driver_rows(call, words.take()), 1),
        "cudaMemset" | "cuMemsetD8" => (shapes::flat_set(call, 1, words.take()), 3),
        "cuMemsetD16" => (shapes::flat_set(call, 2, words.take()), 3),
        "cuMemsetD32" => (shapes::flat_set(call, 4, words.take()), 3),
        "cudaMemset2D" | "cuMemsetD2D8" => (shapes::set(call, 1, words.take()), 5),
        "cuMemsetD2D16" => (shapes::set(call, 2, words.take()), 5),
        "cuMemsetD2D32" => (shapes::set(call, 4, words.take()), 5),
        "cudaMemset3D" => (shapes::volume_set(call, words), 1),
        "cuStreamWriteValue32" | "cuStreamWriteValue64" => {
            let ((stream, to, value), size) =
                (words.take(), if name.contains("32") { 4 } else { 8 });
            let transfer = shapes::flat_set(call, size, (to, value, 1));
            return Some(transfer.and_then(|transfer| issue(call, transfer, Some(stream))));
        }
        "cudaGetSymbolAddress" | "cudaGetSymbolSize" => {
            let (out, shadow) = words.take();
            return Some(shapes::symbol(call, shadow).and_then(|it| {
                call.put(out, if name.ends_with("Size") { it.end - it.start } else { it.start })
            }));
        }
        _ => return None,
    };
    let stream = (plain != name).then(|| words.skip(count).take());
    Some(transfer.and_then(|transfer| issue(call, transfer, stream)))
}

/// Fails for a transfer that no stream or graph may be given.
pub fn admit(call: &mut Call<'_>, transfer: &Transfer) -> Result {
    let (actor, origin) = (call.actor(), call.origin.clone());
    if transfer.is_empty() { Ok(()) } else { call.check_bounds(&actor, &origin, transfer) }
}

/// Only the `Async` forms have a stream.
fn issue(call: &mut Call<'_>, mut transfer: Transfer, stream: Option<u64>) -> Result {
    let resolved = call.stream(stream.unwrap_or(0))?;
    admit(call, &transfer)?;
    let is_captured = call.streams.get(resolved)?.frontier.is_some();
    if transfer.is_empty() {
        return Ok(());
    } else if is_captured && stream.is_some() {
        return call.enqueue(resolved, Work::Transfer(transfer), Tie::Plain);
    }
    // `None` is pageable memory.
    let kind = |place: Place| call.memory.at(place.address).map(|it| it.kind);
    let (to, from) = (kind(transfer.to), transfer.source().map(kind));
    let is_on_host = |kind: Option<Kind>| kind.is_none_or(Kind::is_on_host);
    let is_awaited = match stream {
        None => [to].into_iter().chain(from).any(|kind| !kind.is_some_and(Kind::is_device_only)),
        Some(_) => to.is_none() || is_on_host(to) && from.is_some_and(is_on_host),
    };
    if let (Some(place), Some(None), false) = (transfer.source(), from, is_awaited) {
        let Gpu { mover, memory, host, .. } = &mut **call;
        transfer.from =
            Source::Staged(Arc::new(mover.gather(memory, host, place, transfer.extent)?));
    }
    call.enqueue(
        resolved,
        Work::Transfer(transfer),
        if is_awaited { Tie::Awaited } else { Tie::Plain },
    )
}
