//! One job for every plan, in a form that lets a test do the same to all of them.

use warpwise::{
    ArgReduce, Argsort, Axis, AxisArgsort, AxisReduce, AxisScan, AxisSort, AxisSortPairs, AxisTopK,
    Binning, Buffer, Comparison, Device, FilterMap, FlagIndices, Gather, Histogram, Kth, MapReduce,
    MapScan, Merge, Order, Reduce, ReduceByKey, Result, RunLengths, Scan, Scatter, Scratch, Search,
    SegmentedArgsort, SegmentedReduce, SegmentedScan, SegmentedSort, SegmentedSortPairs,
    SegmentedTopK, Select, SelectFlagged, Slice, Sort, SortBy, SortPairs, Stream, Sum, TopK,
    Unique,
};
use warpwise_test_kernels::{ByBits, CountBelow, InvertBelow};

use crate::maps::custom_map;
use crate::reference::{self, Item, folds};
use crate::sort_by::comparator;
use crate::support::{poisoned, random, upload};

/// Several tiles of every plan.
pub const LEN: usize = 40_000;
/// Items are below this, so that they are also cells and bins, and some are equal to the next.
const BOUND: u32 = 50;
const SEGMENT: usize = 10_000;
const SEGMENTS: usize = LEN / SEGMENT;
const K: usize = 9;
/// The last [`LEN`] bytes of the input serve as flags, so that their plan reads to its end.
const FLAGS_START: usize = LEN - LEN / size_of::<u32>();

