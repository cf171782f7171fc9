//! The sort by a user's comparison, against the standard library's stable sort by the same.

use std::collections::HashSet;
use std::fmt::Debug;

use bytemuck::cast_slice;
use rand::RngExt;
use rand::rngs::SmallRng;
use warpwise::{CustomComparator, Device, Error, Slice, SliceMut, SortBy, Stream};
use warpwise_kernels::__private::sort_by::tuning::{
    THREAD_STEP, UNSPLIT_WAVES, merge_blocks, merge_tile_len, run,
};
use warpwise_kernels::ComparatorKernels;
use warpwise_test_kernels::{ByBits, ByFirstByte, ByLastWord, ByTwoWords, ByValue, PTX};

use crate::devices::on_each_device;
use crate::support::{self, assert_front, assert_same, padded, poison, poisoned, random, upload};

pub fn comparator<C: ComparatorKernels>(comparator: C) -> CustomComparator<C> {
    // SAFETY: `build-ptx --check` keeps the PTX current.
    unsafe { CustomComparator::from_ptx(PTX, comparator) }
}

fn sorted<C: ComparatorKernels>(order: C, items: &[C::Item]) -> Vec<C::Item> {
    let mut items = items.to_vec();
    items.sort_by(|a, b| order.compare(a, b));
    items
}

/// The slices start one item into their buffers. An odd length is sorted in place.
#[track_caller]
fn check<C: ComparatorKernels<Item: Debug>>(stream: &Stream, order: C, items: &[C::Item]) {
    let (len, expected) = (items.len(), padded(1, &sorted(order, items)));
    let mut plan = SortBy::new(stream, comparator(order), len).unwrap();
    let mut input = upload(stream, &padded(1, items));
    if len % 2 == 1 {
        plan.run_in_place(input.slice_mut(1..1 + len).unwrap()).unwrap();
        assert_same(&input.to_vec().unwrap(), &expected, "in place");
    } else {
        let mut output = poisoned(stream, expected.len());
        plan.run(input.slice(1..1 + len).unwrap(), output.slice_mut(1..1 + len).unwrap()).unwrap();
        assert_same(&output.to_vec().unwrap(), &expected, "the output");
        assert_same(&input.to_vec().unwrap(), &padded(1, items), "the input");
    }
}

/// Checks the edges of a thread's run, a warp's and a tile, and lists that have no partner.
#[track_caller]
fn check_edges<C: ComparatorKernels<Item: Debug>>(
    stream: &Stream,
    order: C,
    draw: fn(&mut SmallRng) -> C::Item,
) {
    let (run, tile) = (run(size_of::<C::Item>()), merge_tile_len(size_of::<C::Item>()));
    let mut lengths = support::lengths(tile, (tile / run) as u32, 2);
    lengths.extend([run, run + 1, THREAD_STEP as usize * run + 1, 2 * tile]);
    for len in lengths {
        check(stream, order, &random(len, draw));
    }
}

/// The fewest items whose passes find their splits in a launch of their own, on any card.
fn split_len<T>(stream: &Stream) -> usize {
    let blocks = stream.device().info().multiprocessors * merge_blocks(size_of::<T>()) as usize;
    UNSPLIT_WAVES * blocks * merge_tile_len(size_of::<T>()) + 1
}

fn record(rng: &mut SmallRng) -> [u32; 4] {
    [rng.random_range(0..9), rng.random_range(0..9), rng.random(), rng.random()]
}

fn widest(rng: &mut SmallRng) -> [u64; 16] {
    let mut item = [rng.random(); 16];
    item[15] %= 300;
    item
}

on_each_device!(words_that_tie_keep_their_order, two_emulators);
fn words_that_tie_keep_their_order(stream: &Stream) {
    check_edges(stream, ByBits(0xff00), |rng| rng.random());
}

on_each_device!(items_of_three_bytes, one_emulator);
/// The comparison stops the kernel at a last byte of 0, which only padding would have.
fn items_of_three_bytes(stream: &Stream) {
    check_edges(stream, ByFirstByte::<3>, |rng| {
        [rng.random(), rng.random(), rng.random::<u8>() | 1]
    });
}

on_each_device!(records_of_four_words, one_emulator);
fn records_of_four_words(stream: &Stream) {
    check_edges(stream, ByTwoWords, record);
}

on_each_device!(the_widest_items);
fn the_widest_items(stream: &Stream) {
    check_edges(stream, ByLastWord, widest);
    let len = split_len::<[u64; 16]>(stream);
    for len in [len, 2 * len + 300] {
        check(stream, ByLastWord, &random(len, widest));
    }
}

on_each_device!(the_largest_tiles_that_fit_the_card, two_emulators);
fn the_largest_tiles_that_fit_the_card(stream: &Stream) {
    check(stream, ByTwoWords, &random(split_len::<[u32; 4]>(stream) - 1, record));
}

