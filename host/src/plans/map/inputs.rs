//! Checking the slices that a map reads side by side.

use bytemuck::Pod;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::map::{MAX_INPUTS, Others};

use crate::error::{Error, Result};
use crate::memory::{Extent, Slice};
use crate::plans::workspace::Workspace;

const NAMES: [&str; MAX_INPUTS] = ["the first input", "the second input", "the third input"];

/// The inputs of a map that takes the tuple `I`: a tuple of as many buffers or slices, each with
/// items of that type, such as `(&x,)` or `(&x, y.slice(1..)?)`. All are equally long.
#[diagnostic::on_unimplemented(
    message = "the map takes a tuple of buffers or slices with the items `{I}`, not `{Self}`"
)]
pub trait MapSlices<'a, I>: Admit<'a, I> {}

impl<'a, I, S: Admit<'a, I>> MapSlices<'a, I> for S {}

/// Not exported, which seals [`MapSlices`].
pub trait Admit<'a, I> {
    /// Checks that the slices are fit to be the inputs of a plan for `capacity` items.
    fn admit(self, workspace: &Workspace, capacity: usize) -> Result<Inputs>;
}

macro_rules! tuples {
    ($(($($slice:ident $item:ident $index:tt),+))+) => {$(
        impl<'a, $($item: Pod, $slice: Into<Slice<'a, $item>>),+> Admit<'a, ($($item,)+)>
            for ($($slice,)+)
        {
            fn admit(self, workspace: &Workspace, capacity: usize) -> Result<Inputs> {
                let spans = ($(self.$index.into().span,)+);
                let len = spans.0.len;
                Error::check_capacity(len, capacity)?;
                let (mut pointers, mut extents) = ([Global::NULL; MAX_INPUTS], [None; MAX_INPUTS]);
                $(
                    let input = workspace.operand(NAMES[$index], spans.$index, len)?;
                    (pointers[$index], extents[$index]) = (input.untyped(), Some(input.extent));
                )+
                let [first, others @ ..] = pointers;
                Ok(Inputs { len, first, others, extents })
            }
        }
    )+};
}

tuples!((X A 0) (X A 0, Y B 1) (X A 0, Y B 1, Z C 2));

/// A call's inputs, checked.
pub struct Inputs {
    pub len: usize,
    pub first: Global<()>,
    pub others: Others,
    extents: [Option<Extent>; MAX_INPUTS],
}

impl Inputs {
    /// Fails if `output` shares a byte with any of them.
    pub fn check_apart(&self, output: Extent) -> Result<()> {
        Extent::check_outputs(self.extents, [Some(output), None])
    }
}
