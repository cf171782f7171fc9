//! Graphs, whether captured or built.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::handle;
use super::transfer::Source;
use super::work::Work;
use crate::fault::{Result, valid};
use crate::order::clock::Clock;
use crate::peer::symbols::Origin;
use crate::status::Status;

#[derive(Clone)]
pub enum Action {
    Work(Work),
    /// Of an event.
    Record(u64),
    Wait(u64),
    Child(Arc<Graph>),
}

impl Action {
    /// Its `cudaGraphNodeType`.
    pub fn type_number(&self) -> u32 {
        match self {
            Self::Work(Work::Kernel(_)) => 0,
            Self::Work(Work::Transfer(it)) if matches!(it.from, Source::Item(_)) => 2,
            Self::Work(Work::Transfer(_)) => 1,
            Self::Work(Work::Callback(_)) => 3,
            Self::Child(_) => 4,
            Self::Work(Work::Nothing) => 5,
            Self::Wait(_) => 6,
            Self::Record(_) => 7,
            Self::Work(Work::Allocate(_)) => 10,
            Self::Work(Work::Free(_)) => 11,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub from: u64,
    pub is_programmatic: bool,
}

#[derive(Clone)]
pub struct Node {
    pub action: Action,
    pub after: Vec<Edge>,
    pub origin: Arc<Origin>,
    pub is_enabled: bool,
    /// The node that this one is a clone of, or 0.
    pub original: u64,
}

#[derive(Clone, Default)]
pub struct Graph {
    /// By handle, in the order in which they were added.
    pub nodes: IndexMap<u64, Node>,
}

impl Graph {
    pub fn add(&mut self, action: Action, after: Vec<Edge>, origin: Arc<Origin>) -> Result<u64> {
        valid(after.iter().all(|edge| self.nodes.contains_key(&edge.from)))?;
        let handle = handle::new();
        self.nodes.insert(handle, Node { action, after, origin, is_enabled: true, original: 0 });
        Ok(handle)
    }

    /// Each as its target and the rest.
    pub fn edges(&self) -> impl Iterator<Item = (u64, Edge)> {
        self.nodes.iter().flat_map(|(&to, node)| node.after.iter().map(move |&edge| (to, edge)))
    }

    /// With handles of its own.
    pub fn duplicate(&self) -> Self {
        let handles: FxHashMap<_, _> = self.nodes.keys().map(|&old| (old, handle::new())).collect();
        let nodes = self.nodes.iter().map(|(&original, node)| {
            let after =
                node.after.iter().map(|&it| Edge { from: handles[&it.from], ..it }).collect();
            (handles[&original], Node { after, original, ..node.clone() })
        });
        Self { nodes: nodes.collect() }
    }

    /// The nodes, each after those that it depends on. Fails if there is a circle.
    pub fn sorted(&self) -> Result<Vec<u64>> {
        let mut waiting: FxHashMap<_, _> =
            self.nodes.iter().map(|(&handle, node)| (handle, node.after.len())).collect();
        let mut dependents = FxHashMap::<u64, Vec<u64>>::default();
        self.edges().for_each(|(to, edge)| dependents.entry(edge.from).or_default().push(to));
        let mut ready: Vec<_> =
            self.nodes.keys().rev().copied().filter(|it| waiting[it] == 0).collect();
        let mut sorted = Vec::new();
        while let Some(next) = ready.pop() {
            sorted.push(next);
            for &to in dependents.get(&next).into_iter().flatten().rev() {
                waiting.entry(to).and_modify(|count| *count -= 1);
                ready.extend((waiting[&to] == 0).then_some(to));
            }
        }
        valid(sorted.len() == self.nodes.len()).map(|()| sorted)
    }

    /// Some nodes, and all that they depend on.
    pub fn ancestors(&self, nodes: &[u64]) -> FxHashSet<u64> {
        let (mut found, mut open) = (FxHashSet::default(), nodes.to_vec());
        while let Some(next) = open.pop() {
            if let Some(node) = self.nodes.get(&next).filter(|_| found.insert(next)) {
                open.extend(node.after.iter().map(|edge| edge.from));
            }
        }
        found
    }
}

/// An instantiated graph. Its nodes keep the handles of those that they were made from.
pub struct Executable {
    pub graph: Arc<Graph>,
    pub flags: u64,
    /// Its launches come after each other, whatever their streams.
    pub last: Clock,
}

#[derive(Default)]
pub struct Graphs {
    pub all: FxHashMap<u64, Graph>,
    pub executables: FxHashMap<u64, Executable>,
}

impl Graphs {
    pub fn insert(&mut self, graph: Graph) -> u64 {
        let handle = handle::new();
        self.all.insert(handle, graph);
        handle
    }

    pub fn get(&mut self, handle: u64) -> Result<&mut Graph> {
        Ok(self.all.get_mut(&handle).ok_or(Status::INVALID_VALUE)?)
    }

    pub fn executable(&mut self, handle: u64) -> Result<&mut Executable> {
        Ok(self.executables.get_mut(&handle).ok_or(Status::INVALID_VALUE)?)
    }

    pub fn owner(&mut self, node: u64) -> Result<&mut Graph> {
        let owner = self.all.values_mut().find(|graph| graph.nodes.contains_key(&node));
        Ok(owner.ok_or(Status::INVALID_VALUE)?)
    }

    /// In its graph, or else as an executable graph has it.
    pub fn node(&mut self, executable: Option<u64>, node: u64) -> Result<&mut Node> {
        let graph = match executable {
            Some(handle) => Arc::make_mut(&mut self.executable(handle)?.graph),
            None => self.owner(node)?,
        };
        Ok(graph.nodes.get_mut(&node).ok_or(Status::INVALID_VALUE)?)
    }
}
