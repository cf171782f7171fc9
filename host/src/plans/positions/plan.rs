//! The plan that finds set flags.

use std::marker::PhantomData;

use bytemuck::Zeroable;
use warpwise_kernels::__private::key::Recoding;
use warpwise_kernels::__private::positions::Params;

use super::pipeline::Pipeline;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::Index;
use crate::memory::{Slice, SliceMut};
use crate::plans::methods::{constructors, count_methods, with_len_method};
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that finds the indices of the flags that are not 0, in order. Its output is as for
/// [`Select`](crate::Select).
#[derive(Debug)]
pub struct FlagIndices<I> {
    pipeline: Pipeline<u8>,
    workspace: Workspace,
    items: PhantomData<I>,
}

impl<I: Index> FlagIndices<I> {
    constructors!("for up to `capacity` flags", capacity: usize);

    /// Queues writing the indices to the front of `indices`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        flags: impl Into<Slice<'a, u8>>,
        indices: impl Into<SliceMut<'a, I>>,
    ) -> Result<()> {
        let (flags, workspace) = (flags.into().span, &mut self.workspace);
        let (count, len) = (workspace.take_count(), flags.len);
        let flags = workspace.operand("the flag input", flags, len)?;
        let indices = workspace.operand("the index output", indices.into().span, len)?;
        flags.extent.check_apart(indices.extent)?;
        let params = Params {
            input: flags.untyped(),
            len: len as u64,
            count,
            // The last key is then that of 0.
            recoding: Recoding::UNSIGNED.reversed(),
            indices: indices.indices(),
            ..Params::zeroed()
        };
        // SAFETY: the operands were checked.
        unsafe { self.pipeline.queue(workspace, params) }
    }

    with_len_method!(workspace);
    count_methods!(workspace, "set flags");

    fn lay_out(_: &Device, capacity: usize) -> Result<(Pipeline<u8>, Regions)> {
        Error::check_limit("32-bit indices", capacity, I::MAX_LEN)?;
        Pipeline::new(capacity)
    }
}
