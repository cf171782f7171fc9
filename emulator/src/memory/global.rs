//! Global and constant memory.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::address::{FIRST_ABOVE_HOST, FIRST_ALLOCATION, Object, Region, UNINIT, WINDOW_BITS};
use super::init::InitMask;
use super::storage::{Lent, Storage};
use crate::error::{Error, Result};
use crate::limits;

const START: u64 = 1 << (WINDOW_BITS - 1);
/// A freed window rests while this many others do, so that a stale address stays an error.
pub const QUARANTINE: usize = 1024;
/// An address this near to lent memory is taken to have strayed from it.
pub const STRAY_BYTES: u64 = 1 << 16;
/// The host has written a word of this size once it is not all [`UNINIT`].
pub const HOST_WORD: usize = 4;

#[derive(Default)]
pub struct Allocation {
    address: u64,
    pub bytes: Storage,
    pub init: InitMask,
    pub name: Option<String>,
    pub is_constant: bool,
    pub is_live: bool,
    /// Whether a kernel has allocated it.
    is_on_heap: bool,
}

impl Allocation {
    /// Bytes for the host to write.
    pub fn write(&mut self, range: Range<usize>) -> &mut [u8] {
        self.init.set(range.clone());
        &mut self.bytes[range]
    }

    #[inline]
    pub fn is_lent(&self) -> bool {
        matches!(self.bytes, Storage::Lent(_))
    }

    /// Call this before a range is read.
    pub fn notice_host_writes(&mut self, range: Range<usize>) {
        if !self.is_lent() || self.init.is_init(range.clone()) {
            return;
        }
        let first = range.start - range.start % HOST_WORD;
        let end = range.end.next_multiple_of(HOST_WORD).min(self.bytes.len());
        for (index, word) in self.bytes[first..end].chunks(HOST_WORD).enumerate() {
            if word.iter().any(|&byte| byte != UNINIT) {
                let start = first + index * HOST_WORD;
                self.init.set(start..start + word.len());
            }
        }
    }
}

pub struct GlobalMemory {
    allocations: Vec<Allocation>,
    freed: VecDeque<usize>,
    /// Those that the running launch has freed, whose numbers its checker still uses.
    retired: Vec<usize>,
    first_window: u64,
    /// The end and the number of each lent allocation, by its address. Freed ones rest here too.
    lent: BTreeMap<u64, (u64, u32)>,
    capacity: usize,
    used: usize,
    is_checked: bool,
}

impl GlobalMemory {
    pub fn new(capacity: usize, is_checked: bool) -> Self {
        let (allocations, freed, retired, lent) = Default::default();
        let first_window = FIRST_ALLOCATION;
        Self { allocations, freed, retired, first_window, lent, capacity, used: 0, is_checked }
    }

