//! The program's allocations, live and lately freed.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Weak};

use warpwise_emulator::__private::{Hosted, PAGE_BYTES, QUARANTINE, STRAY_BYTES};

use crate::fault::Result;
use crate::order::clock::Stamp;
use crate::peer::arena::Arena;
use crate::peer::symbols::Origin;
use crate::report::finding::Actor;
use crate::status::Status;

/// No process has addresses from here up.
const FIRST_DEVICE_ADDRESS: u64 = 1 << 47;
/// Device allocations are further apart than twice this.
const DEVICE_STRAY_BYTES: u64 = 1 << 38;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Device,
    /// Allocated in the order of a stream or a graph.
    Pooled,
    Managed,
    Pinned,
    /// The program's own memory. The emulator has a copy, which follows it around each launch.
    Registered,
}

impl Kind {
    /// Whether both processes map it.
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Managed | Self::Pinned)
    }

    pub fn is_on_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Registered)
    }

    pub fn is_device_only(self) -> bool {
        matches!(self, Self::Device | Self::Pooled)
    }
}

/// A call that begins or ends the life of an allocation.
#[derive(Clone)]
pub struct Deed {
    pub actor: Actor,
    pub origin: Arc<Origin>,
    pub stamp: Stamp,
}

pub enum Owner {
    Program(Arc<Origin>),
    /// A module's variable, by its name in the source.
    Variable(String),
}

pub struct Allocation {
    pub range: Range<u64>,
    pub kind: Kind,
    pub owner: Owner,
    pub flags: u32,
    /// Of pooled memory, which only later work may use.
    pub allocated: Option<Deed>,
    pub freed: Option<Deed>,
    /// Alive while a graph may allocate it again.
    pub graphs: Weak<u64>,
    /// For registered memory: whether a kernel may have its address.
    pub is_exposed: bool,
}

impl Allocation {
    pub fn new(range: Range<u64>, kind: Kind, owner: Owner) -> Self {
        let (allocated, freed, graphs) = Default::default();
        Self { range, kind, owner, flags: 0, allocated, freed, graphs, is_exposed: false }
    }

    pub fn len(&self) -> usize {
        (self.range.end - self.range.start) as usize
    }

    pub fn pages(&self) -> Range<u64> {
        self.range.start / PAGE_BYTES..self.range.end.div_ceil(PAGE_BYTES)
    }
}

pub struct Allocations {
    pub emulator: Hosted,
    pub arena: Arena,
    all: BTreeMap<u64, Allocation>,
    /// The freed ones that are remembered, for as long as the emulator rests their addresses.
    resting: VecDeque<u64>,
    /// The starts of those that are registered.
    pub registered: Vec<u64>,
    /// The starts of those that are freed, and kept for a graph.
    pub kept: Vec<u64>,
    /// Of pooled memory that is live, and the most that there has been.
    pub pooled_bytes: usize,
    pub most_pooled_bytes: usize,
}

pub fn is_device_address(address: u64) -> bool {
    address >= FIRST_DEVICE_ADDRESS
}

impl Allocations {
    pub fn new(emulator: Hosted, arena: Arena) -> Self {
        let (all, resting, registered, kept) = Default::default();
        Self {
            emulator,
            arena,
            all,
            resting,
            registered,
            kept,
            pooled_bytes: 0,
            most_pooled_bytes: 0,
        }
    }

    pub fn free_bytes(&self) -> usize {
        self.emulator.config().memory_bytes - self.emulator.used_bytes()
    }

    /// Registered memory is at `address`, and for the other kinds that is ignored.
    pub fn allocate(
        &mut self,
        kind: Kind,
        address: u64,
        len: usize,
        origin: Arc<Origin>,
    ) -> Result<&mut Allocation> {
        let address = match kind {
            _ if len > self.free_bytes() => None,
            Kind::Device | Kind::Pooled => self.emulator.allocate(len).ok(),
            Kind::Managed | Kind::Pinned => {
                self.arena.allocate(len).and_then(|(address, bytes)| {
                    self.emulator.lend(address, bytes).ok().map(|()| address)
                })
            }
            Kind::Registered => {
                self.emulator.lend(address, Box::new(vec![0; len])).ok().map(|()| address)
            }
        };
        let address = address.ok_or(Status::OUT_OF_MEMORY)?;
        self.registered.extend((kind == Kind::Registered).then_some(address));
        let range = address..address + len as u64;
        Ok(self.insert(Allocation::new(range, kind, Owner::Program(origin))))
    }

