//! Where a kernel's shared variables lie.
//!
//! Each variable has a span of the shared window to itself. The low bits of its address also differ
//! from those of all others, since a matrix descriptor keeps no more. In a launch with clusters,
//! further spans show the variables of each block of the cluster.

use super::address::{Object, Region, SHARED_WINDOW};
use crate::error::{Error, Result};
use crate::limits;

const SPAN_BITS: u32 = 20;
const START: u64 = 1 << (SPAN_BITS - 1);
/// What the address in a matrix descriptor can tell apart.
pub const DESCRIBED_BYTES: u64 = 1 << 18;
/// The spans of each block of a cluster.
const BLOCK_SPANS: u64 = limits::CLUSTER_SHARED_VARIABLES as u64 + 2;
/// What the system keeps for itself in each block.
pub const RESERVED_BYTES: usize = 1 << 10;
/// The period of the widest swizzle. Kernels count on large variables to start at one.
const TILE_ALIGN: usize = 1 << 10;
const LEAST_ALIGN: usize = 16;

#[derive(Clone, Debug)]
struct Variable {
    name: String,
    /// The low bits of its address.
    described_at: u64,
    /// Where its bytes are kept.
    start: usize,
    bytes: usize,
}

/// The variables, in address order. The first is the dynamic shared memory, whose bytes are kept
/// after those of the others.
#[derive(Clone, Debug)]
pub struct SharedLayout {
    variables: Vec<Variable>,
    /// What the variables take on a GPU, which packs them.
    static_bytes: usize,
    /// The index of the system's variable, if the kernel uses it.
    reserved: Option<usize>,
    cluster_blocks: u64,
}

impl Default for SharedLayout {
    fn default() -> Self {
        let name = "dynamic shared memory".to_owned();
        let dynamic = Variable { name, described_at: 0, start: 0, bytes: 0 };
        Self { variables: vec![dynamic], static_bytes: 0, reserved: None, cluster_blocks: 1 }
    }
}

impl SharedLayout {
    /// The address of the dynamic shared memory.
    pub const DYNAMIC: u64 = (1 << SPAN_BITS) + START;

    /// Returns the new variable's address.
    pub fn add(&mut self, name: String, bytes: usize, align: usize) -> Result<u64> {
        if self.variables.len() > limits::SHARED_VARIABLES {
            return Err(Error::over_limit("shared variables", limits::SHARED_VARIABLES));
        }
        self.static_bytes += bytes;
        let index = self.place(name, bytes, align);
        Ok(self.address(index))
    }

    /// The address of the memory that the system reserves.
    pub fn reserved(&mut self) -> u64 {
        if self.reserved.is_none() {
            let name = "the system's shared memory".to_owned();
            self.reserved = Some(self.place(name, RESERVED_BYTES, LEAST_ALIGN));
        }
        self.address(self.reserved.unwrap_or_default())
    }

    /// Where the bytes of that memory are kept.
    pub fn reserved_range(&self) -> std::ops::Range<usize> {
        let start = self.reserved.map(|index| self.variables[index].start);
        start.map_or(0..0, |start| start..start + RESERVED_BYTES)
    }

    /// Described addresses go down from the top, and so leave the bottom to dynamic memory.
    fn place(&mut self, name: String, bytes: usize, align: usize) -> usize {
        let align = bytes.next_power_of_two().clamp(LEAST_ALIGN, TILE_ALIGN).max(align) as u64;
        let above = self.variables.last().map_or(0, |last| last.described_at);
        let described_at = above.wrapping_sub(bytes as u64) % DESCRIBED_BYTES / align * align;
        let start = self.variables[0].start;
        self.variables.push(Variable { name, described_at, start, bytes });
        self.variables[0].start = (start + bytes).next_multiple_of(LEAST_ALIGN);
        self.variables.len() - 1
    }

    fn address(&self, index: usize) -> u64 {
        ((index as u64 + 1) << SPAN_BITS) + START + self.variables[index].described_at
    }

    pub fn for_launch(&self, dynamic_bytes: usize, cluster_blocks: usize) -> Result<Self> {
        let most = limits::CLUSTER_SHARED_VARIABLES;
        if cluster_blocks > 1 && self.variables.len() > most + 1 {
            return Err(Error::over_limit("shared variables in a block of a cluster", most));
        }
        let mut layout = Self { cluster_blocks: cluster_blocks as u64, ..self.clone() };
        layout.variables[0].bytes = dynamic_bytes;
        Ok(layout)
    }

    pub fn static_bytes(&self) -> usize {
        self.static_bytes
    }

    /// The length of the array that keeps a block's shared memory.
    pub fn kept_bytes(&self) -> usize {
        self.variables[0].start + self.variables[0].bytes
    }

    /// The variable whose span holds a generic address, and its name, as block `rank` sees them.
    #[inline]
    pub fn variable_near(&self, address: u64, rank: u8) -> Option<(Object, &str)> {
        let peer = peer_of(address, self.cluster_blocks);
        let skipped = peer.map_or(0, |peer| (peer + 1) * BLOCK_SPANS);
        let span = (address - SHARED_WINDOW) >> SPAN_BITS;
        let Variable { name, described_at, start, bytes } =
            self.variables.get((span - skipped).checked_sub(1)? as usize)?;
        let rank =
            peer.map_or(Some(rank), |peer| (peer < self.cluster_blocks).then_some(peer as u8));
        let address = SHARED_WINDOW + (span << SPAN_BITS) + START + described_at;
        Some((Object { region: Region::Shared(rank?), address, start: *start, len: *bytes }, name))
    }

    /// The generic address for the one in a matrix descriptor.
    pub fn described(&self, address: u64) -> u64 {
        let holds = |it: &Variable| address.wrapping_sub(it.described_at) < it.bytes as u64;
        let index = self.variables.iter().rposition(holds).unwrap_or(0);
        SHARED_WINDOW + ((index as u64 + 1) << SPAN_BITS) + START + address
    }
}

/// The rank of the block that a shared or generic address leads to, unless it is the thread's own.
#[inline]
pub fn peer_of(address: u64, cluster_blocks: u64) -> Option<u64> {
    if cluster_blocks == 1 {
        return None;
    }
    (u64::from(address as u32 >> SPAN_BITS) / BLOCK_SPANS).checked_sub(1)
}

/// `mapa`: the same place in block `target`, for a thread of block `rank`. If there is no such
/// block, it is an address at which there is nothing.
pub fn map_to_block(address: u64, target: u64, rank: u64, cluster_blocks: u64) -> u64 {
    let distance = |peer: u64| ((peer + 1) * BLOCK_SPANS) << SPAN_BITS;
    let own = address - peer_of(address, cluster_blocks).map_or(0, distance);
    match target {
        _ if target >= cluster_blocks => own | u64::from(u32::MAX << SPAN_BITS),
        _ if target == rank => own,
        _ => own.wrapping_add(distance(target)),
    }
}
