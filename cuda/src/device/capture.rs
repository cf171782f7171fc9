//! Turning what streams are given into a graph.

use std::sync::Arc;

use super::gpu::Gpu;
use super::graph::{Action, Edge};
use super::handle;
use super::streams::{Capture, Frontier, LEGACY};
use crate::fault::{Result, require, valid};
use crate::peer::symbols::Origin;
use crate::status::Status;

/// `cudaStreamCaptureMode`
pub const GLOBAL: u32 = 0;
pub const RELAXED: u32 = 2;

impl Gpu {
    pub fn begin_capture(
        &mut self,
        stream: u64,
        thread: u64,
        mode: u32,
        graph: u64,
        nodes: Vec<u64>,
    ) -> Result {
        valid(mode <= RELAXED)?;
        require(stream != LEGACY, Status::CAPTURE_UNSUPPORTED)?;
        let (frontier, capture) = (&mut self.streams.get(stream)?.frontier, handle::new());
        require(frontier.is_none(), Status::ILLEGAL_STATE)?;
        *frontier = Some(Frontier { capture, nodes });
        self.streams
            .captures
            .insert(capture, Capture { graph, stream, thread, mode, is_invalid: false });
        Ok(())
    }

    /// Returns the graph.
    pub fn end_capture(&mut self, stream: u64, thread: u64) -> Result<u64> {
        let last = self.streams.get(stream)?.frontier.clone().ok_or(Status::ILLEGAL_STATE)?;
        let capture = &self.streams.captures[&last.capture];
        if capture.stream != stream {
            return self.invalidate(last.capture, Status::CAPTURE_UNMATCHED);
        }
        require(capture.thread == thread || capture.mode == RELAXED, Status::CAPTURE_WRONG_THREAD)?;
        let (graph, is_invalid) = (capture.graph, capture.is_invalid);
        self.streams.captures.remove(&last.capture);
        let (joined, mut is_joined) = (self.graphs.get(graph)?.ancestors(&last.nodes), true);
        for stream in self.streams.all.values_mut() {
            let frontier = stream.frontier.take_if(|it| it.capture == last.capture);
            is_joined &= frontier.iter().flat_map(|it| &it.nodes).all(|node| joined.contains(node));
        }
        require(!is_invalid, Status::CAPTURE_INVALIDATED)?;
        require(is_joined, Status::CAPTURE_UNJOINED).map(|()| graph)
    }

    /// Spoils a capture, and fails.
    pub fn invalidate<T>(&mut self, capture: u64, status: Status) -> Result<T> {
        self.streams.captures.entry(capture).and_modify(|capture| capture.is_invalid = true);
        Err(status.into())
    }

    /// Returns false if the stream is not being captured.
    pub fn capture(
        &mut self,
        stream: u64,
        action: impl FnOnce() -> Action,
        origin: &Arc<Origin>,
        is_programmatic: bool,
    ) -> Result<bool> {
        let Some(frontier) =
            &mut self.streams.all.get_mut(&stream).ok_or(Status::INVALID_HANDLE)?.frontier
        else {
            return Ok(false);
        };
        let capture = &self.streams.captures[&frontier.capture];
        require(!capture.is_invalid, Status::CAPTURE_INVALIDATED)?;
        let after = frontier.nodes.iter().map(|&from| Edge { from, is_programmatic }).collect();
        frontier.nodes =
            vec![self.graphs.get(capture.graph)?.add(action(), after, origin.clone())?];
        Ok(true)
    }

    /// A stream waits for an event of a capture, and so joins it.
    pub fn join_capture(&mut self, stream: u64, event: Frontier) -> Result {
        if stream == LEGACY {
            return self.invalidate(event.capture, Status::CAPTURE_IMPLICIT);
        }
        let graph = self.graphs.get(self.streams.captures[&event.capture].graph)?;
        let frontier = &mut self.streams.get(stream)?.frontier;
        let frontier =
            frontier.get_or_insert(Frontier { capture: event.capture, nodes: Vec::new() });
        if frontier.capture != event.capture {
            let own = frontier.capture;
            return self.invalidate(own, Status::CAPTURE_MERGE);
        }
        for node in event.nodes.into_iter().filter(|node| graph.nodes.contains_key(node)) {
            frontier.nodes.extend(Some(node).filter(|node| !frontier.nodes.contains(node)));
        }
        Ok(())
    }

    /// The legacy stream cannot wait for a stream that is being captured.
    pub fn allow_legacy(&mut self) -> Result {
        let capture = self.streams.blocking_capture();
        capture.map_or(Ok(()), |capture| self.invalidate(capture, Status::CAPTURE_IMPLICIT))
    }

    /// For a call that no graph can hold, such as `cudaMalloc`, by a thread in some capture mode.
    pub fn allow_uncaptured(&mut self, thread: u64, mode: u32) -> Result {
        let forbids = |capture: &Capture| match capture.thread == thread {
            true => mode != RELAXED && capture.mode != RELAXED,
            false => mode == GLOBAL && capture.mode == GLOBAL,
        };
        let capture = self.streams.captures.iter().find(|(_, it)| forbids(it)).map(|(&it, _)| it);
        capture.map_or(Ok(()), |capture| self.invalidate(capture, Status::CAPTURE_UNSUPPORTED))
    }
}