on_each_device!(sorted_reversed_and_equal_keys, one_emulator);
fn sorted_reversed_and_equal_keys(stream: &Stream) {
    const LEN: u32 = 7000;
    for key in [|index| index, |index| LEN - index, |_| 7] {
        let items: Vec<_> = (0..LEN).map(|index| [key(index), 0, index, 0]).collect();
        check(stream, ByTwoWords, &items);
    }
}

on_each_device!(records_need_only_their_own_alignment, one_emulator);
fn records_need_only_their_own_alignment(stream: &Stream) {
    // An odd number of passes, and an even one.
    for len in [3000, 7000] {
        let items = random(len, record);
        let words = upload(stream, &padded::<u32>(1, cast_slice(&items)));
        let address = words.slice(1..).unwrap().address();
        // SAFETY: the items lie within `words`, which only this stream uses.
        let slice = unsafe { SliceMut::from_raw_parts(stream, address, len) }.unwrap();
        SortBy::new(stream, comparator(ByTwoWords), len).unwrap().run_in_place(slice).unwrap();
        let expected = padded(1, cast_slice(&sorted(ByTwoWords, &items)));
        assert_same(&words.to_vec().unwrap(), &expected, len);
    }
}

on_each_device!(a_comparison_that_is_no_order_writes_only_items_of_the_input, one_emulator);
fn a_comparison_that_is_no_order_writes_only_items_of_the_input(stream: &Stream) {
    for len in [100, 20_001, split_len::<f64>(stream)] {
        // A NaN is equal to everything.
        let items = random(len, |rng| if rng.random_ratio(1, 4) { f64::NAN } else { rng.random() });
        let (input, mut output) = (upload(stream, &items), poisoned(stream, len + 2));
        let mut plan = SortBy::new(stream, comparator(ByValue), len).unwrap();
        plan.run(&input, output.slice_mut(1..=len).unwrap()).unwrap();
        let (found, known) = (output.to_vec().unwrap(), cast_slice::<_, u64>(&items));
        let (found, known): (&[u64], HashSet<_>) = (cast_slice(&found), known.iter().collect());
        assert!(found[1..=len].iter().all(|bits| known.contains(bits)), "{len}");
        assert_eq!([found[0], found[len + 1]], [poison::<u64>(); 2]);
    }
}

on_each_device!(a_length_on_the_device, one_emulator);
fn a_length_on_the_device(stream: &Stream) {
    let capacity = split_len::<[u64; 16]>(stream);
    let all = random(capacity, widest);
    let mut plan = SortBy::new(stream, comparator(ByLastWord), capacity).unwrap();
    for given in [capacity, capacity / 2] {
        for count in [0, 1, 256, 700, u64::MAX] {
            let (input, mut output) = (upload(stream, &all[..given]), poisoned(stream, given));
            plan.with_len(&upload(stream, &[count])).unwrap().run(&input, &mut output).unwrap();
            assert_front(&output, &sorted(ByLastWord, &all[..given.min(count as usize)]), count);
        }
    }
}

on_each_device!(a_plan_takes_new_parameters_and_refuses_wrong_arguments, one_emulator);
fn a_plan_takes_new_parameters_and_refuses_wrong_arguments(stream: &Stream) {
    let mut plan = SortBy::new(stream, comparator(ByBits(1)), 3).unwrap();
    let (input, mut four) = (upload(stream, &[3, 2, 1]), poisoned(stream, 4));
    assert!(matches!(plan.run_in_place(&mut four), Err(Error::OverCapacity { len: 4, .. })));
    assert!(matches!(plan.run(&input, &mut four), Err(Error::LengthMismatch { found: 4, .. })));
    // SAFETY: these are items of `four`, and the call is refused before anything runs.
    let alias = unsafe { Slice::from_raw_parts(stream, four.as_slice().address(), 3) }.unwrap();
    assert!(matches!(plan.run(alias, four.slice_mut(1..).unwrap()), Err(Error::Overlap { .. })));
    let too_long = SortBy::<ByBits>::scratch_bytes(&Device::emulator(), usize::MAX);
    assert!(matches!(too_long, Err(Error::TooLong { .. })));

    for (bits, expected) in [(1, [2, 3, 1]), (2, [1, 3, 2])] {
        plan.set_comparator(ByBits(bits));
        plan.run(&input, four.slice_mut(..3).unwrap()).unwrap();
        assert_front(&four, &expected, bits);
    }
}

#[test]
fn on_a_host_slice() {
    let mut items = [2.5, 0.0, -1.0, -0.0];
    warpwise::sort_by(&mut items, comparator(ByValue)).unwrap();
    assert_same(&items, &[-1.0, 0.0, -0.0, 2.5], "the zeros tie");
}

#[test]
#[ignore = "needs a GPU"]
fn long_inputs() {
    let stream = &crate::devices::gpu();
    for len in [1 << 20, 3_000_001, 1 << 24] {
        check(stream, ByBits(0x0fff_ff00), &random(len, |rng| rng.random()));
    }
}
