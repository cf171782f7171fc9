//! The words of PTX's memory model.

/// The threads among which an operation is atomic, or orders memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scope {
    Block,
    Cluster,
    /// Also the system, since the host does nothing during a launch.
    Device,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Block, Self::Cluster, Self::Device];
}

/// The `.sem` and `.scope` qualifiers of a strong access or a fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semantics {
    pub scope: Scope,
    pub acquires: bool,
    pub releases: bool,
}

/// A way to memory that sees what threads load and store only after a proxy fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proxy {
    AsyncShared,
    AsyncGlobal,
    TensorMap,
}
