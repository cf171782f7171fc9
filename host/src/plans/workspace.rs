//! What all plans share: their scratch, the state in it, and how results and faults come back.
//!
//! Kernels carry counters and look-back epochs from one call to the next, so that nothing is cleared
//! in between. A call that does not run to its end leaves those torn, and the next one resets them.

use bytemuck::Pod;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::fault::{Fault, decode};
use warpwise_kernels::__private::{Chain, Global};
use warpwise_kernels::look_back_words;

use crate::device::Stream;
use crate::error::{Error, Result};
use crate::memory::{Extent, Layout, Operand, Region, Scratch, Slice, SliceMut, Span};

/// The largest item.
const RESULT_BYTES: usize = 64;
/// The words of the head.
const COUNT: usize = 0;
const FAULT: usize = 1;

/// The regions of a plan's scratch.
#[derive(Clone, Copy, Debug)]
pub struct Regions {
    layout: Layout,
    /// The length of the next call, and the fault. A reset may leave both alone.
    head: Region<u64>,
    result: Region<[u8; RESULT_BYTES]>,
    chain: Region<u64>,
    /// What is zero before the first call.
    state: Region<u8>,
}

impl Regions {
    /// For a plan with no look-back.
    pub fn new() -> Self {
        Self::with_chain_words(0)
    }

    /// For a plan with no state, count, result or fault, which then has nothing to clear.
    pub fn stateless() -> Self {
        let mut layout = Layout::default();
        let (head, result, chain) = (layout.add(0), layout.add(0), layout.add(0));
        Self { layout, head, result, chain, state: layout.whole() }
    }

    /// For a plan whose look-back chains up to so many tiles.
    pub fn chained(tiles: usize) -> Self {
        Self::with_chain_words(look_back_words(tiles))
    }

    /// For a plan whose look-back has so many words.
    pub fn with_chain_words(words: usize) -> Self {
        let mut layout = Layout::default();
        let (head, result, chain) = (layout.add(2), layout.add(1), layout.add(words));
        Self { layout, head, result, chain, state: layout.whole() }
    }

    /// Adds items that are zero before the first call, and that each call leaves ready for the next.
    /// Any [`Self::room`] before them is cleared with them, so they are best added first.
    pub fn state<T>(&mut self, len: usize) -> Region<T> {
        let region = self.layout.add(len);
        self.state = self.layout.whole();
        region
    }

    /// Adds items that a call writes before it reads them.
    pub fn room<T>(&mut self, len: usize) -> Region<T> {
        self.layout.add(len)
    }

    pub fn bytes(&self) -> usize {
        self.layout.bytes()
    }
}

/// A plan's scratch, in use.
#[derive(Debug)]
pub struct Workspace {
    scratch: Scratch,
    regions: Regions,
    /// Whether the last call stopped before its end.
    is_torn: bool,
    /// Whether the next call takes its length from the device.
    has_count: bool,
    pub defers_checks: bool,
}

impl Workspace {
    pub fn new(scratch: Scratch, regions: Regions) -> Result<Self> {
        scratch.check_covers(&regions.layout)?;
        scratch.get(regions.state).zero()?;
        Ok(Self { scratch, regions, is_torn: false, has_count: false, defers_checks: false })
    }

    pub fn stream(&self) -> &Stream {
        self.scratch.all().stream
    }

    pub fn get<T>(&self, region: Region<T>) -> Span<'_, T> {
        self.scratch.get(region)
    }

    /// The look-back's scratch, as a kernel's argument.
    pub fn chain(&self) -> Chain {
        let words = self.get(self.regions.chain);
        Chain { scratch: words.pointer(), words: words.len as u64 }
    }

    /// Checks that `span` is fit to be `len` items of a call. Errors call it `name`.
    pub fn operand<'a, T>(
        &self,
        name: &'static str,
        span: Span<'a, T>,
        len: usize,
    ) -> Result<Operand<'a, T>> {
        let operand = Operand::new(name, span, self.stream(), len)?;
        if self.scratch.is_lent() {
            operand.extent.check_apart(Extent::of("the scratch", self.scratch.all()))?;
        }
        Ok(operand)
    }

    /// [`Self::operand`], for one that a call may do without.
    pub fn optional<'a, T>(
        &self,
        name: &'static str,
        span: Option<Span<'a, T>>,
        len: usize,
    ) -> Result<Option<Operand<'a, T>>> {
        span.map(|span| self.operand(name, span, len)).transpose()
    }

    /// Queues a call, all of whose work is that of `launches`.
    pub fn queue(&mut self, launches: impl FnOnce(&Stream) -> Result<()>) -> Result<()> {
        if self.is_torn {
            self.reset()?;
        }
        // Set beforehand, so that a panic leaves it set too.
        self.is_torn = true;
        launches(self.stream())?;
        self.is_torn = false;
        Ok(())
    }

    /// Queues copying `count` as the length of the next call.
    pub fn set_count(&mut self, count: Span<'_, u64>) -> Result<()> {
        self.has_count = false;
        Operand::new("the count", count, self.stream(), 1)?;
        SliceMut::new(self.head(COUNT)).copy_from(Slice::new(count))?;
        self.has_count = true;
        Ok(())
    }

    /// Where this call finds its length. It is the first thing that a call asks, so that no length
    /// outlasts one that fails.
    pub fn take_count(&mut self) -> Count {
        match std::mem::take(&mut self.has_count) {
            true => Count(self.head(COUNT).pointer()),
            false => Count::ALL,
        }
    }

    /// Waits for the stream if need be, and tells whether any of `len` items counted.
    pub fn counted_any(&self, len: usize, count: Count) -> Result<bool> {
        Ok(len > 0 && (count.0.is_null() || Slice::new(self.head(COUNT)).read_one()? > 0))
    }

    fn head(&self, word: usize) -> Span<'_, u64> {
        self.get(self.regions.head.item(word))
    }

    /// Zeroes the state, but keeps the length of this call, and a fault that waits for its check.
    fn reset(&self) -> Result<()> {
        let kept = (if self.defers_checks { FAULT + 1 } else { FAULT }) * size_of::<u64>();
        let state = self.get(self.regions.state);
        state.part(kept.min(state.len)..)?.zero()
    }

    /// The one item where each call leaves its total or its count.
    pub fn result<T: Pod>(&self) -> Slice<'_, T> {
        Slice::new(self.get(self.regions.result.first()))
    }

    /// Waits for the last call, and returns that item.
    pub fn read_result<T: Pod>(&self) -> Result<T> {
        self.read(self.result())
    }

    /// Where kernels report bad input.
    pub fn fault(&self) -> Global<u64> {
        self.head(FAULT).pointer()
    }

    /// Waits for the last call, and takes out the fault if there is one.
    pub fn check(&self) -> Result<()> {
        let word = self.head(FAULT);
        let Some((fault, index)) = decode(self.read(Slice::new(word))?) else { return Ok(()) };
        word.zero()?;
        let index = index as usize;
        Err(match fault {
            Fault::OffsetFalls => Error::OffsetFalls { index },
            Fault::OffsetPastEnd => Error::OffsetPastEnd { index },
            Fault::NoSuchCell => Error::NoSuchCell { index },
            Fault::IndexPastEnd => Error::IndexPastEnd { index },
        })
    }

    pub fn check_unless_deferred(&self) -> Result<()> {
        if self.defers_checks { Ok(()) } else { self.check() }
    }

    fn read<T: Pod>(&self, item: Slice<'_, T>) -> Result<T> {
        // A GPU that has failed says why.
        let item = item.read_one()?;
        if self.is_torn { Err(Error::NoResult) } else { Ok(item) }
    }
}
