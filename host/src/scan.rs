//! The scan pipeline: one launch.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use warpwise_kernels::kernels::scan as kernel;
use warpwise_kernels::tuning::{SCAN_THREADS, Shape};

use crate::backend::Function;
use crate::operator::Recipe;
use crate::scratch::{Scratch, as_chain, as_item, chain_bytes};
use crate::span::Span;
use crate::{Error, Launch, Operator, Result, Slice, SliceMut, Stream};

/// A reusable plan that combines each prefix of some items of type `T` with the operator `O`.
///
/// ```
/// use warpwise::{Buffer, Device, Scan, Sum};
///
/// let stream = Device::auto()?.stream()?;
/// let mut values = Buffer::from_slice(&stream, &[1, 2, 3])?;
/// let mut scan = Scan::new(&stream, Sum, values.len())?;
/// scan.set_initial(Some(10));
/// scan.exclusive_in_place(&mut values)?;
/// assert_eq!(values.to_vec()?, [10, 11, 13]);
/// assert_eq!(scan.total()?, 16);
/// # Ok::<(), warpwise::Error>(())
/// ```
pub struct Scan<T, O: Operator<T>> {
    recipe: Recipe<O::Output>,
    function: Function,
    capacity: usize,
    initial: Option<O::Output>,
    /// Whether the last scan had an item or an initial value.
    has_total: bool,
    /// The total, and the look-back's slots.
    scratch: Scratch<2>,
    items: PhantomData<T>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Inclusive,
    Exclusive,
}

impl<T: Pod, O: Operator<T>> Scan<T, O> {
    const TILE: usize = Shape::scan(size_of::<O::Output>()).tile_len(SCAN_THREADS);

    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize) -> Result<Self> {
        Error::check_limit("a scan", capacity, kernel::MAX_TILES * Self::TILE as u64)?;
        let recipe = operator.recipe();
        let function = stream.load(recipe.kernels.scan)?;
        let sizes = [size_of::<O::Output>(), chain_bytes(Self::tiles(capacity))];
        let scratch = Scratch::zeroed(stream, sizes)?;
        Ok(Self {
            recipe,
            function,
            capacity,
            initial: None,
            has_total: false,
            scratch,
            items: PhantomData,
        })
    }

    /// Sets what later scans combine in front of their first item. At first there is nothing.
    pub fn set_initial(&mut self, initial: Option<O::Output>) {
        self.initial = initial;
    }

    /// Queues a scan in which `output[i]` combines `input[..=i]`.
    ///
    /// # Errors
    /// [`Error::OverCapacity`], [`Error::LengthMismatch`], [`Error::WrongStream`] or
    /// [`Error::Overlap`].
    pub fn inclusive<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        self.queue(Kind::Inclusive, input.into().span, output.into().span)
    }

    /// Queues a scan in which `output[i]` combines `input[..i]`. With no initial value, `output[0]`
    /// is 0 for a sum, and else the operator's identity.
    ///
    /// # Errors
    /// As for [`Self::inclusive`].
    pub fn exclusive<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        self.queue(Kind::Exclusive, input.into().span, output.into().span)
    }

    /// Waits for the last scan, and returns its initial value and all its items, combined.
    ///
    /// # Errors
    /// [`Error::Driver`] if queued work failed.
    pub fn total(&self) -> Result<O::Reduced> {
        Ok(O::reduced(Some(self.total_on_device().read_one()?).filter(|_| self.has_total)))
    }

    /// The one item where each scan leaves its total, for later work on the stream.
    pub fn total_on_device(&self) -> Slice<'_, O::Output> {
        as_item(self.scratch.regions()[0])
    }

    fn tiles(len: usize) -> usize {
        len.div_ceil(Self::TILE).max(1)
    }

    fn queue(&mut self, kind: Kind, input: Span<'_>, output: Span<'_>) -> Result<()> {
        let (stream, len) = (self.scratch.stream(), input.len);
        Error::check_capacity(len, self.capacity)?;
        let input = input.argument("the input", stream, len)?;
        let output = output.argument("the output", stream, len)?;
        input.check_apart_or_same(output)?;

        let [total, slots] = self.scratch.regions();
        let params = kernel::Params {
            input: input.pointer(),
            output: output.pointer(),
            len: len as u64,
            total: total.pointer(),
            chain: as_chain(slots),
            exclusive: (kind == Kind::Exclusive).into(),
        };
        let launch = Launch::linear(Self::tiles(len) as u32, SCAN_THREADS);
        let shows_no_items = kind == Kind::Exclusive || len == 0;
        let default = if shows_no_items { self.recipe.nothing } else { self.recipe.identity };
        let initial = self.initial.unwrap_or(default);
        let arguments = [bytes_of(&params), bytes_of(&initial), &self.recipe.conversion];
        // SAFETY: the arguments were checked, the scratch covers the capacity and is used only by
        // this kernel, and the stream keeps all of them from other use until it has run.
        unsafe { stream.queue().launch(self.function, launch, &arguments) }?;
        self.has_total = len > 0 || self.initial.is_some();
        Ok(())
    }
}

