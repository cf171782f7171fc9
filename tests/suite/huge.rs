//! Lengths at which 32-bit counts overflow. These need a GPU with 40 GB.

use std::sync::{Mutex, MutexGuard, PoisonError};

use warpwise::{Buffer, Max, Order, Reduce, Scan, Sort, Stream, Sum, WideningSum};

use crate::devices::gpu;

const CHUNK: usize = 1 << 24;

/// The card has room for one of these tests at a time.
fn whole_card() -> MutexGuard<'static, ()> {
    static CARD: Mutex<()> = Mutex::new(());
    CARD.lock().unwrap_or_else(PoisonError::into_inner)
}

fn set(buffer: &mut Buffer<u32>, index: usize, value: u32) {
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
