//! Global and constant memory.

use std::collections::VecDeque;
use std::ops::Range;

use super::address::{FIRST_ALLOCATION, Object, Region, UNINIT, WINDOW_BITS};
use super::init::InitMask;
use crate::error::{Error, Result};
use crate::limits;

const START: u64 = 1 << (WINDOW_BITS - 1);
/// A freed window rests while this many others do, so that a stale address stays an error.
const QUARANTINE: usize = 1024;

#[derive(Default)]
pub struct Allocation {
    pub bytes: Vec<u8>,
    pub init: InitMask,
    pub name: Option<String>,
    pub is_constant: bool,
    pub is_live: bool,
}

impl Allocation {
    /// Bytes for the host to write.
    pub fn write(&mut self, range: Range<usize>) -> &mut [u8] {
        self.init.set(range.clone());
        &mut self.bytes[range]
    }
}

pub struct GlobalMemory {
    allocations: Vec<Allocation>,
    freed: VecDeque<usize>,
    capacity: usize,
    used: usize,
    is_checked: bool,
}

impl GlobalMemory {
    pub fn new(capacity: usize, is_checked: bool) -> Self {
        Self { allocations: Vec::new(), freed: VecDeque::new(), capacity, used: 0, is_checked }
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
        if self.allocations.len() - self.freed.len() >= limits::ALLOCATIONS {
            return Err(Error::over_limit("allocations", limits::ALLOCATIONS));
        }
        bytes.resize(len, UNINIT);
        let reused = (self.freed.len() > QUARANTINE).then(|| self.freed.pop_front()).flatten();
        let index = reused.unwrap_or_else(|| {
            self.allocations.push(Allocation::default());
            self.allocations.len() - 1
        });
        let init = InitMask::new(len, self.is_checked);
        self.allocations[index] =
            Allocation { bytes, init, is_live: true, ..Allocation::default() };
        self.used += len;
        Ok(Self::address(index as u32, 0))
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        let (index, Range { start: 0, .. }) = self.range(address, 0)? else {
            return Err(Error::BadRange { address, bytes: 0 });
        };
        self.used -= std::mem::take(&mut self.allocations[index as usize]).bytes.len();
        self.freed.push_back(index as usize);
        Ok(())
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

    pub fn address(allocation: u32, offset: usize) -> u64 {
        ((FIRST_ALLOCATION + u64::from(allocation)) << WINDOW_BITS) + START + offset as u64
    }

    /// The number of the allocation whose window holds `address`.
    #[inline]
    pub fn allocation_near(&self, address: u64) -> Option<u32> {
        let index = (address >> WINDOW_BITS).wrapping_sub(FIRST_ALLOCATION);
        (index < self.allocations.len() as u64).then_some(index as u32)
    }

    #[inline]
    pub fn object(&self, allocation: u32) -> Object {
        let (address, len) = (Self::address(allocation, 0), self[allocation].bytes.len());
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