    /// Leaves the host's addresses to what it lends.
    pub fn above_host(capacity: usize) -> Self {
        Self { first_window: FIRST_ABOVE_HOST, ..Self::new(capacity, true) }
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn allocate(&mut self, len: usize) -> Result<u64> {
        let free = (self.capacity - self.used).min(limits::ALLOCATION_BYTES);
        let mut bytes = Vec::new();
        if len > free || bytes.try_reserve_exact(len).is_err() {
            return Err(Error::OutOfMemory { needed: len, free });
        }
        bytes.resize(len, UNINIT);
        let index = self.insert(None, Storage::Owned(bytes))?;
        Ok(self[index].address)
    }

    /// No live allocation may overlap the new one.
    pub fn lend(&mut self, address: u64, bytes: Lent) -> Result<()> {
        let (needed, free) = (bytes.len(), self.capacity - self.used);
        if needed > free {
            return Err(Error::OutOfMemory { needed, free });
        }
        let (end, index) =
            (address + needed as u64, self.insert(Some(address), Storage::Lent(bytes))?);
        while let Some((&start, _)) =
            self.lent.range(..end).next_back().filter(|(_, (other, _))| *other > address)
        {
            self.lent.remove(&start);
        }
        self.lent.insert(address, (end, index));
        Ok(())
    }

    fn insert(&mut self, address: Option<u64>, bytes: Storage) -> Result<u32> {
        if self.allocations.len() - self.freed.len() >= limits::ALLOCATIONS {
            return Err(Error::over_limit("allocations", limits::ALLOCATIONS));
        }
        let reused = (self.freed.len() > QUARANTINE).then(|| self.freed.pop_front()).flatten();
        let index = reused.unwrap_or_else(|| {
            self.allocations.push(Allocation::default());
            self.allocations.len() - 1
        });
        let former = self.allocations[index].address;
        if self.lent.get(&former).is_some_and(|&(_, owner)| owner as usize == index) {
            self.lent.remove(&former);
        }
        let address =
            address.unwrap_or(((self.first_window + index as u64) << WINDOW_BITS) + START);
        let init = InitMask::new(bytes.len(), self.is_checked);
        self.used += bytes.len();
        self.allocations[index] =
            Allocation { address, bytes, init, is_live: true, ..Allocation::default() };
        Ok(index as u32)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        let (index, Range { start: 0, .. }) = self.range(address, 0)? else {
            return Err(Error::BadRange { address, bytes: 0 });
        };
        let freed = Allocation { address, ..Allocation::default() };
        self.used -= std::mem::replace(&mut self[index], freed).bytes.len();
        self.freed.push_back(index as usize);
        Ok(())
    }

    pub fn allocate_on_heap(&mut self, len: usize) -> Result<u64> {
        let address = self.allocate(len)?;
        let (index, _) = self.range(address, 0)?;
        self[index].is_on_heap = true;
        Ok(address)
    }

    /// Returns false if no live allocation of a kernel starts there.
    pub fn free_on_heap(&mut self, address: u64) -> bool {
        let is_on_heap = self.range(address, 0).is_ok_and(|(index, _)| self[index].is_on_heap);
        let is_freed = is_on_heap && self.free(address).is_ok();
        self.retired.extend(is_freed.then(|| self.freed.pop_back()).flatten());
        is_freed
    }

    /// Call this between launches.
    pub fn recycle(&mut self) {
        self.freed.extend(self.retired.drain(..));
    }

    pub fn copy(&mut self, to: u64, from: u64, len: usize) -> Result<()> {
        let ((target, to), (source, from)) = (self.range(to, len)?, self.range(from, len)?);
        let init = self[source].init.copy(from.clone());
        self[target].init.paste(to.clone(), &init);
        match self.allocations.get_disjoint_mut([target as usize, source as usize]) {
            Ok([target, source]) => target.bytes[to].copy_from_slice(&source.bytes[from]),
            Err(_) => self[target].bytes.copy_within(from, to.start),
        }
        Ok(())
    }

    /// The number of the allocation whose window holds `address`.
    #[inline]
    pub fn allocation_near(&self, address: u64) -> Option<u32> {
        let index = (address >> WINDOW_BITS).wrapping_sub(self.first_window);
        if index < self.allocations.len() as u64 {
            Some(index as u32)
        } else {
            self.lent_near(address)
        }
    }

    /// Whether that allocation has been freed.
    pub fn is_freed(&self, address: u64) -> bool {
        self.allocation_near(address).is_some_and(|index| !self[index].is_live)
    }

    fn lent_near(&self, address: u64) -> Option<u32> {
        let below = self.lent.range(..=address).next_back();
        let below =
            below.map(|(_, &(end, index))| (address.saturating_add(1).saturating_sub(end), index));
        let above = self.lent.range(address..).next();
        let above = above.map(|(start, &(_, index))| (start - address, index));
        let (distance, index) = below.into_iter().chain(above).min()?;
        (distance <= STRAY_BYTES).then_some(index)
    }

    #[inline]
    pub fn object(&self, allocation: u32) -> Object {
        let (address, len) = (self[allocation].address, self[allocation].bytes.len());
        Object { region: Region::Global(allocation), address, start: 0, len }
    }

    /// The allocation and offsets of a range that the host names.
    pub fn range(&self, address: u64, bytes: usize) -> Result<(u32, Range<usize>)> {
        let allocation = self.allocation_near(address).filter(|&index| self[index].is_live);
        let start = allocation.and_then(|index| self.object(index).find(address, bytes));
        allocation
            .zip(start.map(|start| start..start + bytes))
            .ok_or(Error::BadRange { address, bytes })
    }
}

impl std::ops::Index<u32> for GlobalMemory {
    type Output = Allocation;

    #[inline]
    fn index(&self, allocation: u32) -> &Allocation {
        &self.allocations[allocation as usize]
    }
}

impl std::ops::IndexMut<u32> for GlobalMemory {
    #[inline]
    fn index_mut(&mut self, allocation: u32) -> &mut Allocation {
        &mut self.allocations[allocation as usize]
    }
}
