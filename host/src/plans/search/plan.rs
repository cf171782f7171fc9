//! The search's plan.

use std::marker::PhantomData;

use bytemuck::Zeroable;
use warpwise_kernels::__private::search::Params;

use super::pipeline::Pipeline;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Element, Index};
use crate::memory::{Extent, Slice, SliceMut, Span};
use crate::plans::methods::constructors;
use crate::plans::order::{FloatOrder, Order, Ranking};
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that finds where queries belong among sorted keys.
///
/// The keys are in the order that a [`Sort`](crate::Sort) gives them. If they are not, the results
/// mean nothing. The queries are any number, in any order.
///
/// ```
/// use warpwise::{Buffer, Device, Order, Search};
///
/// let stream = Device::auto()?.stream()?;
/// let keys = Buffer::from_slice(&stream, &[1, 3, 3, 7])?;
/// let queries = Buffer::from_slice(&stream, &[3, 9, 0])?;
/// let mut places = Buffer::<u32>::uninitialized(&stream, 3)?;
/// Search::new(&stream, 4)?.lower_bound(&keys, &queries, &mut places, Order::Ascending)?;
/// assert_eq!(places.to_vec()?, [1, 4, 0]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Search<K, I> {
    pipeline: Pipeline<K>,
    workspace: Workspace,
    items: PhantomData<I>,
}

impl<K: Element, I: Index> Search<K, I> {
    constructors!("for up to `capacity` keys", capacity: usize);

    /// Queues writing, for each query, how many keys come before it.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn lower_bound<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        queries: impl Into<Slice<'a, K>>,
        output: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        self.queue([keys.into().span, queries.into().span], output.into().span, order, false)
    }

    /// Queues writing, for each query, how many keys do not come after it.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn upper_bound<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        queries: impl Into<Slice<'a, K>>,
        output: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        self.queue([keys.into().span, queries.into().span], output.into().span, order, true)
    }

    /// Sets how later calls compare zeros and NaNs. Keys that count as equal may be in any order.
    pub fn set_float_order(&mut self, floats: FloatOrder) {
        self.pipeline.floats = floats;
    }

    fn lay_out(_: &Device, capacity: usize) -> Result<(Pipeline<K>, Regions)> {
        Error::check_limit("a search with 32-bit results", capacity, I::MAX_LEN - 1)?;
        Ok(Pipeline::new(capacity))
    }

    fn queue(
        &mut self,
        [keys, queries]: [Span<'_, K>; 2],
        output: Span<'_, I>,
        order: Order,
        is_upper: bool,
    ) -> Result<()> {
        let workspace = &mut self.workspace;
        let keys = workspace.operand("the key input", keys, keys.len)?;
        let queries = workspace.operand("the query input", queries, queries.len)?;
        let output = workspace.operand("the output", output, queries.len())?;
        Extent::check_outputs(
            [Some(keys.extent), Some(queries.extent)],
            [Some(output.extent), None],
        )?;
        let floats = self.pipeline.floats;
        let recoding = Ranking { order, floats }.recoding::<K>();
        let params = Params {
            keys: keys.untyped(),
            len: keys.len() as u64,
            queries: queries.untyped(),
            query_len: queries.len() as u64,
            output: output.indices(),
            recoding,
            groups: floats.groups::<K>(recoding),
            is_upper: is_upper.into(),
            ..Params::zeroed()
        };
        // SAFETY: the operands were checked.
        unsafe { self.pipeline.queue(workspace, params) }
    }
}
