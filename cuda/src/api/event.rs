//! Events.

use super::call::{Answer, Call, unprefixed};
use super::words::Words;
use crate::device::handle;
use crate::device::streams::Event;
use crate::fault::{Result, require, valid};
use crate::order::clock::Clock;
use crate::peer::memory::Pointer;
use crate::status::Status;

const DISABLE_TIMING: u32 = 2;
const ALL_FLAGS: u32 = 7;
/// `cudaEventRecordExternal` and `cudaEventWaitExternal`
const EXTERNAL: u32 = 1;
/// What two events on a GPU are apart at least, in milliseconds.
const RESOLUTION: f32 = 0.0005;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let (first, second, flags): (u64, u64, u32) = words.take();
    let origin = call.origin.clone();
    Some(match unprefixed(name)? {
        "EventCreate" if call.is_runtime() => create(call, (words.take(), 0)),
        "EventCreate" | "EventCreateWithFlags" => create(call, words.take()),
        "EventDestroy" | "EventDestroy_v2" => {
            require(call.streams.events.remove(&first).is_some(), Status::INVALID_HANDLE)
        }
        "EventRecord" => call.stream(second).and_then(|it| call.record(first, it, &origin, false)),
        "EventRecordWithFlags" => {
            call.stream(second).and_then(|it| call.record(first, it, &origin, flags == EXTERNAL))
        }
        "StreamWaitEvent" => call
            .stream(first)
            .and_then(|it| call.wait_for_event(it, second, &origin, flags == EXTERNAL)),
        "EventSynchronize" => recorded(call, first).and_then(|clock| call.wait(&clock)),
        "EventQuery" => recorded(call, first).and_then(|clock| call.query(&clock)),
        "EventElapsedTime" | "EventElapsedTime_v2" => elapsed(call, words.take()),
        _ => return None,
    })
}

fn create(call: &mut Call<'_>, (out, flags): (Pointer<u64>, u32)) -> Result {
    valid(flags <= ALL_FLAGS)?;
    let handle = handle::new();
    call.streams.events.insert(handle, Event { flags, ..Event::default() });
    call.put(out, handle)
}

fn recorded(call: &mut Call<'_>, handle: u64) -> Result<Clock> {
    let Event { clock, frontier, .. } = call.streams.event(handle)?;
    let (clock, capture) = (clock.clone(), frontier.as_ref().map(|it| it.capture));
    match capture.filter(|capture| call.streams.captures.contains_key(capture)) {
        Some(capture) => call.invalidate(capture, Status::CAPTURED_EVENT),
        None => Ok(clock),
    }
}

/// The time is the emulator's.
fn elapsed(call: &mut Call<'_>, (out, events): (Pointer<f32>, [u64; 2])) -> Result {
    let [start, end] = events.map(|handle| -> Result<_> {
        let Event { flags, recorded_at, .. } = *call.streams.event(handle)?;
        let at =
            recorded_at.filter(|_| flags & DISABLE_TIMING == 0).ok_or(Status::INVALID_HANDLE)?;
        let clock = recorded(call, handle)?;
        require(call.progress.done.covers(&clock), Status::NOT_READY).map(|()| at)
    });
    let (start, end) = (start?, end?);
    let seconds = (end - start).as_secs_f32() - (start - end).as_secs_f32();
    call.put(out, if end > start { RESOLUTION.max(1e3 * seconds) } else { 1e3 * seconds })
}
