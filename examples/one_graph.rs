//! Selects, sorts, removes repeats and reduces by key, each on as many items as the step before has
//! left. No length comes back to the host, so on a GPU the four are captured as one CUDA graph.

use std::collections::BTreeMap;
use std::error::Error;

use cudarc::driver::CudaContext;
use cudarc::driver::sys::{CUgraphInstantiate_flags_enum, CUstreamCaptureMode};
use warpwise::{Buffer, Comparison, Device, Order, ReduceByKey, Select, Sort, Stream, Sum, Unique};
use warpwise_examples::scrambled;

const LEN: usize = 100_000;
/// Only the ids below this count.
const LIMIT: u32 = 5000;

/// The plans and the memory, which a graph needs for as long as it runs.
struct Pipeline {
    select: Select<u32>,
    sort: Sort<u32>,
    unique: Unique<u32>,
    by_key: ReduceByKey<u32, u32, Sum>,
    ids: Buffer<u32>,
    kept: Buffer<u32>,
    distinct: Buffer<u32>,
    keys: Buffer<u32>,
    sums: Buffer<u32>,
}

impl Pipeline {
    fn new(stream: &Stream) -> warpwise::Result<Self> {
        let buffer = || Buffer::uninitialized(stream, LEN);
        Ok(Self {
            select: Select::new(stream, Comparison::Less(LIMIT), LEN)?,
            sort: Sort::new(stream, LEN)?,
            unique: Unique::new(stream, LEN)?,
            by_key: ReduceByKey::new(stream, Sum, LEN)?,
            ids: buffer()?,
            kept: buffer()?,
            distinct: buffer()?,
            keys: buffer()?,
            sums: buffer()?,
        })
    }

    /// Nothing here waits.
    fn queue(&mut self) -> warpwise::Result<()> {
        self.select.run(&self.ids, &mut self.kept)?;
        let count = self.select.count_on_device();
        self.sort.with_len(count)?.run_in_place(&mut self.kept, Order::Ascending)?;
        self.unique.with_len(count)?.run(&self.kept, &mut self.distinct)?;
        self.by_key.with_len(count)?.run(&self.kept, &self.kept, &mut self.keys, &mut self.sums)
    }

    /// Feeds it a few inputs, which leave different lengths, and compares with plain loops.
    fn try_out(
        &mut self,
        mut run: impl FnMut(&mut Self) -> Result<(), Box<dyn Error>>,
    ) -> Result<(), Box<dyn Error>> {
        for bound in [20_000, 3_000_000] {
            let ids = scrambled(LEN, bound);
            self.ids.as_slice_mut().copy_from_host(&ids)?;
            run(self)?;

            let mut expected = BTreeMap::<u32, u32>::new();
            ids.into_iter()
                .filter(|&id| id < LIMIT)
                .for_each(|id| *expected.entry(id).or_default() += id);
            let (kept, distinct) = (self.select.count()?, self.unique.count()?);
            assert!(self.distinct.slice(..distinct)?.to_vec()?.iter().eq(expected.keys()));
            assert!(
                self.sums.slice(..self.by_key.count()?)?.to_vec()?.iter().eq(expected.values())
            );
            println!("{kept} of {LEN} ids kept, {distinct} distinct");
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::auto()?;
    if device.info().is_emulator {
        return Pipeline::new(&device.stream()?)?.try_out(|pipeline| Ok(pipeline.queue()?));
    }

    let theirs = CudaContext::new(0)?.new_stream()?;
    // SAFETY: the stream is of the primary context of GPU 0, and outlives ours.
    let stream = unsafe { Stream::from_raw(&device, theirs.cu_stream().cast()) }?;
    let mut pipeline = Pipeline::new(&stream)?;
    theirs.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    pipeline.queue()?;
    let graph =
        theirs.end_capture(CUgraphInstantiate_flags_enum(0))?.ok_or("nothing was captured")?;
    pipeline.try_out(|_| Ok(graph.launch()?))
}
