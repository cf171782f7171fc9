//! A plan's working memory, and its division into regions.

use std::marker::PhantomData;

use super::buffer::Buffer;
use super::slice::SliceMut;
use super::span::Span;
use crate::device::{Device, Stream};
use crate::error::{Error, Result};

/// Of each region: a cache line, which is also more than any item needs.
const ALIGN: usize = 128;

/// Working memory that the caller lends to a plan, which then allocates nothing.
///
/// Every plan has `scratch_bytes`, which gives the size, and a constructor ending in `_in`, which
/// takes the scratch in place of a stream.
///
/// ```
/// use warpwise::{Buffer, Device, Order, Scratch, Sort};
///
/// let device = Device::auto()?;
/// let stream = device.stream()?;
/// let mut keys = Buffer::from_slice(&stream, &[3, -1, 2])?;
/// let mut arena = Buffer::uninitialized(&stream, Sort::<i32>::scratch_bytes(&device, 3)?)?;
/// // SAFETY: `arena` outlives the plan, and nothing else uses it meanwhile.
/// let scratch = unsafe { Scratch::lend(&mut arena) };
/// Sort::new_in(scratch, 3)?.run_in_place(&mut keys, Order::Ascending)?;
/// assert_eq!(keys.to_vec()?, [-1, 2, 3]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Scratch(Memory);

#[derive(Debug)]
enum Memory {
    Own(Buffer<u8>),
    Lent { stream: Stream, address: u64, len: usize },
}

impl Scratch {
    /// Lends `memory` to a plan on its stream. It may start at any byte, and hold anything.
    /// Dropping the plan neither frees it nor waits.
    ///
    /// # Safety
    /// The memory stays allocated, and nothing else uses it, until the plan's last work has run.
    /// Work that is queued on the same stream after the plan's last use may have it.
    pub unsafe fn lend<'a>(memory: impl Into<SliceMut<'a, u8>>) -> Self {
        let Span { stream, address, len, .. } = memory.into().span;
        Self(Memory::Lent { stream: stream.clone(), address, len })
    }

    pub(crate) fn allocate(stream: &Stream, bytes: usize) -> Result<Self> {
        Ok(Self(Memory::Own(Buffer::uninitialized(stream, bytes)?)))
    }

    pub(crate) fn is_lent(&self) -> bool {
        matches!(self.0, Memory::Lent { .. })
    }

    pub(crate) fn all(&self) -> Span<'_, u8> {
        match &self.0 {
            Memory::Own(buffer) => buffer.span(),
            Memory::Lent { stream, address, len } => Span::new(stream, *address, *len),
        }
    }

    pub(crate) fn device(&self) -> &Device {
        self.all().stream.device()
    }

    pub(crate) fn check_covers(&self, layout: &Layout) -> Result<()> {
        let (needed, found) = (layout.bytes(), self.all().len);
        if found < needed { Err(Error::ScratchTooSmall { needed, found }) } else { Ok(()) }
    }

    /// # Panics
    /// If the region is of a layout that the scratch does not cover.
    pub(crate) fn get<T>(&self, region: Region<T>) -> Span<'_, T> {
        let all = self.all();
        let start = all.address.next_multiple_of(ALIGN as u64) + region.offset as u64;
        let span = Span::new(all.stream, start, region.len);
        assert!(start + span.bytes() as u64 <= all.address + all.len as u64);
        span
    }
}

/// Scratch with no memory behind it, if a plan that asks for so many `bytes` touches none.
pub fn no_scratch(stream: &Stream, bytes: usize) -> Option<Scratch> {
    let lent = || Memory::Lent { stream: stream.clone(), address: ALIGN as u64, len: bytes };
    (bytes == Layout::default().bytes()).then(lent).map(Scratch)
}

/// Regions that share one allocation, so that running out of memory reports the whole need.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    end: usize,
}

impl Layout {
    /// Adds a region of `len` items.
    pub fn add<T>(&mut self, len: usize) -> Region<T> {
        let offset = self.end.checked_next_multiple_of(ALIGN).unwrap_or(usize::MAX);
        self.end = offset.saturating_add(len.saturating_mul(size_of::<T>()));
        Region { offset, len, items: PhantomData }
    }

    /// All the regions so far, as one.
    pub fn whole(&self) -> Region<u8> {
        Region { offset: 0, len: self.end, items: PhantomData }
    }

    /// With room to align memory that starts anywhere.
    pub fn bytes(&self) -> usize {
        self.end.saturating_add(ALIGN - 1)
    }
}

/// A place for items in scratch.
#[derive(Debug)]
pub struct Region<T> {
    offset: usize,
    len: usize,
    items: PhantomData<fn() -> T>,
}

impl<T> Clone for Region<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Region<T> {}

impl<T> Region<T> {
    /// One of its items.
    pub fn item(self, index: usize) -> Self {
        assert!(index < self.len);
        Self { offset: self.offset + index * size_of::<T>(), len: 1, items: PhantomData }
    }

    /// Its first bytes, as one item.
    pub fn first<U>(self) -> Region<U> {
        assert!(size_of::<U>() <= self.len * size_of::<T>());
        Region { offset: self.offset, len: 1, items: PhantomData }
    }
}
