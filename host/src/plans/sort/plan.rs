//! The plans that sort a whole array.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;
use warpwise_kernels::__private::sort::Route;

use super::operands::Spans;
use super::pipeline::{KeyOutput, Pipeline};
use super::values::{Carrying, Load};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Element, Index};
use crate::memory::{Slice, SliceMut};
use crate::plans::methods::{constructors, float_order_method, with_len_method};
use crate::plans::order::Order;
use crate::plans::shape::Axis;
use crate::plans::ties::Ties;
use crate::plans::workspace::{Regions, Workspace};

/// The methods that each of these plans has.
macro_rules! sort_methods {
    () => {
        with_len_method!(workspace);

        /// Makes later sorts compare only these bits of each key, counted from the least
        /// significant, as CUB's `begin_bit` and `end_bit` do. Keys that agree in them keep their
        /// order, and all keep their other bits. At first, and after `..`, every bit counts.
        ///
        /// The bits are those of the number, except that the sign bit is inverted, and so is every
        /// other bit of a negative float. There is no need to leave out bits that never vary.
        ///
        /// # Errors
        /// [`Error::BadBits`], which leaves the plan as it was.
        pub fn set_bits(&mut self, bits: impl RangeBounds<u32>) -> Result<()> {
            self.pipeline.sort.sort.set_bits(bits)
        }

        /// For warpwise's own tests; not a stable interface.
        #[doc(hidden)]
        pub fn route(&self) -> Result<Route> {
            self.pipeline.sort.sort.route(&self.workspace)
        }

        /// For warpwise's own tests; not a stable interface.
        #[doc(hidden)]
        pub fn prefer_passes(&mut self, passes: u32) {
            self.pipeline.sort.sort.preferred_passes = passes;
        }
    };
}

/// A reusable plan that sorts keys.
///
/// ```
/// use warpwise::{Buffer, Device, Order, Sort};
///
/// let stream = Device::auto()?.stream()?;
/// let mut keys = Buffer::from_slice(&stream, &[3, -1, 2])?;
/// let mut sort = Sort::new(&stream, keys.len())?;
/// sort.run_in_place(&mut keys, Order::Descending)?;
/// assert_eq!(keys.to_vec()?, [3, 2, -1]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Sort<K> {
    pipeline: Carrying<Whole<K>>,
    workspace: Workspace,
    items: PhantomData<K>,
}

impl<K: Element> Sort<K> {
    constructors!("for up to `capacity` keys", capacity: usize);
    float_order_method!(pipeline.sort.ties);

    /// Queues a sort of `input` into `output`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, K>>,
        output: impl Into<SliceMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        queue(
            &self.pipeline,
            &mut self.workspace,
            Spans::keys(input.into().span, output.into().span),
            order,
        )
    }

    /// [`Self::run`], with the output in place of the input.
    ///
    /// # Errors
    /// As for that.
    pub fn run_in_place<'a>(
        &mut self,
        keys: impl Into<SliceMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        let keys = keys.into();
        self.run(Slice::new(keys.span), keys, order)
    }

    sort_methods!();

    fn lay_out(device: &Device, capacity: usize) -> Result<(Carrying<Whole<K>>, Regions)> {
        Carrying::new::<()>(capacity, |bytes| Whole::new(device, capacity, bytes, KeyOutput::Given))
    }
}

/// [`Sort`], which moves a value of any type along with each key. It is stable.
#[derive(Debug)]
pub struct SortPairs<K, V> {
    pipeline: Carrying<Whole<K>>,
    workspace: Workspace,
    items: PhantomData<V>,
}

impl<K: Element, V: Pod> SortPairs<K, V> {
    constructors!("for up to `capacity` keys", capacity: usize);

