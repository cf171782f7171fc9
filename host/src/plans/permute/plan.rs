//! The plans that move items of any type by their indices.

use std::marker::PhantomData;

use bytemuck::Pod;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::permute::{Params, Pieces, entry};

use super::launch;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bound, Index, shipped};
use crate::memory::{Extent, Region, Slice, SliceMut, Span};
use crate::plans::methods::{constructors, deferrable_checks, with_len_method};
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that picks items by their indices. It takes any number of them.
///
/// ```
/// use warpwise::{Buffer, Device, Gather};
///
/// let stream = Device::auto()?.stream()?;
/// let points = Buffer::from_slice(&stream, &[[0.0f32; 3], [1.0; 3]])?;
/// let mut picked = Buffer::uninitialized(&stream, 3)?;
/// Gather::new(&stream)?.run(&points, &Buffer::from_slice(&stream, &[1u32, 0, 1])?, &mut picked)?;
/// assert_eq!(picked.to_vec()?, [[1.0; 3], [0.0; 3], [1.0; 3]]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Gather<T> {
    pipeline: Bound<Params>,
    workspace: Workspace,
    items: PhantomData<T>,
}

impl<T: Pod> Gather<T> {
    constructors!("of a few bytes");

    /// Makes `output[i]` the item `input[indices[i]]`.
    ///
    /// # Errors
    /// [`Error::IndexPastEnd`], and then only the items of good indices are written. Those of any
    /// plan's [arguments](Error#arguments).
    pub fn run<'a, I: Index>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        indices: impl Into<Slice<'a, I>>,
        output: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let (input, indices) = (input.into().span, indices.into().span);
        let lens = [input.len, indices.len];
        let params =
            admit(&mut self.workspace, [input, output.into().span], lens, indices, input.len)?;
        let kernel = &self.pipeline;
        if let Some(shape) = launch::shape(&params) {
            // SAFETY: the operands were checked, and the kernel checks the indices.
            self.workspace.queue(|stream| unsafe { kernel.launch(stream, shape, params) })?;
        }
        self.workspace.check_unless_deferred()
    }

    with_len_method!(workspace);
    deferrable_checks!(workspace);

    fn lay_out(_: &Device) -> Result<(Bound<Params>, Regions)> {
        Ok((shipped::<entry::Gather>().bind(()), Regions::new()))
    }
}

/// A reusable plan that puts items at their indices. Of several with one index, one is written, whole.
#[derive(Debug)]
pub struct Scatter<T> {
    pipeline: Scattering,
    workspace: Workspace,
    items: PhantomData<T>,
}

#[derive(Debug)]
struct Scattering {
    capacity: usize,
    /// For items that no one store moves.
    claims: Option<Region<u64>>,
}

impl Scattering {
    fn load(&self, device: &Device) -> Result<()> {
        shipped::<entry::Scatter>().load(device)
    }
}

impl<T: Pod> Scatter<T> {
    constructors!("for an output of up to `capacity` items", capacity: usize);

    /// Makes `output[indices[i]]` the item `input[i]`. Other items of the output stay as they were.
    ///
    /// # Errors
    /// As for [`Gather::run`].
    pub fn run<'a, I: Index>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        indices: impl Into<Slice<'a, I>>,
        output: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let (indices, output, workspace) =
            (indices.into().span, output.into().span, &mut self.workspace);
        let lens = [indices.len, output.len];
        let params = admit(workspace, [input.into().span, output], lens, indices, output.len)?;
        Error::check_capacity(output.len, self.pipeline.capacity)?;
        let claims = self.pipeline.claims.map(|claims| workspace.get(claims).pointer());
        let params = Params { claims: claims.unwrap_or(Global::NULL), ..params };
        let claiming =
            claims.map(|_| Params { input: Global::NULL, pieces: Pieces::new(1, []), ..params });
        workspace.queue(|stream| {
            let launches = claiming.into_iter().chain([params]);
            launches.filter_map(|params| Some((launch::shape(&params)?, params))).try_for_each(
                |(shape, params)| {
                    // SAFETY: the operands were checked, claims come first, and the kernel checks the indices.
                    unsafe { shipped::<entry::Scatter>().launch(stream, shape, (params, ())) }
                },
            )
        })?;
        workspace.check_unless_deferred()
    }

    with_len_method!(workspace);
    deferrable_checks!(workspace);

    fn lay_out(_: &Device, capacity: usize) -> Result<(Scattering, Regions)> {
        let mut regions = Regions::new();
        let is_one_store = size_of::<T>() <= align_of::<T>().min(size_of::<u64>());
        let claims = (!is_one_store).then(|| regions.room(capacity.max(1)));
        Ok((Scattering { capacity, claims }, regions))
    }
}

/// Checks the input and the output, which have these `lens`, and indices that must be below `limit`.
fn admit<T, I>(
    workspace: &mut Workspace,
    [input, output]: [Span<'_, T>; 2],
    lens: [usize; 2],
    indices: Span<'_, I>,
    limit: usize,
) -> Result<Params> {
    let count = workspace.take_count();
    let pieces = Pieces::new(size_of::<T>(), [input.address, output.address]);
    let input = workspace.operand("the input", input, lens[0])?;
    let indices = workspace.operand("the index input", indices, indices.len)?;
    let output = workspace.operand("the output", output, lens[1])?;
    Extent::check_outputs([Some(input.extent), Some(indices.extent)], [Some(output.extent), None])?;
    Ok(Params {
        input: input.untyped(),
        output: output.untyped(),
        indices: indices.indices(),
        len: indices.len() as u64,
        count,
        limit: limit as u64,
        pieces,
        claims: Global::NULL,
        fault: workspace.fault(),
    })
}