/// A plan, and its call on [`LEN`] items.
pub type Call = Box<dyn FnMut(&Stream, Slice<'_, u32>) -> Result<Vec<u32>>>;

pub struct Job {
    pub name: &'static str,
    pub scratch_bytes: fn(&Device) -> Result<usize>,
    pub plan: fn(Scratch) -> Result<Call>,
    pub expected: fn(&[u32]) -> Vec<u32>,
}

impl Job {
    /// The plan, and the poisoned memory that it has been lent.
    pub fn start(&self, stream: &Stream) -> (Call, Buffer<u8>) {
        let mut memory = poisoned(stream, (self.scratch_bytes)(stream.device()).unwrap());
        // SAFETY: the tests keep the memory for as long as they use the plan.
        ((self.plan)(unsafe { Scratch::lend(&mut memory) }).unwrap(), memory)
    }
}

pub fn items() -> Vec<u32> {
    random(LEN, |rng| u32::summand(rng) % BOUND)
}

/// `$call` has the `$plan` and an `$output` of `LEN` items, and gives how many of those count.
macro_rules! job {
    (
        $type:ty, $new:ident($($argument:expr),*), ($($size:expr),*),
        |$plan:ident, $stream:ident, $input:ident, $output:ident| $call:expr,
        $expected:expr
    ) => {
        Job {
            name: stringify!($type),
            scratch_bytes: |device| <$type>::scratch_bytes(device, $($size),*),
            plan: |scratch| {
                let mut $plan = <$type>::$new(scratch, $($argument),*)?;
                Ok(Box::new(move |$stream, $input| {
                    let mut $output = poisoned::<u32>($stream, LEN);
                    let count = $call;
                    $output.slice(..count)?.to_vec()
                }))
            },
            expected: $expected,
        }
    };
}

fn offsets(stream: &Stream) -> Buffer<u32> {
    upload(stream, &(0..=LEN as u32).step_by(SEGMENT).collect::<Vec<_>>())
}

fn iota(stream: &Stream) -> Buffer<u32> {
    upload(stream, &(0..LEN as u32).collect::<Vec<_>>())
}

/// The same lines as the segments.
fn rows() -> Axis {
    Axis::rows(SEGMENTS, SEGMENT).unwrap()
}

fn of_rows(items: &[u32], of: fn(&[u32]) -> Vec<u32>) -> Vec<u32> {
    items.chunks(SEGMENT).flat_map(of).collect()
}

fn best(items: &[u32]) -> Vec<u32> {
    order(items)[..K].to_vec()
}

fn sums(items: &[u32]) -> Vec<u32> {
    folds(items, 0, u32::plus).split_off(1)
}

fn sorted(items: &[u32]) -> Vec<u32> {
    reference::gather(items, &reference::argsort(items, Order::Ascending))
}

fn order(items: &[u32]) -> Vec<u32> {
    reference::argsort(items, Order::Ascending).into_iter().map(|index| index as u32).collect()
}

fn of_runs(items: &[u32], of: fn(&[u32]) -> u32) -> Vec<u32> {
    items.chunk_by(u32::eq).map(of).collect()
}

pub fn all() -> Vec<Job> {
    [on_arrays(), on_lines(), glue(), own_code()].into_iter().flatten().collect()
}

fn on_arrays() -> Vec<Job> {
    vec![
        job!(
            Reduce<u32, Sum>, new_in(Sum, LEN), (LEN),
            |plan, stream, input, output| plan.run_into(input, output.slice_mut(..1)?).map(|()| 1)?,
            |items| vec![items.iter().sum()]
        ),
        job!(
            Scan<u32, Sum>, new_in(Sum, LEN), (LEN),
            |plan, stream, input, output| plan.inclusive(input, &mut output).map(|()| LEN)?,
            sums
        ),
        job!(
            Sort<u32>,
            new_in(LEN),
            (LEN),
            |plan, stream, input, output| plan
                .run(input, &mut output, Order::Ascending)
                .map(|()| LEN)?,
            sorted
        ),
        job!(
            SortPairs<u32, u32>, new_in(LEN), (LEN),
            |plan, stream, input, output| {
                plan.run(input, &iota(stream), &mut poisoned(stream, LEN), &mut output, Order::Ascending)?;
                LEN
            },
            order
        ),
        job!(
            Argsort<u32, u32>, new_in(LEN), (LEN),
            |plan, stream, input, output| plan.run(input, &mut output, Order::Ascending).map(|()| LEN)?,
            order
        ),
        job!(
            Binning<u32>,
            new_in(LEN),
            (LEN),
            |plan, stream, input, output| {
                plan.run(input, &mut poisoned(stream, BOUND as usize + 1), &mut output)?;
                LEN
            },
            order
        ),
        job!(
            Select<u32>,
            new_in(Comparison::Less(9), LEN),
            (LEN),
            |plan, stream, input, output| plan
                .run(input, &mut output)
                .and_then(|()| plan.count())?,
            |items| items.iter().copied().filter(|&item| item < 9).collect()
        ),
        job!(
            SelectFlagged<u32>,
            new_in(LEN),
            (LEN),
            |plan, stream, input, output| {
                plan.run(input, &upload(stream, &[1, 0].repeat(LEN / 2)), &mut output)?;
                plan.count()?
            },
            |items| items.iter().copied().step_by(2).collect()
        ),
        job!(
            Unique<u32>,
            new_in(LEN),
            (LEN),
            |plan, stream, input, output| plan
                .run(input, &mut output)
                .and_then(|()| plan.count())?,
            |items| of_runs(items, |run| run[0])
        ),
        job!(
            RunLengths<u32, u32>, new_in(LEN), (LEN),
            |plan, stream, input, output| {
                plan.run(input, &mut poisoned(stream, LEN), &mut output)?;
                plan.count()?
            },
            |items| of_runs(items, |run| run.len() as u32)
        ),
        job!(
            ReduceByKey<u32, u32, Sum>, new_in(Sum, LEN), (LEN),
            |plan, stream, input, output| {
                plan.run(input, input, &mut poisoned(stream, LEN), &mut output)?;
                plan.count()?
            },
            |items| of_runs(items, |run| run.iter().sum())
        ),
        job!(
            SegmentedScan<u32, Sum>, new_in(Sum, LEN, SEGMENTS), (LEN, SEGMENTS),
            |plan, stream, input, output| {
                plan.inclusive(input, &offsets(stream), &mut output)?;
                LEN
            },
            |items| items.chunks(SEGMENT).flat_map(sums).collect()
        ),
        job!(
            SegmentedReduce<u32, Sum>, new_in(Sum, LEN, SEGMENTS), (LEN, SEGMENTS),
            |plan, stream, input, output| {
                plan.run(input, &offsets(stream), output.slice_mut(..SEGMENTS)?)?;
                SEGMENTS
            },
            |items| items.chunks(SEGMENT).map(|segment| segment.iter().sum()).collect()
        ),
        job!(
            Histogram<u32>,
            even_in(0.0, BOUND.into(), 2),
            (2),
            |plan, stream, input, output| {
                let mut counts = poisoned(stream, 2);
                plan.run(input, &mut counts)?;
                let counts: Vec<_> =
                    counts.to_vec()?.into_iter().map(|count| count as u32).collect();
                output.slice_mut(..2)?.copy_from_host(&counts).map(|()| 2)?
            },
            |items| {
                let low = items.iter().filter(|&&item| item < BOUND / 2).count();
                vec![low as u32, (LEN - low) as u32]
            }
        ),
    ]
}

fn on_lines() -> Vec<Job> {
    vec![
        job!(
            TopK<u32, u32>, new_in(LEN, K), (LEN, K),
            |plan, stream, input, output| {
                plan.indices(input, output.slice_mut(..K)?, Order::Ascending)?;
                K
            },
            best
        ),
        job!(
            AxisTopK<u32, u32>, new_in(rows(), K), (rows(), K),
            |plan, stream, input, output| {
                plan.indices(input, output.slice_mut(..SEGMENTS * K)?, Order::Ascending)?;
                SEGMENTS * K
            },
            |items| of_rows(items, best)
        ),
        job!(
            SegmentedTopK<u32, u32>, new_in(LEN, SEGMENTS, K), (LEN, SEGMENTS, K),
            |plan, stream, input, output| {
                let front = output.slice_mut(..SEGMENTS * K)?;
                plan.indices(input, &offsets(stream), front, Order::Ascending)?;
                SEGMENTS * K
            },
            |items| of_rows(items, best)
        ),
        job!(
            Kth<u32>,
            new_in(LEN),
            (LEN),
            |plan, stream, input, output| {
                plan.run(input, &[LEN / 3], output.slice_mut(..1)?)?;
                1
            },
            |items| vec![sorted(items)[LEN / 3]]
        ),
        job!(
            AxisSort<u32>,
            new_in(rows()),
            (rows()),
            |plan, stream, input, output| {
                plan.run(input, &mut output, Order::Ascending)?;
                LEN
            },
            |items| of_rows(items, sorted)
        ),
        job!(
            AxisSortPairs<u32, u32>, new_in(rows()), (rows()),
            |plan, stream, input, output| {
                plan.run(input, input, &mut poisoned(stream, LEN), &mut output, Order::Ascending)?;
                LEN
            },
            |items| of_rows(items, sorted)
        ),
        job!(
            AxisArgsort<u32, u32>, new_in(rows()), (rows()),
            |plan, stream, input, output| {
                plan.run(input, &mut output, Order::Ascending)?;
                LEN
            },
            |items| of_rows(items, order)
        ),
        job!(
            SegmentedSort<u32>,
            new_in(LEN, SEGMENTS),
            (LEN, SEGMENTS),
            |plan, stream, input, output| {
                plan.run(input, &offsets(stream), &mut output, Order::Ascending)?;
                LEN
            },
            |items| of_rows(items, sorted)
        ),
        job!(
            SegmentedSortPairs<u32, u32>, new_in(LEN, SEGMENTS), (LEN, SEGMENTS),
            |plan, stream, input, output| {
                let mut keys = poisoned(stream, LEN);
                plan.run(input, input, &offsets(stream), &mut keys, &mut output, Order::Ascending)?;
                LEN
            },
            |items| of_rows(items, sorted)
        ),
        job!(
            SegmentedArgsort<u32, u32>, new_in(LEN, SEGMENTS), (LEN, SEGMENTS),
            |plan, stream, input, output| {
                plan.run(input, &offsets(stream), &mut output, Order::Ascending)?;
                LEN
            },
            |items| of_rows(items, order)
        ),
        job!(
            AxisScan<u32, Sum>, new_in(Sum, rows()), (rows()),
            |plan, stream, input, output| {
                plan.inclusive(input, &mut output)?;
                LEN
            },
            |items| of_rows(items, sums)
        ),
        job!(
            AxisReduce<u32, Sum>, new_in(Sum, rows()), (rows()),
            |plan, stream, input, output| {
                plan.run(input, output.slice_mut(..SEGMENTS)?)?;
                SEGMENTS
            },
            |items| of_rows(items, |row| vec![row.iter().sum()])
        ),
        job!(
            ArgReduce<u32, u32>, new_in(rows()), (rows()),
            |plan, stream, input, output| {
                plan.argmin(input, output.slice_mut(..SEGMENTS)?)?;
                SEGMENTS
            },
            |items| of_rows(items, |row| vec![order(row)[0]])
        ),
    ]
}

fn glue() -> Vec<Job> {
    vec![
        job!(
            Search<u32, u32>, new_in(LEN), (LEN),
            |plan, stream, input, output| {
                plan.lower_bound(&iota(stream), input, &mut output, Order::Ascending)?;
                LEN
            },
            <[u32]>::to_vec
        ),
        job!(
            Merge<u32>,
            new_in(LEN),
            (LEN),
            |plan, stream, input, output| {
                let keys = iota(stream);
                let inputs = [input.slice(LEN - 1..)?, keys.slice(1..)?];
                plan.run(inputs, &mut output, Order::Ascending)?;
                LEN
            },
            |items| sorted(&(1..LEN as u32).chain([items[LEN - 1]]).collect::<Vec<_>>())
        ),
        job!(
            Gather<u32>,
            new_in(),
            (),
            |plan, stream, input, output| {
                plan.run(&iota(stream), input, &mut output)?;
                LEN
            },
            <[u32]>::to_vec
        ),
        job!(
            Scatter<u32>,
            new_in(LEN),
            (LEN),
            |plan, stream, input, output| {
                plan.run(input, &iota(stream), &mut output)?;
                LEN
            },
            <[u32]>::to_vec
        ),
        job!(
            FlagIndices<u32>,
            new_in(LEN),
            (LEN),
            |plan, stream, input, output| {
                let tail = input.slice(FLAGS_START..)?;
                // SAFETY: these are the bytes of `tail`, which outlives the call.
                let flags = unsafe { Slice::<u8>::from_raw_parts(stream, tail.address(), LEN) }?;
                plan.run(flags, &mut output)?;
                plan.count()?
            },
            |items| {
                let flags = items[FLAGS_START..].iter().flat_map(|item| item.to_le_bytes());
                (0..).zip(flags).filter(|&(_, flag)| flag != 0).map(|(index, _)| index).collect()
            }
        ),
    ]
}

pub fn own_code() -> Vec<Job> {
    fn flags(items: &[u32]) -> Vec<u32> {
        items.iter().map(|&item| (item < 9).into()).collect()
    }
    vec![
        job!(
            MapReduce<CountBelow>,
            new_in(custom_map(CountBelow(9)), LEN),
            (LEN),
            |plan, stream, input, output| plan
                .run_into((input,), output.slice_mut(..1)?)
                .map(|()| 1)?,
            |items| vec![flags(items).iter().sum()]
        ),
        job!(
            MapScan<CountBelow>,
            new_in(custom_map(CountBelow(9)), LEN),
            (LEN),
            |plan, stream, input, output| plan.inclusive((input,), &mut output).map(|()| LEN)?,
            |items| sums(&flags(items))
        ),
        job!(
            FilterMap<InvertBelow>,
            new_in(custom_map(InvertBelow(9)), LEN),
            (LEN),
            |plan, stream, input, output| plan
                .run((input,), &mut output)
                .and_then(|()| plan.count())?,
            |items| items.iter().filter(|&&item| item < 9).map(|item| !item).collect()
        ),
        job!(
            SortBy<ByBits>,
            new_in(comparator(ByBits(u32::MAX)), LEN),
            (LEN),
            |plan, stream, input, output| plan.run(input, &mut output).map(|()| LEN)?,
            sorted
        ),
    ]
}
