//! Lengths at which 32-bit counts overflow. These need a GPU with 40 GB.

use std::sync::{Mutex, MutexGuard, PoisonError};

use warpwise::{
    ArgReduce, Axis, AxisReduce, AxisScan, AxisSort, AxisTopK, Buffer, FlagIndices, Gather, Kth,
    Max, Order, Reduce, Scan, Search, SegmentedSort, Sort, Stream, Sum, TopK, WideningSum,
};

use crate::devices::gpu;
use crate::support::{poisoned, upload};

const CHUNK: usize = 1 << 24;

/// The card has room for one of these tests at a time.
fn whole_card() -> MutexGuard<'static, ()> {
    static CARD: Mutex<()> = Mutex::new(());
    CARD.lock().unwrap_or_else(PoisonError::into_inner)
}

fn set<T: bytemuck::Pod>(buffer: &mut Buffer<T>, index: usize, value: T) {
    buffer.slice_mut(index..=index).unwrap().copy_from_host(&[value]).unwrap();
}

fn scan(stream: &Stream, buffer: &mut Buffer<u32>) {
    Scan::new(stream, Sum, buffer.len()).unwrap().inclusive_in_place(buffer).unwrap();
}

/// cupy/cupy#9841.
#[test]
#[ignore = "needs a GPU with 40 GB"]
fn scan_and_reduce_past_2_to_the_32() {
    let (_card, stream, len) = (whole_card(), gpu(), (1 << 32) + 1);
    let mut items = Buffer::zeroed(&stream, len).unwrap();
    set(&mut items, 1, 1);
    set(&mut items, len - 1, 1);
    scan(&stream, &mut items);
    assert_eq!(items.slice(..3).unwrap().to_vec().unwrap(), [0, 1, 1]);
    assert_eq!(items.slice(len - 2..).unwrap().to_vec().unwrap(), [1, 2]);
    assert_eq!(Reduce::new(&stream, WideningSum, len).unwrap().run(&items), Ok(len as u64));
    assert_eq!(Reduce::new(&stream, Max, len).unwrap().run(&items), Ok(Some(2)));
}

/// Sorts the first `len` multiples of an odd number, which differ until they have gone round once.
fn check_sort(len: usize) {
    const STEP: u32 = 0x9e37_79b9;
    const INVERSE: u32 = 0x144c_bc89;
    const _: () = assert!(STEP.wrapping_mul(INVERSE) == 1);

    let (_card, stream) = (whole_card(), gpu());
    // One more multiple follows the keys, and would show among them if it were read.
    let mut keys = Buffer::zeroed(&stream, len + 1).unwrap();
    set(&mut keys, 0, STEP);
    scan(&stream, &mut keys);
    scan(&stream, &mut keys);
    let mut sort = Sort::new(&stream, len).unwrap();
    sort.run_in_place(keys.slice_mut(..len).unwrap(), Order::Ascending).unwrap();
    assert_eq!(keys.slice(len..).unwrap().to_vec().unwrap(), [STEP.wrapping_mul((len + 1) as u32)]);

    let last_index = u32::try_from(len - 1).unwrap_or(u32::MAX);
    let (mut chunk, mut repeated) = (vec![0; CHUNK + 1], Vec::new());
    for start in (0..len).step_by(CHUNK) {
        let chunk = &mut chunk[..(len - start).min(CHUNK + 1)];
        keys.slice(start..start + chunk.len()).unwrap().copy_to_host(chunk).unwrap();
        let highest_index = chunk.iter().map(|key| key.wrapping_mul(INVERSE).wrapping_sub(1)).max();
        assert!(highest_index <= Some(last_index), "a key near {start} was not in the input");
        if !chunk.is_sorted_by(|a, b| a < b) {
            assert!(chunk.is_sorted(), "the keys near {start} are out of order");
            repeated.extend(chunk.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]));
        }
    }
    assert_eq!(repeated, vec![STEP; len.saturating_sub(1 << 32)]);
}

