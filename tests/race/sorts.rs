//! The sort by comparison beside CUB's `DeviceMergeSort`.

use anyhow::{Result, ensure};
use bytemuck::{Pod, cast_slice};
use rand::RngExt;
use rand::rngs::SmallRng;
use warpwise::{Buffer, CustomComparator, SortBy, Stream};
use warpwise_kernels::ComparatorKernels;
use warpwise_test_kernels::{ByBits, ByTwoWords, ByValue};

use crate::peers::Peers;
use crate::support::{kernels_of, median_us, random, time};

const LENGTHS: [usize; 4] = [1 << 16, 1 << 20, 5_000_001, 1 << 24];

pub fn race(stream: &Stream, peers: &Peers) -> Result<()> {
    println!("| Comparator | Item bytes | Items | warpwise, µs | CUB, µs | CUB ÷ warpwise |");
    println!("|---|--:|--:|--:|--:|--:|");
    // Some records tie, so their order also shows that both sorts are stable.
    let record = |rng: &mut SmallRng| {
        [rng.random_range(0..1 << 10), rng.random_range(0..1 << 16), rng.random(), rng.random()]
    };
    // SAFETY: both sides have each comparator under that name.
    unsafe {
        race_one(stream, peers, ("by_bits", ByBits(u32::MAX)), |rng| rng.random())?;
        race_one(stream, peers, ("by_value", ByValue), |rng| rng.random())?;
        race_one(stream, peers, ("by_two_words", ByTwoWords), record)
    }
}

/// # Safety
/// `name` is that of `C`, in the tests' kernels and in `peers.cu`.
unsafe fn race_one<C: ComparatorKernels>(
    stream: &Stream,
    peers: &Peers,
    (name, order): (&str, C),
    draw: fn(&mut SmallRng) -> C::Item,
) -> Result<()> {
    // SAFETY: the text has the kernels of that name, and `build-ptx --check` keeps it current.
    let comparator = unsafe { CustomComparator::from_ptx(kernels_of(name), order) };
    for len in LENGTHS {
        let mut items = random(len, draw);
        let input = Buffer::from_slice(stream, &items)?;
        items.sort_by(|a, b| order.compare(a, b));
        let mut plan = SortBy::new(stream, comparator, len)?;
        let ours = time_sort(stream, (&input, &items), |items| Ok(plan.run_in_place(items)?))?;
        // SAFETY: the caller vouches for the name.
        let theirs = unsafe { peers.plan_sort(stream, (name, order), len) }?;
        let theirs = time_sort(stream, (&input, &items), theirs)?;
        let (bytes, ratio) = (size_of::<C::Item>(), theirs / ours);
        println!("| {name} | {bytes} | {len} | {ours:.1} | {theirs:.1} | {ratio:.2} |");
    }
    Ok(())
}

/// Each call sorts a fresh copy of the input in place, so each finds L2 as that copy leaves it.
fn time_sort<T: Pod>(
    stream: &Stream,
    (input, expected): (&Buffer<T>, &[T]),
    mut sort: impl FnMut(&mut Buffer<T>) -> Result<()>,
) -> Result<f64> {
    let mut items = Buffer::uninitialized(stream, input.len())?;
    let median = median_us(|| {
        items.slice_mut(..)?.copy_from(input)?;
        time(stream, || sort(&mut items))
    })?;
    let is_right = cast_slice::<T, u8>(&items.to_vec()?) == cast_slice::<T, u8>(expected);
    ensure!(is_right, "a sort of {} items gave a wrong result", input.len());
    Ok(median)
}