impl<T: Pod, O: Operator<T, Output = T>> Scan<T, O> {
    /// [`Self::inclusive`], with the output in place of the input.
    ///
    /// # Errors
    /// [`Error::OverCapacity`] or [`Error::WrongStream`].
    pub fn inclusive_in_place<'a>(&mut self, items: impl Into<SliceMut<'a, T>>) -> Result<()> {
        let items = items.into().span;
        self.queue(Kind::Inclusive, items, items)
    }

    /// [`Self::exclusive`], with the output in place of the input.
    ///
    /// # Errors
    /// [`Error::OverCapacity`] or [`Error::WrongStream`].
    pub fn exclusive_in_place<'a>(&mut self, items: impl Into<SliceMut<'a, T>>) -> Result<()> {
        let items = items.into().span;
        self.queue(Kind::Exclusive, items, items)
    }
}

impl<T, O: Operator<T>> fmt::Debug for Scan<T, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scan").field("capacity", &self.capacity).finish_non_exhaustive()
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::{Buffer, Device, Sum};

    fn slot_words(scan: &Scan<u32, Sum>) -> SliceMut<'_, u64> {
        let slots = scan.scratch.regions()[1];
        SliceMut::new(Span { len: slots.len / 8, item_bytes: 8, ..slots })
    }

    pub fn skip_to_epoch(scan: &Scan<u32, Sum>, epoch: u32) {
        let counter = u64::from(epoch.wrapping_sub(1)) << 32;
        slot_words(scan).slice_mut(..1).unwrap().copy_from_host(&[counter]).unwrap();
    }

    pub fn last_epoch(scan: &Scan<u32, Sum>) -> u32 {
        (slot_words(scan).as_slice().slice(..1).unwrap().read_one().unwrap() >> 32) as u32
    }

    #[test]
    fn an_epoch_comes_round_on_the_emulator() {
        an_epoch_that_comes_round_finds_nothing_of_its_last_use(&Device::checking(0));
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn an_epoch_comes_round_on_a_gpu() {
        let _card = crate::stress::whole_card();
        an_epoch_that_comes_round_finds_nothing_of_its_last_use(&Device::gpu().unwrap());
    }

    fn an_epoch_that_comes_round_finds_nothing_of_its_last_use(device: &Device) {
        let stream = device.stream().unwrap();
        let len = 70 * Scan::<u32, Sum>::TILE;
        let mut scan = Scan::new(&stream, Sum, len).unwrap();
        let check = |scan: &mut Scan<u32, Sum>, len: usize, value: u32| {
            let mut items = Buffer::from_slice(&stream, &vec![value; len]).unwrap();
            scan.inclusive_in_place(&mut items).unwrap();
            assert!(items.to_vec().unwrap().into_iter().eq((1..=len as u32).map(|n| n * value)));
        };
        let words_of_epoch_1 = |scan: &Scan<u32, Sum>| {
            let words = slot_words(scan).as_slice().to_vec().unwrap();
            words[1..].iter().filter(|&word| word >> 32 == 1).count()
        };

        check(&mut scan, len, 1);
        assert_eq!(words_of_epoch_1(&scan), 70 + 2);
        for quarter in 1..=4u32 {
            skip_to_epoch(&scan, quarter.wrapping_mul(kernel::RETAG_PERIOD));
            check(&mut scan, len / 2, 2);
        }
        assert_eq!(words_of_epoch_1(&scan), 0);
        check(&mut scan, len, 3);
        assert_eq!(words_of_epoch_1(&scan), 70 + 2);
    }
}
