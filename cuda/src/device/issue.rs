//! Giving work to streams, and the order that this puts it in.

use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::gpu::Gpu;
use super::graph::{Action, Graph};
use super::streams::{LEGACY, NON_BLOCKING};
use super::work::{Pending, Task, Work};
use crate::fault::Result;
use crate::order::clock::{Clock, End, Prerequisites, Trigger};
use crate::peer::symbols::Origin;
use crate::report::finding::Actor;
use crate::status::Status;

/// How work is tied to what comes before and after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    Plain,
    /// A kernel that may start before the previous one has ended.
    Programmatic,
    /// The host waits for it at once.
    Awaited,
    InGraph,
}

impl Gpu {
    /// What the next work of a stream comes after.
    pub fn prerequisites(&mut self, stream: u64, is_programmatic: bool) -> Result<Prerequisites> {
        let mut after = Prerequisites::default();
        after.add(&self.progress.awaited);
        if stream == LEGACY {
            self.allow_legacy()?;
            after.add(&self.streams.blocking);
        } else if self.streams.get(stream)?.flags & NON_BLOCKING == 0 {
            after.add(&self.streams.get(LEGACY)?.end.clock);
        }
        after.follow(&self.streams.get(stream)?.end, is_programmatic);
        Ok(after)
    }

    fn advance(&mut self, stream: u64, end: End) -> Result {
        if stream != LEGACY && self.streams.get(stream)?.flags & NON_BLOCKING == 0 {
            self.streams.blocking.join(&end.clock);
        }
        self.streams.get(stream)?.end = end;
        Ok(())
    }

    /// Returns what to wait for, which is nothing if the work has gone into a graph.
    pub fn submit(
        &mut self,
        stream: u64,
        work: Work,
        origin: &Arc<Origin>,
        tie: Tie,
    ) -> Result<Clock> {
        let is_programmatic = tie == Tie::Programmatic && work.can_start_early();
        if self.capture(stream, || Action::Work(work.clone()), origin, is_programmatic)? {
            return Ok(Clock::default());
        }
        let after = self.prerequisites(stream, is_programmatic)?;
        let name = self.streams.get(stream)?.name.clone();
        let end = self.issue(work, origin, Some(name), after, tie);
        let clock = end.clock.clone();
        self.advance(stream, end)?;
        self.drain(false).map(|()| clock)
    }

    /// Only queues it.
    pub fn issue(
        &mut self,
        work: Work,
        origin: &Arc<Origin>,
        stream: Option<String>,
        after: Prerequisites,
        tie: Tie,
    ) -> End {
        let code = if let Work::Kernel(work) = &work { Some(work.code.clone()) } else { None };
        let actor = Actor {
            name: code.as_ref().map_or(&origin.name, |code| &code.name).clone(),
            launch: code.is_some().then(|| self.log.next_launch()),
            stream,
        };
        let (stamp, trigger) = (self.progress.issued.issue(&after.all), Trigger::default());
        let mut end =
            End { clock: after.all.clone(), trigger: code.is_some().then(|| trigger.clone()) };
        end.clock.add(stamp);
        let task =
            Task { actor, origin: origin.clone(), code, stamp, is_in_graph: tie == Tie::InGraph };
        let (task, is_awaited) = (Arc::new(task), tie == Tie::Awaited);
        self.pending.push_back(Pending {
            task,
            work,
            after,
            trigger,
            is_awaited,
            stuck_since: None,
        });
        end
    }

    /// In a capture, only an `is_external` record or wait becomes a node.
    pub fn record(
        &mut self,
        event: u64,
        stream: u64,
        origin: &Arc<Origin>,
        is_external: bool,
    ) -> Result {
        self.streams.event(event)?;
        if is_external && self.capture(stream, || Action::Record(event), origin, false)? {
            return Ok(());
        } else if let frontier @ Some(_) = self.streams.get(stream)?.frontier.clone() {
            self.streams.event(event)?.frontier = frontier;
            return Ok(());
        }
        let clock = self.prerequisites(stream, false)?.all;
        self.stamp_event(event, &clock);
        self.advance(stream, End { clock, trigger: None })
    }

    fn stamp_event(&mut self, event: u64, clock: &Clock) {
        if let Ok(event) = self.streams.event(event) {
            (event.clock, event.recorded_at, event.frontier) =
                (clock.clone(), Some(Instant::now()), None);
        }
    }

    pub fn wait_for_event(
        &mut self,
        stream: u64,
        event: u64,
        origin: &Arc<Origin>,
        is_external: bool,
    ) -> Result {
        let found = self.streams.event(event)?;
        let (frontier, recorded) = (found.frontier.clone(), found.clock.clone());
        if is_external && self.capture(stream, || Action::Wait(event), origin, false)? {
            return Ok(());
        } else if let Some(frontier) =
            frontier.filter(|it| self.streams.captures.contains_key(&it.capture))
        {
            return self.join_capture(stream, frontier);
        } else if let Some(capture) =
            self.streams.get(stream)?.frontier.as_ref().map(|it| it.capture)
        {
            return match self.progress.awaited.covers(&recorded) {
                true => Ok(()),
                false => self.invalidate(capture, Status::CAPTURE_ISOLATION),
            };
        }
        let mut clock = self.prerequisites(stream, false)?.all;
        clock.join(&recorded);
        self.advance(stream, End { clock, trigger: None })
    }

    pub fn launch_graph(&mut self, handle: u64, stream: u64, origin: &Arc<Origin>) -> Result {
        let executable = self.graphs.executable(handle)?;
        let (graph, last) = (executable.graph.clone(), executable.last.clone());
        if self.capture(stream, || Action::Child(graph.clone()), origin, false)? {
            return Ok(());
        }
        let mut start = self.prerequisites(stream, false)?.all;
        start.join(&last);
        let name = format!("a graph in {}", self.streams.get(stream)?.name);
        let clock = self.issue_graph(&graph, &start, &name)?;
        self.graphs.executable(handle)?.last = clock.clone();
        self.advance(stream, End { clock, trigger: None })?;
        self.drain(false)
    }

    /// Returns the clock of its end.
    fn issue_graph(&mut self, graph: &Graph, start: &Clock, stream: &str) -> Result<Clock> {
        let (mut ends, mut all) = (FxHashMap::<u64, End>::default(), start.clone());
        for handle in graph.sorted()? {
            let (node, mut after) = (&graph.nodes[&handle], Prerequisites::default());
            after.add(start);
            let is_early = matches!(&node.action, Action::Work(work) if work.can_start_early());
            for edge in &node.after {
                after.follow(&ends[&edge.from], edge.is_programmatic && is_early);
            }
            let mut end = End { clock: after.all.clone(), trigger: None };
            match &node.action {
                _ if !node.is_enabled => {}
                Action::Work(work) => {
                    let stream = Some(stream.to_owned());
                    end = self.issue(work.clone(), &node.origin, stream, after, Tie::InGraph);
                }
                &Action::Record(event) => self.stamp_event(event, &end.clock),
                &Action::Wait(event) => end.clock.join(&self.streams.event(event)?.clock),
                Action::Child(child) => end.clock = self.issue_graph(child, &end.clock, stream)?,
            }
            all.join(&end.clock);
            ends.insert(handle, end);
        }
        Ok(all)
    }
}