    /// It takes the place of any freed ones that it overlaps.
    pub fn insert(&mut self, new: Allocation) -> &mut Allocation {
        let Range { start, end } = new.range;
        while let Some(old) = self.overlapping(&(start..end)).map(|old| old.range.start) {
            self.all.remove(&old);
        }
        self.all.entry(start).insert_entry(new).into_mut()
    }

    /// With no `deed`, a later use is not told from a wild pointer.
    pub fn free(&mut self, address: u64, deed: Option<Deed>) {
        let Some(allocation) = self.all.get_mut(&address) else { return };
        let is_remembered = deed.is_some() && allocation.kind != Kind::Registered;
        if allocation.allocated.is_some() && allocation.freed.is_none() {
            self.pooled_bytes -= allocation.len();
        }
        allocation.freed = deed;
        if is_remembered && allocation.graphs.strong_count() > 0 {
            return self.kept.extend(Some(address).filter(|it| !self.kept.contains(it)));
        }
        // One that is resting has left the emulator already.
        _ = self.emulator.free(address);
        self.arena.free(address);
        self.registered.retain(|&other| other != address);
        if !is_remembered {
            self.all.remove(&address);
            return;
        }
        self.resting.push_back(address);
        if self.resting.len() > QUARANTINE
            && let Some(oldest) = self.resting.pop_front()
            && self.all.get(&oldest).is_some_and(|it| it.freed.is_some())
        {
            self.all.remove(&oldest);
        }
    }

    /// Frees what was kept for graphs that are gone.
    pub fn trim(&mut self) {
        for address in std::mem::take(&mut self.kept) {
            if let Some(deed) = self.all.get(&address).and_then(|it| it.freed.clone()) {
                self.free(address, Some(deed));
            }
        }
    }

    /// The starts of those that are not variables.
    pub fn of_program(&self) -> Vec<u64> {
        let own = self.all.values().filter(|it| matches!(it.owner, Owner::Program(_)));
        own.map(|it| it.range.start).collect()
    }

    /// Begins the life of pooled memory. A graph allocates the same in each launch.
    pub fn revive(&mut self, address: u64, deed: Deed) {
        let Some(allocation) = self.all.get_mut(&address) else { return };
        if allocation.allocated.replace(deed).is_none() | allocation.freed.take().is_some() {
            self.pooled_bytes += allocation.len();
            self.most_pooled_bytes = self.most_pooled_bytes.max(self.pooled_bytes);
        }
        _ = self.emulator.unwrite(address, allocation.len());
    }

    pub fn starting_at(&mut self, address: u64) -> Option<&mut Allocation> {
        self.all.get_mut(&address)
    }

    pub fn overlapping(&self, range: &Range<u64>) -> Option<&Allocation> {
        let (_, last) = self.all.range(..range.end).next_back()?;
        (last.range.end > range.start).then_some(last)
    }

    /// The live one that holds an address.
    pub fn at(&self, address: u64) -> Option<&Allocation> {
        self.overlapping(&(address..address.saturating_add(1))).filter(|it| it.freed.is_none())
    }

    /// The one, live or not, that an address lies in or has strayed from.
    pub fn near(&self, address: u64) -> Option<&Allocation> {
        let reach = match address {
            _ if is_device_address(address) => DEVICE_STRAY_BYTES,
            _ if self.arena.holds(address) => STRAY_BYTES,
            _ => 0,
        };
        self.overlapping(&(address.saturating_sub(reach)..address.saturating_add(reach + 1)))
    }
}
