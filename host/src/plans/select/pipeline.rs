//! The pipeline of every selection: one launch.

use std::marker::PhantomData;

use bytemuck::Pod;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::select::Params;
use warpwise_kernels::__private::select::entry::Select;
use warpwise_kernels::__private::select::tuning::{BLOCKS, THREADS, shape};
use warpwise_kernels::__private::shape::Policy;

use crate::error::{Error, Result};
use crate::kernels::{Bits, Bound, Element, Ships, Typed};
use crate::memory::{Extent, Operand, Scratch, Span};
use crate::plans::chained;
use crate::plans::workspace::{Regions, Workspace};

/// A selection's kernel, with what it chooses by.
pub type Kernel<T> = Bound<(Params<T>, Count)>;

/// The shipped kernel that chooses elements with a `C`.
pub fn kernel<T: Element, C>() -> Typed<Select<T, C>>
where
    Bits<T>: Ships<Select<Bits<T>, C>>,
{
    <Bits<T> as Ships<Select<Bits<T>, C>>>::kernel().for_items()
}

#[derive(Debug)]
pub struct Pipeline<T> {
    capacity: usize,
    pub workspace: Workspace,
    items: PhantomData<T>,
}

impl<T: Pod> Pipeline<T> {
    const POLICY: Policy =
        Policy { threads: THREADS, blocks: BLOCKS, shape: shape(size_of::<T>()) };

    pub fn regions(capacity: usize) -> Result<Regions> {
        chained::regions("a selection", capacity, Self::POLICY.tile_len())
    }

    pub fn new(scratch: Scratch, capacity: usize) -> Result<Self> {
        let workspace = Workspace::new(scratch, Self::regions(capacity)?)?;
        Ok(Self { capacity, workspace, items: PhantomData })
    }

    /// # Safety
    /// The kernel's chooser reads no other memory than a byte of `flags` for each item.
    pub unsafe fn queue(
        &mut self,
        (kernel, flags): (&Kernel<T>, Option<Span<'_, u8>>),
        input: Span<'_, T>,
        selected: Span<'_, T>,
        rejected: Option<Span<'_, T>>,
    ) -> Result<()> {
        let (workspace, len) = (&mut self.workspace, input.len);
        let count = workspace.take_count();
        let flags = workspace.optional("the flag input", flags, len)?.map(|flags| flags.extent);
        Error::check_capacity(len, self.capacity)?;
        let input = workspace.operand("the input", input, len)?;
        let selected = workspace.operand("the output", selected, len)?;
        let rejected = workspace.optional("the second output", rejected, len)?;
        let outputs = [Some(selected.extent), rejected.map(|rejected| rejected.extent)];
        Extent::check_outputs([Some(input.extent), flags], outputs)?;

        let params = Params {
            input: input.pointer(),
            chosen: selected.pointer(),
            rest: rejected.map_or(Global::NULL, Operand::pointer),
            len: len as u64,
            count: workspace.result::<u64>().span.pointer(),
            chain: workspace.chain(),
        };
        let shape = chained::launch(len, Self::POLICY);
        // SAFETY: the operands were checked, and the scratch covers the capacity.
        workspace.queue(|stream| unsafe { kernel.launch_counted(stream, shape, (params, count)) })
    }
}
