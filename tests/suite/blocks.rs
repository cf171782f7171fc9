//! The building blocks for users' kernels.

use bytemuck::Pod;
use rand::RngExt;
use warpwise::{Argument, Buffer, Device, Launch, Module, Stream};
use warpwise_kernels::{Lock, Monoid, look_back_words};
use warpwise_test_kernels::{JoinRanges, PTX};

use crate::custom::ranges;
use crate::devices::on_each_device;
use crate::support::{assert_same, padded, random, upload};

const BLOCKS: [[u32; 3]; 4] = [[32, 1, 1], [96, 1, 1], [8, 4, 5], [1024, 1, 1]];
const LENGTHS: [usize; 9] = [0, 1, 31, 32, 33, 64, 130, 1025, 2500];

/// Parsing the module takes longer than most launches.
pub struct Kernels<'a>(&'a Stream, Module);

impl<'a> Kernels<'a> {
    pub fn new(stream: &'a Stream) -> Self {
        Self(stream, Module::from_ptx(stream.device(), PTX).unwrap())
    }

    pub fn try_run(
        &self,
        name: &str,
        shape: Launch,
        arguments: &[&dyn Argument],
    ) -> warpwise::Result<()> {
        // SAFETY: the kernels check their bounds, and the checker has found no race in them.
        unsafe { self.1.kernel(name)?.launch(self.0, shape, arguments) }
    }

    pub fn run(&self, name: &str, shape: Launch, arguments: &[&dyn Argument]) {
        self.try_run(name, shape, arguments).unwrap();
    }
}

fn one_block(block: [u32; 3]) -> (Launch, usize) {
    (Launch::new([1; 3], block).with_shared_bytes(32 << 10), block.iter().product::<u32>() as usize)
}

/// What the items of [`ranges`] from `start` to `end` combine to.
fn joined(start: usize, end: usize) -> [u32; 3] {
    if start < end {
        [start as u32 + 1, end as u32 + 1, JoinRanges::SEAL]
    } else {
        JoinRanges::IDENTITY
    }
}

fn a_shared_slice_of_any_length_is_scanned_in_order_and_nothing_behind_it(stream: &Stream) {
    let kernels = Kernels::new(stream);
    for (block, len) in BLOCKS.into_iter().flat_map(|block| LENGTHS.map(|len| (block, len))) {
        let (shape, threads) = one_block(block);
        let [exclusive, inclusive] = [(); 2].map(|()| upload(stream, &padded(0, &ranges(len))));
        let totals = Buffer::<[u32; 3]>::uninitialized(stream, 2 * threads).unwrap();
        kernels.run("scan_slices", shape, &[&exclusive, &inclusive, &len, &totals]);
        let (prefixes, case): (Vec<_>, _) =
            ((0..=len).map(|end| joined(0, end)).collect(), format!("{len} items, {block:?}"));
        assert_same(&exclusive.to_vec().unwrap(), &padded(0, &prefixes[..len]), &case);
        assert_same(&inclusive.to_vec().unwrap(), &padded(0, &prefixes[1..]), &case);
        assert_same(&totals.to_vec().unwrap(), &vec![prefixes[len]; 2 * threads], &case);
    }
}
on_each_device!(a_shared_slice_of_any_length_is_scanned_in_order_and_nothing_behind_it);

fn scans_and_reductions_keep_the_order_and_reach_every_thread(stream: &Stream) {
    let (kernels, items) = (Kernels::new(stream), upload(stream, &ranges(1100)));
    for (block, len) in
        BLOCKS.into_iter().flat_map(|block| [0, 4, 133, 1100].map(|len| (block, len)))
    {
        let (shape, threads) = one_block(block);
        let results = Buffer::<[[u32; 3]; 8]>::uninitialized(stream, threads).unwrap();
        kernels.run("collectives", shape, &[&items, &len, &results]);
        let expected = (0..threads).map(|thread| {
            let first = thread / 32 * 32;
            let (warp, block) = ((first, first + 32), (0, threads));
            [(first, thread), warp, (0, thread), block, warp, block, (3, len), (3, len)]
                .map(|(start, end)| joined(start, end))
        });
        let case = format!("{len} items, {block:?}");
        assert_same(&results.to_vec().unwrap(), &expected.collect::<Vec<_>>(), case);
    }
}
on_each_device!(scans_and_reductions_keep_the_order_and_reach_every_thread);

fn a_look_back_serves_small_blocks_and_reuses_its_scratch(stream: &Stream) {
    let kernels = Kernels::new(stream);
    let scratch = Buffer::<u64>::zeroed(stream, look_back_words(1100)).unwrap();
    for (blocks, threads) in [(1100, 32), (1, 64), (70, 160), (33, 256)] {
        let items = upload(stream, &ranges(blocks));
        kernels.run("look_back", Launch::linear(blocks as u32, threads), &[&items, &scratch]);
        let expected: Vec<_> = (0..blocks).map(|end| joined(0, end)).collect();
        assert_same(&items.to_vec().unwrap(), &expected, blocks);
    }
}
on_each_device!(a_look_back_serves_small_blocks_and_reuses_its_scratch);

