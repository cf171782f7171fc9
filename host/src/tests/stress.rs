//! A device with no memory left, and one that many threads use for a long time.

use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use warpwise_kernels::__private::RETAG_PERIOD;

use super::epoch::{last_epoch, skip_to_epoch};
use super::whole_card;
use crate::emulator::{Config, Emulator};
use crate::{
    Buffer, Device, Error, Order, Reduce, Result, Scan, SegmentedReduce, Sort, Stream, Sum, Unique,
};

const THREADS: u64 = 8;

#[test]
fn the_emulator_outlives_running_out_of_memory() -> Result<()> {
    let mut config = Config::default();
    config.memory_bytes = 4 << 20;
    run_out_of_memory(&Device::from_emulator(Emulator::new(config)).stream()?, 20_000)
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_outlives_running_out_of_memory() -> Result<()> {
    let _card = whole_card();
    run_out_of_memory(&Device::gpu()?.stream()?, 10_000_000)
}

fn run_out_of_memory(stream: &Stream, len: u32) -> Result<()> {
    let keys: Vec<u32> = (0..len).rev().collect();
    let mut buffer = Buffer::from_slice(stream, &keys)?;
    let mut earlier_plan = Reduce::new(stream, Sum, keys.len())?;

    let (mut ballast, mut bytes) = (Vec::new(), stream.device().info().memory_bytes);
    while bytes >= 1024 {
        match Buffer::<u8>::uninitialized(stream, bytes) {
            Err(Error::OutOfMemory { .. }) => bytes /= 2,
            allocated => ballast.push(allocated?),
        }
    }
    let refusal = Sort::<u32>::new(stream, keys.len()).unwrap_err();
    assert!(matches!(refusal, Error::OutOfMemory { needed, free } if needed > free), "{refusal}");
    assert_eq!(earlier_plan.run(&buffer)?, wrapping_sum(&keys));
    assert!(buffer.to_vec()? == keys);

    drop(ballast);
    Sort::new(stream, keys.len())?.run_in_place(&mut buffer, Order::Ascending)?;
    assert!(buffer.to_vec()?.into_iter().eq(0..len));
    Ok(())
}

#[test]
fn threads_make_mixed_calls_on_the_emulator() -> Result<()> {
    share_among_threads(Device::emulator(), 160, 14)
}

#[test]
#[ignore = "needs a GPU"]
fn threads_make_100_000_mixed_calls_on_a_gpu() -> Result<()> {
    let _card = whole_card();
    share_among_threads(Device::gpu()?, 100_000, 18)
}

fn share_among_threads(device: Device, calls: u32, len_bits: u32) -> Result<()> {
    let round = |calls: u32| {
        std::thread::scope(|scope| {
            let device = &device;
            let each = calls / THREADS as u32;
            let threads: Vec<_> = (0..THREADS)
                .map(|seed| {
                    scope.spawn(move || mixed_calls(&device.stream()?, seed, each, len_bits))
                })
                .collect();
            threads.into_iter().try_for_each(|thread| thread.join().unwrap())
        })
    };
    // The device keeps the kernels that it loads, and the driver a little for each stream. Which
    // kernels run depends on the lengths and keys, so this round must be long enough to meet them all.
    round(calls / 4)?;
    let free_before = free_bytes(&device);
    round(calls)?;
    assert_eq!(free_bytes(&device), free_before);
    let backend = Arc::downgrade(device.backend());
    drop(device);
    assert_eq!(backend.strong_count(), 0, "a stream or a buffer is still alive");
    Ok(())
}

fn free_bytes(device: &Device) -> usize {
    match device.stream().unwrap().queue().allocate(usize::MAX) {
        Err(Error::OutOfMemory { free, .. }) => free,
        other => panic!("{other:?}"),
    }
}

/// How many primitives take turns.
const KINDS: u32 = 5;
/// A scan of fewer items has no look-back, and so takes no epoch.
const TWO_TILES: usize = 16_385;

/// Reuses one plan of each kind. Half way through, the scan's epoch counter wraps.
fn mixed_calls(stream: &Stream, seed: u64, calls: u32, len_bits: u32) -> Result<()> {
    let (mut rng, capacity) = (SmallRng::seed_from_u64(seed), 1 << len_bits);
    let mut scan = Scan::new(stream, Sum, capacity + TWO_TILES)?;
    let mut reduce = Reduce::new(stream, Sum, capacity)?;
    let mut sort = Sort::new(stream, capacity)?;
    let mut unique = Unique::new(stream, capacity)?;
    let mut segmented = SegmentedReduce::new(stream, Sum, capacity, capacity)?;

    // A plan gets to the wrap by way of the retagging before it.
    skip_to_epoch(&scan, 3 * RETAG_PERIOD);
    scan.inclusive_in_place(&mut Buffer::zeroed(stream, TWO_TILES)?)?;
    skip_to_epoch(&scan, (calls / KINDS / 2).wrapping_neg());

    for call in 0..calls {
        let (longest, key_shift) = (1 << rng.random_range(0..=len_bits), rng.random_range(0..32));
        let len = rng.random_range(0..=longest) + if call % KINDS == 0 { TWO_TILES } else { 0 };
        let mut items: Vec<u32> = (0..len).map(|_| rng.random::<u32>() >> key_shift).collect();
        let mut buffer = Buffer::from_slice(stream, &items)?;
        let (found, expected) = match call % KINDS {
            0 => {
                scan.inclusive_in_place(&mut buffer)?;
                (1..len).for_each(|at| items[at] = items[at].wrapping_add(items[at - 1]));
                (buffer.to_vec()?, items)
            }
            1 => (vec![reduce.run(&buffer)?], vec![wrapping_sum(&items)]),
            2 => {
                sort.run_in_place(&mut buffer, Order::Ascending)?;
                items.sort_unstable();
                (buffer.to_vec()?, items)
            }
            3 => {
                let mut firsts = Buffer::uninitialized(stream, len)?;
                unique.run(&buffer, &mut firsts)?;
                items.dedup();
                (firsts.slice(..unique.count()?)?.to_vec()?, items)
            }
            _ => {
                let step = rng.random_range(1..=longest);
                let offsets: Vec<u64> =
                    (0..len).step_by(step).chain([len]).map(|it| it as u64).collect();
                let mut sums = Buffer::uninitialized(stream, offsets.len() - 1)?;
                segmented.run(&buffer, &Buffer::from_slice(stream, &offsets)?, &mut sums)?;
                (sums.to_vec()?, items.chunks(step).map(wrapping_sum).collect())
            }
        };
        assert!(found == expected, "call {call} of seed {seed}, on {len} items");
    }
    assert!(last_epoch(&scan) < calls, "the epoch has not wrapped");
    Ok(())
}

fn wrapping_sum(items: &[u32]) -> u32 {
    items.iter().fold(0, |sum, &item| sum.wrapping_add(item))
}
