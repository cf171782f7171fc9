//! Streams, and callbacks in them.

use super::call::{Answer, Call, unprefixed};
use super::words::Words;
use crate::device::issue::Tie;
use crate::device::properties::GREATEST_PRIORITY;
use crate::device::streams::{NON_BLOCKING, PER_THREAD, Stream};
use crate::device::work::{Callback, Work};
use crate::fault::{Result, require, valid};
use crate::order::clock::Clock;
use crate::peer::memory::Pointer;
use crate::status::Status;

/// The size of a `cudaStreamAttrValue`.
const ATTRIBUTE_BYTES: usize = 64;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let (handle, flags, priority): (u64, u32, i32) = words.take();
    let [_, function, data] = words.take();
    Some(match unprefixed(name)? {
        "StreamCreate" if call.is_runtime() => create(call, words.take(), 0, 0),
        "StreamCreate" | "StreamCreateWithFlags" => create(call, words.take(), flags, 0),
        "StreamCreateWithPriority" => create(call, words.take(), flags, priority),
        "StreamDestroy" | "StreamDestroy_v2" => require(
            handle > PER_THREAD && call.streams.all.remove(&handle).is_some(),
            Status::INVALID_HANDLE,
        ),
        "StreamSynchronize" => end(call, handle).and_then(|clock| call.wait(&clock)),
        "StreamQuery" => end(call, handle).and_then(|clock| call.query(&clock)),
        "StreamGetFlags" => tell(call, words, |stream| stream.flags),
        "StreamGetPriority" => tell(call, words, |stream| stream.priority),
        "StreamGetDevice" => tell(call, words, |_| 0_i32),
        "StreamGetId" => call.stream(handle).and_then(|id| call.put(words.skip(1).take(), id)),
        "StreamSetAttribute" => call.host.bytes(data, ATTRIBUTE_BYTES).and_then(|value| {
            find(call, handle).map(|stream| _ = stream.attributes.insert(flags, value))
        }),
        "StreamGetAttribute" => find(call, handle)
            .map(|stream| {
                stream.attributes.get(&flags).cloned().unwrap_or(vec![0; ATTRIBUTE_BYTES])
            })
            .and_then(|value| call.host.write(data, &value)),
        "StreamCopyAttributes" => find(call, words.skip(1).take())
            .map(|from| from.attributes.clone())
            .and_then(|all| find(call, handle).map(|to| to.attributes = all)),
        "LaunchHostFunc" => call_back(call, handle, Callback { function, data, stream: None }),
        "StreamAddCallback" => {
            call_back(call, handle, Callback { function, data, stream: Some(handle) })
        }
        _ => return None,
    })
}

fn create(call: &mut Call<'_>, out: Pointer<u64>, flags: u32, priority: i32) -> Result {
    valid(flags <= NON_BLOCKING)?;
    let handle = call.streams.create(flags, priority.clamp(GREATEST_PRIORITY, 0));
    call.put(out, handle)
}

fn find<'c>(call: &'c mut Call<'_>, handle: u64) -> Result<&'c mut Stream> {
    let stream = call.stream(handle)?;
    call.streams.get(stream)
}

/// Through the second argument.
fn tell<T: bytemuck::Pod>(call: &mut Call<'_>, words: Words, value: fn(&Stream) -> T) -> Result {
    let (handle, out) = words.take();
    let value = value(find(call, handle)?);
    call.put(out, value)
}

/// All that has ended when the stream is idle.
fn end(call: &mut Call<'_>, handle: u64) -> Result<Clock> {
    let stream = call.stream(handle)?;
    call.allow_wait(stream)?;
    Ok(call.prerequisites(stream, false)?.all)
}

fn call_back(call: &mut Call<'_>, stream: u64, callback: Callback) -> Result {
    valid(callback.function != 0)?;
    call.enqueue(stream, Work::Callback(callback), Tie::Plain)
}