fn sorts_follow_the_comparison_and_lose_no_tied_item(stream: &Stream) {
    let kernels = Kernels::new(stream);
    let in_block =
        [32, 96].into_iter().flat_map(|n| LENGTHS.map(|len| ("sort_slice_in_block", n, len)));
    let in_warp = LENGTHS[..7].iter().map(|&len| ("sort_slice_in_warp", 32, len));
    for (name, threads, len) in in_block.chain(in_warp).chain([("sort_in_registers", 32, 32)]) {
        let items =
            random(len, |rng| [rng.random_range(..=len as u8 / 2), rng.random(), rng.random()]);
        let mut items = padded(0, &items);
        let buffer = upload(stream, &items);
        kernels.run(name, one_block([threads, 1, 1]).0, &[&buffer, &len]);
        let mut sorted = buffer.to_vec().unwrap();
        assert!(sorted[..len].is_sorted_by_key(|item| item[0]), "{name}, {len} items");
        sorted[..len].sort_unstable();
        items[..len].sort_unstable();
        assert_same(&sorted, &items, format_args!("{name}, {len} items"));
    }
}
on_each_device!(sorts_follow_the_comparison_and_lose_no_tied_item);

fn lanes_of_one_warp_take_a_lock_in_turn(stream: &Stream) {
    let locks = upload(stream, &[Lock::FREE; 4]);
    let (counts, in_blocks) = (upload(stream, &[0_u16; 4]), upload(stream, &[0_u32; 6]));
    let arguments: [&dyn Argument; 3] = [&locks, &counts, &in_blocks];
    Kernels::new(stream).run("count_under_locks", Launch::linear(6, 100), &arguments);
    assert_eq!(counts.to_vec().unwrap(), [150; 4]);
    assert_eq!(in_blocks.to_vec().unwrap(), [100; 6]);
    assert_eq!(locks.to_vec().unwrap(), [Lock::FREE; 4]);
}
on_each_device!(lanes_of_one_warp_take_a_lock_in_turn);

fn a_queue_keeps_its_order_while_it_fills_and_empties(stream: &Stream) {
    let received = Buffer::<u64>::zeroed(stream, 32 * 20).unwrap();
    Kernels::new(stream).run(
        "stream_through_queues",
        Launch::linear(1, 64),
        &[&20_usize, &received],
    );
    assert!(received.to_vec().unwrap().into_iter().eq(0..32 * 20));
}
on_each_device!(a_queue_keeps_its_order_while_it_fills_and_empties);

fn atomics_apply_their_operation(stream: &Stream) {
    fn cells<T: Pod>(kernels: &Kernels, name: &str, operands: &[T], start: &[T]) -> Vec<T> {
        let (cells, shape) = (upload(kernels.0, start), Launch::linear(1, operands.len() as u32));
        kernels.run(name, shape, &[&upload(kernels.0, operands), &cells]);
        cells.to_vec().unwrap()
    }
    let kernels = Kernels::new(stream);
    macro_rules! integers {
        ($($item:ty)*) => {$({
            let [a, b, c]: [$item; 3] = [!0b10_0100, 0b1_0011, 0b1010];
            let found = cells(&kernels, concat!("atomics_", stringify!($item)), &[a, b, c], &[0, 9, 9, !0, 0, 0, 0]);
            let [least, greatest] = [a.min(b).min(c).min(9), a.max(b).max(c)];
            assert_eq!(found, [a + b + c, least, greatest, a & b & c, a | b | c, a ^ b ^ c, a + b + c]);
        })*};
    }
    integers!(u32 i32 u64 i64);
    assert_eq!(cells(&kernels, "atomics_f32", &[1.5_f32; 40], &[0.0; 4]), [60.0, 1.5, 1.5, 60.0]);
    assert_eq!(cells(&kernels, "atomics_f64", &[1.5_f64; 40], &[0.0; 4]), [60.0, 1.5, 1.5, 60.0]);
}
on_each_device!(atomics_apply_their_operation);

fn threads_are_numbered_across_all_axes_and_calls_and_statics_work(stream: &Stream) {
    let numbers = Buffer::<[u32; 3]>::uninitialized(stream, 24 * 30).unwrap();
    Kernels::new(stream).run("number_threads", Launch::new([2, 3, 4], [5, 2, 3]), &[&numbers]);
    assert!(numbers.to_vec().unwrap().into_iter().eq((0..24 * 30).map(|n| [
        n,
        24,
        (n % 4) * (n % 4)
    ])));
}
on_each_device!(threads_are_numbered_across_all_axes_and_calls_and_statics_work);

#[test]
fn misuse_stops_the_launch() {
    let stream = Device::checking(0).stream().unwrap();
    let (kernels, items) = (Kernels::new(&stream), upload(&stream, &ranges(64)));
    let short = Buffer::<u64>::zeroed(&stream, look_back_words(3) - 1).unwrap();
    let cases: [(&str, Launch, &[&dyn Argument]); 4] = [
        ("number_threads", Launch::linear(2, 33), &[&items]),
        ("collective_between_branches", Launch::linear(1, 48), &[&items]),
        ("look_back", Launch::linear(3, 32), &[&items, &short]),
        ("look_back", Launch::new([1, 2, 1], [32, 1, 1]), &[&items, &short]),
    ];
    for (name, shape, arguments) in cases {
        let error = kernels.try_run(name, shape, arguments).unwrap_err().to_string();
        assert!(error.contains("error[trap]"), "{name}: {error}");
    }
}