    /// Queues a sort of `keys` and `values` into `sorted_keys` and `sorted_values`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        values: impl Into<Slice<'a, V>>,
        sorted_keys: impl Into<SliceMut<'a, K>>,
        sorted_values: impl Into<SliceMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        let keys = [keys.into().span, sorted_keys.into().span];
        let spans = Spans::pairs(keys, [values.into().span, sorted_values.into().span]);
        queue(&self.pipeline, &mut self.workspace, spans, order)
    }

    /// [`Self::run`], with the outputs in place of the inputs.
    ///
    /// # Errors
    /// As for that.
    pub fn run_in_place<'a>(
        &mut self,
        keys: impl Into<SliceMut<'a, K>>,
        values: impl Into<SliceMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        self.run(Slice::new(keys.span), Slice::new(values.span), keys, values, order)
    }

    sort_methods!();

    fn lay_out(device: &Device, capacity: usize) -> Result<(Carrying<Whole<K>>, Regions)> {
        Carrying::new::<V>(capacity, |bytes| Whole::new(device, capacity, bytes, KeyOutput::Given))
    }
}

/// A reusable plan that finds the indices by which [`Sort`] would move the keys. It is stable.
#[derive(Debug)]
pub struct Argsort<K, I> {
    pipeline: Carrying<Whole<K>>,
    workspace: Workspace,
    items: PhantomData<I>,
}

impl<K: Element, I: Index> Argsort<K, I> {
    constructors!("for up to `capacity` keys", capacity: usize);
    float_order_method!(pipeline.sort.ties);

    /// Queues filling `indices` with where each sorted key was.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        indices: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        let spans = Spans::indices(keys.into().span, None, indices.into().span);
        queue(&self.pipeline, &mut self.workspace, spans, order)
    }

    /// [`Self::run`], which also writes the sorted keys.
    ///
    /// # Errors
    /// As for that.
    pub fn run_with_keys<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        sorted_keys: impl Into<SliceMut<'a, K>>,
        indices: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        let spans =
            Spans::indices(keys.into().span, Some(sorted_keys.into().span), indices.into().span);
        queue(&self.pipeline, &mut self.workspace, spans, order)
    }

    sort_methods!();

    fn lay_out(device: &Device, capacity: usize) -> Result<(Carrying<Whole<K>>, Regions)> {
        Error::check_limit("an argsort with 32-bit indices", capacity, I::MAX_LEN)?;
        Carrying::new::<I>(capacity, |bytes| Whole::new(device, capacity, bytes, KeyOutput::None))
    }
}

#[derive(Debug)]
struct Whole<K> {
    sort: Pipeline<K>,
    ties: Ties<K>,
}

impl<K: Element> Whole<K> {
    fn new(
        device: &Device,
        capacity: usize,
        value_bytes: usize,
        key_output: KeyOutput,
    ) -> Result<(Self, Regions)> {
        let (sort, mut regions) = Pipeline::new(device, capacity, value_bytes, key_output)?;
        let ties = Ties::along(&mut regions, Axis::rows(1, capacity)?);
        Ok((Self { sort, ties }, regions))
    }
}

impl<K: Element> Load for Whole<K> {
    fn load(&self, device: &Device) -> Result<()> {
        self.sort.load(device)
    }
}

fn queue<K: Element, V>(
    pipeline: &Carrying<Whole<K>>,
    workspace: &mut Workspace,
    spans: Spans<'_, K, V>,
    order: Order,
) -> Result<()> {
    let (Whole { sort, ties }, count) = (&pipeline.sort, workspace.take_count());
    let operands = spans.admit(workspace, None)?;
    let len = (operands.len, count);
    sort.check_capacity(operands.len)?;
    if ties.are_mended() && !sort.compares_all_bits() {
        return Err(Error::NotByValue { setting: "`set_bits`" });
    } else if ties.are_mended() && !count.0.is_null() {
        return Err(Error::NotByValue { setting: "`with_len`" });
    }
    // SAFETY: the operands were checked, only an argsort has no output for its keys, and pairs have
    // no order by value.
    unsafe {
        operands.queue::<K, V>(workspace, (ties, order), |workspace, ranking| {
            pipeline.queue(workspace, len, operands.items, |_, workspace, items| {
                sort.queue(workspace, len, items, ranking)
            })?;
            Ok(Axis::rows(1, operands.len)?.describe())
        })
    }
}
