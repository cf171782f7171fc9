//! Capturing streams.

use super::call::{Answer, Call, unprefixed};
use super::words::Words;
use crate::device::capture::RELAXED;
use crate::device::graph::Graph;
use crate::device::streams::{Frontier, LEGACY};
use crate::fault::{Result, require, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;

/// `cudaStreamSetCaptureDependencies`
const REPLACE: u32 = 1;

type Out = Pointer<u64>;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let none = Pointer::new(0);
    Some(match unprefixed(name)? {
        "StreamBeginCapture" | "StreamBeginCapture_v2" => {
            let ((stream, mode), graph) = (words.take(), call.graphs.insert(Graph::default()));
            begin(call, (stream, graph, none, none, 0, mode))
        }
        "StreamBeginCaptureToGraph" => begin(call, words.take()),
        "StreamEndCapture" => end(call, words.take()),
        "StreamIsCapturing" => describe(call, words.take(), [none; 5]),
        "StreamGetCaptureInfo" | "StreamGetCaptureInfo_v2" | "StreamGetCaptureInfo_v3" => {
            let [id, graph, nodes, fourth, fifth] = words.skip(2).take();
            let outs = match () {
                _ if call.is_revised("_v3") => [id, graph, nodes, fourth, fifth],
                _ if name.ends_with("_v2") => [id, graph, nodes, none, fourth],
                _ => [id, none, none, none, none],
            };
            describe(call, words.take(), outs)
        }
        "StreamUpdateCaptureDependencies" | "StreamUpdateCaptureDependencies_v2" => {
            let rest = words.skip(if call.is_revised("_v2") { 3 } else { 2 });
            update(call, words.take(), rest.take())
        }
        "ThreadExchangeStreamCaptureMode" => exchange_mode(call, words.take()),
        _ => return None,
    })
}

fn begin(
    call: &mut Call<'_>,
    (stream, graph, nodes, _, count, mode): (u64, u64, Out, Out, u64, u32),
) -> Result {
    let (stream, thread, nodes) =
        (call.stream(stream)?, call.thread, call.host.get_all(nodes, count)?);
    call.graphs.get(graph)?;
    call.begin_capture(stream, thread, mode, graph, nodes)
}

fn end(call: &mut Call<'_>, (stream, out): (u64, Out)) -> Result {
    let (stream, thread) = (call.stream(stream)?, call.thread);
    call.host.offer(out, 0)?;
    let graph = call.end_capture(stream, thread)?;
    call.host.offer(out, graph)
}

fn describe(
    call: &mut Call<'_>,
    (stream, status): (u64, Pointer<u32>),
    [id, graph, nodes, edges, count]: [Out; 5],
) -> Result {
    let stream = call.stream(stream)?;
    require(
        stream != LEGACY || call.streams.blocking_capture().is_none(),
        Status::CAPTURE_IMPLICIT,
    )?;
    let Some(Frontier { capture, nodes: frontier }) = call.streams.get(stream)?.frontier.clone()
    else {
        return call.put(status, 0);
    };
    call.put(status, 1 + u32::from(call.streams.captures[&capture].is_invalid))?;
    call.host.offer(id, capture)?;
    call.host.offer(graph, call.streams.captures[&capture].graph)?;
    // Edge data of zeros are plain edges.
    for (out, words) in [(nodes, &frontier), (edges, &vec![0; frontier.len()])] {
        if !out.is_null() {
            let address = call.keep(bytemuck::cast_slice(words))?;
            call.put(out, address)?;
        }
    }
    call.host.offer(count, frontier.len() as u64)
}

fn update(call: &mut Call<'_>, (stream, nodes): (u64, Out), (count, flags): (u64, u32)) -> Result {
    let (stream, nodes) = (call.stream(stream)?, call.host.get_all(nodes, count)?);
    let frontier = call.streams.get(stream)?.frontier.as_mut().ok_or(Status::ILLEGAL_STATE)?;
    frontier.nodes.retain(|node| flags != REPLACE && !nodes.contains(node));
    frontier.nodes.extend(nodes);
    Ok(())
}

fn exchange_mode(call: &mut Call<'_>, mode: Pointer<u32>) -> Result {
    let new = call.get(mode)?;
    valid(new <= RELAXED)?;
    let old = std::mem::replace(&mut call.own().capture_mode, new);
    call.put(mode, old)
}
