//! The merge's plan: a launch that finds where the tiles start, and one that merges them.

use std::marker::PhantomData;

use bytemuck::Pod;
use warpwise_emulator::Launch;
use warpwise_kernels::__private::merge::tuning::{SPLIT_THREADS, THREADS, tile_len};
use warpwise_kernels::__private::merge::{Params, entry, shared_bytes};
use warpwise_kernels::__private::permute::Pieces;
use warpwise_kernels::__private::{Global, MAX_TILES};

use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{Bits, Bound, Element, Ships};
use crate::memory::{Extent, Operand, Region, Slice, SliceMut, Span};
use crate::plans::methods::constructors;
use crate::plans::order::{Order, Ranking};
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that merges two sorted inputs. Of equal keys, those of the first come first.
///
/// Both are in the order that a [`Sort`](crate::Sort) gives them. If they are not, the output means
/// nothing.
///
/// ```
/// use warpwise::{Buffer, Device, Merge, Order};
///
/// let stream = Device::auto()?.stream()?;
/// let (old, new) = (Buffer::from_slice(&stream, &[1, 4])?, Buffer::from_slice(&stream, &[2])?);
/// let mut all = Buffer::uninitialized(&stream, 3)?;
/// Merge::new(&stream, 3)?.run([&old, &new], &mut all, Order::Ascending)?;
/// assert_eq!(all.to_vec()?, [1, 2, 4]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Merge<K> {
    pipeline: Pipeline,
    workspace: Workspace,
    items: PhantomData<K>,
}

#[derive(Debug)]
struct Pipeline {
    capacity: usize,
    split: Bound<Params>,
    merge: Bound<Params>,
    splits: Region<u64>,
}

impl Pipeline {
    fn load(&self, device: &Device) -> Result<()> {
        self.split.load(device)?;
        self.merge.load(device)
    }
}

/// Two inputs and their output.
type Spans<'a, T> = ([Span<'a, T>; 2], Span<'a, T>);

impl<K: Element> Merge<K> {
    const TILE: usize = tile_len(size_of::<K>()) as usize;

    constructors!("for up to `capacity` keys of both inputs together", capacity: usize);

    /// Queues a merge of the two inputs into `output`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        inputs: [impl Into<Slice<'a, K>>; 2],
        output: impl Into<SliceMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        self.queue::<()>((inputs.map(|keys| keys.into().span), output.into().span), None, order)
    }

    /// [`Self::run`], which also moves a value of any type along with each key.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn pairs<'a, V: Pod>(
        &mut self,
        keys: [impl Into<Slice<'a, K>>; 2],
        values: [impl Into<Slice<'a, V>>; 2],
        merged_keys: impl Into<SliceMut<'a, K>>,
        merged_values: impl Into<SliceMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        let values = (values.map(|values| values.into().span), merged_values.into().span);
        self.queue(
            (keys.map(|keys| keys.into().span), merged_keys.into().span),
            Some(values),
            order,
        )
    }

    fn lay_out(_: &Device, capacity: usize) -> Result<(Pipeline, Regions)> {
        Error::check_limit("a merge", capacity, MAX_TILES * Self::TILE as u64)?;
        let mut regions = Regions::new();
        let pipeline = Pipeline {
            capacity,
            split: <Bits<K> as Ships<entry::Split<Bits<K>>>>::kernel().bind(()),
            merge: <Bits<K> as Ships<entry::Merge<Bits<K>>>>::kernel().bind(()),
            splits: regions.room(capacity.div_ceil(Self::TILE) + 1),
        };
        Ok((pipeline, regions))
    }

    fn queue<V>(
        &mut self,
        (keys, output): Spans<'_, K>,
        values: Option<Spans<'_, V>>,
        order: Order,
    ) -> Result<()> {
        let (workspace, lens) = (&mut self.workspace, keys.map(|keys| keys.len));
        let len = lens[0] + lens[1];
        Error::check_capacity(len, self.pipeline.capacity)?;
        let keys = [
            workspace.operand("the first key input", keys[0], lens[0])?,
            workspace.operand("the second key input", keys[1], lens[1])?,
        ];
        let output = workspace.operand("the key output", output, len)?;
        let [first, second, merged] = [
            workspace.optional("the first value input", values.map(|it| it.0[0]), lens[0])?,
            workspace.optional("the second value input", values.map(|it| it.0[1]), lens[1])?,
            workspace.optional("the value output", values.map(|it| it.1), len)?,
        ];
        let extent = |values: Option<Operand<'_, V>>| values.map(|values| values.extent);
        let inputs = [Some(keys[0].extent), Some(keys[1].extent), extent(first), extent(second)];
        Extent::check_outputs(inputs, [Some(output.extent), extent(merged)])?;
        if len == 0 {
            return Ok(());
        }

        let [first, second, merged] =
            [first, second, merged].map(|it| it.map_or(Global::NULL, Operand::untyped));
        let tiles = len.div_ceil(Self::TILE);
        let params = Params {
            keys: keys.map(Operand::untyped),
            values: [first, second],
            lens: lens.map(|len| len as u64),
            merged_keys: output.untyped(),
            merged_values: merged,
            pieces: Pieces::new(size_of::<V>(), [first, second, merged].map(Global::address)),
            recoding: Ranking::from(order).recoding::<K>(),
            splits: workspace.get(self.pipeline.splits).pointer(),
            tiles: tiles as u64,
        };
        let splitting =
            Launch::linear((tiles + 1).div_ceil(SPLIT_THREADS as usize) as u32, SPLIT_THREADS);
        let merging =
            Launch::linear(tiles as u32, THREADS).with_shared_bytes(shared_bytes(size_of::<K>()));
        // SAFETY: the operands were checked, and the scratch covers the capacity.
        workspace.queue(|stream| unsafe {
            self.pipeline.split.launch(stream, splitting, params)?;
            self.pipeline.merge.launch(stream, merging, params)
        })
    }
}