/// pytorch/pytorch#196624.
#[test]
#[ignore = "needs a GPU with 40 GB"]
fn sort_either_side_of_2_to_the_30_and_31() {
    [(1 << 30) - 1, (1 << 30) + 1, (1 << 31) - 1, (1 << 31) + 1].into_iter().for_each(check_sort);
}

/// NVIDIA/cccl#1951.
#[test]
#[ignore = "needs a GPU with 40 GB"]
fn sort_at_and_past_2_to_the_32() {
    [1 << 32, (1 << 32) + 1].into_iter().for_each(check_sort);
}

#[test]
#[ignore = "needs a GPU with 40 GB"]
fn indices_past_2_to_the_32() {
    let (_card, stream, len) = (whole_card(), &gpu(), (1 << 32) + 9);
    let (mut items, last) = (Buffer::zeroed(stream, len).unwrap(), len as u64 - 1);
    set(&mut items, 5, 1u32);
    set(&mut items, len - 1, 2);
    let (mut indices, mut found) = (poisoned::<u64>(stream, 3), poisoned(stream, 3));
    TopK::new(stream, len, 3).unwrap().indices(&items, &mut indices, Order::Descending).unwrap();
    assert_eq!(indices.to_vec().unwrap(), [last, 5, 0]);
    Gather::new(stream).unwrap().run(&items, &indices, &mut found).unwrap();
    assert_eq!(found.to_vec().unwrap(), [2, 1, 0]);
    Kth::new(stream, len).unwrap().run(&items, &[len - 3, len - 2, len - 1], &mut found).unwrap();
    assert_eq!(found.to_vec().unwrap(), [0, 1, 2]);

    let mut index = poisoned::<u64>(stream, 1);
    ArgReduce::new(stream, Axis::rows(1, len).unwrap())
        .unwrap()
        .argmax(&items, &mut index)
        .unwrap();
    assert_eq!(index.to_vec().unwrap(), [last]);
    set(&mut items, 5, 0);
    Search::new(stream, len)
        .unwrap()
        .upper_bound(&items, &found, &mut indices, Order::Ascending)
        .unwrap();
    assert_eq!(indices.to_vec().unwrap(), [last, last, last + 1]);
    assert!(FlagIndices::<u32>::new(stream, len).is_err());
}

#[test]
#[ignore = "needs a GPU with 40 GB"]
fn rows_times_length_past_2_to_the_32() {
    let (_card, stream) = (whole_card(), &gpu());
    for row_len in [1000, 100_000] {
        let count = (1 << 32) / row_len + 2;
        let (rows, start) = (Axis::rows(count, row_len).unwrap(), (count - 1) * row_len);
        let mut items = Buffer::<u16>::zeroed(stream, rows.items()).unwrap();
        let end = |items: &Buffer<u16>| items.slice(items.len() - 2..).unwrap().to_vec().unwrap();
        set(&mut items, start + 7, 3);

        let (mut indices, mut sums) = (poisoned::<u32>(stream, count), poisoned(stream, count));
        AxisTopK::new(stream, rows, 1)
            .unwrap()
            .indices(&items, &mut indices, Order::Descending)
            .unwrap();
        assert_eq!(indices.slice(count - 2..).unwrap().to_vec().unwrap(), [0, 7]);
        AxisReduce::new(stream, Sum, rows).unwrap().run(&items, &mut sums).unwrap();
        assert_eq!(end(&sums), [0, 3]);
        AxisSort::new(stream, rows).unwrap().run_in_place(&mut items, Order::Ascending).unwrap();
        assert_eq!(end(&items), [0, 3]);

        let offsets = upload(stream, &[start, start + row_len].map(|offset| offset as u64));
        SegmentedSort::new(stream, items.len(), 1)
            .unwrap()
            .run_in_place(&mut items, &offsets, Order::Descending)
            .unwrap();
        assert_eq!(end(&items), [0, 0]);
        AxisScan::new(stream, Sum, rows).unwrap().inclusive_in_place(&mut items).unwrap();
        assert_eq!(end(&items), [3, 3]);
    }
}
