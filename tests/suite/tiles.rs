//! The building blocks for tiles in users' kernels.

use std::cmp::Ordering;
use std::fmt::Debug;

use bytemuck::{Pod, bytes_of};
use rand::RngExt;
use rand::distr::{Distribution, StandardUniform};
use warpwise::{Argument, Device, Launch, Stream, bf16, f16};
use warpwise_kernels::RadixScratch;
use warpwise_test_kernels::PTX;

use crate::blocks::Kernels;
use crate::devices::on_each_device;
use crate::support::{assert_front, assert_same, padded, poison, poisoned, random, upload};

const BLOCKS: [[u32; 3]; 5] = [[32, 1, 1], [96, 1, 1], [256, 1, 1], [8, 20, 1], [1024, 1, 1]];

/// A launch of one block of each shape, and its threads.
fn blocks() -> impl Iterator<Item = (Launch, usize)> {
    let threads = |block: [u32; 3]| block.iter().product::<u32>() as usize;
    BLOCKS.into_iter().map(move |block| (Launch::new([1; 3], block), threads(block)))
}

fn check_moves<T: Pod + Debug, const N: usize>(kernels: &Kernels, stream: &Stream, name: &str)
where
    StandardUniform: Distribution<T>,
{
    for (shape, threads) in blocks() {
        let tile = threads * N;
        let places = |thread| {
            [std::array::from_fn(|i| thread * N + i), std::array::from_fn(|i| i * threads + thread)]
        };
        let places: Vec<[[usize; N]; 2]> = (0..threads).map(places).collect();
        // How far the slice lies into its buffer, its length, and where the tile starts.
        let full = [(0, tile, 0), (1, tile + 9, 0), (1, tile + 9, 3), (0, tile + 9, 2)];
        let short = [(0, tile - 1, 0), (0, 45, 8), (0, 0, 0), (0, 5, 6), (0, 5, usize::MAX)];
        for (skew, len, start) in full.into_iter().chain(short) {
            let case = format!("{name}, {threads} threads, {start} of {len} items at {skew}");
            let items: Vec<T> = random(len, |rng| rng.random());
            let padding: T = random(1, |rng| rng.random())[0];
            let buffers = [(); 2].map(|()| upload(stream, &padded(skew, &items)));
            let sources = buffers.each_ref().map(|all| all.slice(skew..skew + len).unwrap());
            let [global, reference] = [(); 2].map(|()| poisoned::<[[T; N]; 2]>(stream, threads));
            let arguments: [&dyn Argument; 6] =
                [&sources[0], &sources[1], &start, &padding, &global, &reference];
            kernels.run(&format!("load_{name}"), shape, &arguments);
            let item = |place| *items.get(start.saturating_add(place)).unwrap_or(&padding);
            let expected: Vec<_> = places.iter().map(|own| own.map(|run| run.map(item))).collect();
            assert_front(&global, &expected, &case);
            assert_front(&reference, &expected, &case);

            let items: Vec<T> = random(tile, |rng| rng.random());
            let targets = [(); 2].map(|()| poisoned::<T>(stream, skew + len + N));
            let [blocked, striped] = [0, 1].map(|at| targets[at].slice(skew..skew + len).unwrap());
            let arguments: [&dyn Argument; 4] =
                [&upload::<[T; N]>(stream, items.as_chunks().0), &start, &blocked, &striped];
            kernels.run(&format!("store_{name}"), shape, &arguments);
            for (arrangement, target) in targets.iter().enumerate() {
                let mut expected = vec![poison(); skew + len];
                for (place, &item) in places.iter().flat_map(|own| own[arrangement]).zip(&items) {
                    if start.saturating_add(place) < len {
                        expected[skew + start + place] = item;
                    }
                }
                assert_front(target, &expected, &case);
            }
        }
    }
}

fn loads_and_stores_follow_their_arrangement_and_stop_at_the_end(stream: &Stream) {
    let kernels = Kernels::new(stream);
    check_moves::<u8, 4>(&kernels, stream, "bytes");
    check_moves::<u32, 8>(&kernels, stream, "words");
    check_moves::<[u32; 2], 3>(&kernels, stream, "pairs");

    let loaded = poisoned::<[u32; 2]>(stream, 3);
    kernels.run("load_local", Launch::linear(1, 3), &[&2_usize, &loaded]);
    assert_eq!(loaded.to_vec().unwrap(), [[6, 8], [10, 0], [0, 0]]);
}
on_each_device!(loads_and_stores_follow_their_arrangement_and_stop_at_the_end, one_emulator);

fn each_item_meets_its_predecessor_across_threads_warps_and_tiles(stream: &Stream) {
    let kernels = Kernels::new(stream);
    for (shape, threads) in blocks() {
        for len in [0, 1, 2 * threads, 5 * threads + 1] {
            let items: Vec<[u8; 3]> = random(len, |rng| rng.random());
            let pairs = poisoned::<[[u8; 3]; 2]>(stream, len);
            kernels.run("predecessors", shape, &[&upload(stream, &items), &pairs]);
            let before = |at: usize| if at == 0 { [0; 3] } else { items[at - 1] };
            let expected: Vec<_> = (0..len).map(|at| [before(at), items[at]]).collect();
            assert_front(&pairs, &expected, format_args!("{len} items, {threads} threads"));
        }
    }
}
on_each_device!(each_item_meets_its_predecessor_across_threads_warps_and_tiles, two_emulators);

fn a_histogram_skips_items_adds_up_tiles_and_starts_afresh(stream: &Stream) {
    let kernels = Kernels::new(stream);
    for ((shape, threads), bins) in blocks().zip([300, 1, 256, 7, 300]) {
        let tile = 4 * threads;
        for len in [0, 3 * tile + 77] {
            let items = random(len, |rng| match rng.random_ratio(1, 5) {
                true => u16::MAX,
                false => rng.random_range(0..bins as u16),
            });
            let (mut counts, mut expected) = (vec![0_u32; bins], Vec::new());
            for (index, items) in items.chunks(tile).chain([&[][..]]).enumerate() {
                if index % 3 == 0 {
                    counts.fill(0);
                }
                for &item in items.iter().filter(|&&item| item != u16::MAX) {
                    counts[usize::from(item)] += 1;
                }
                expected.extend(&counts);
            }
            let history = poisoned::<u32>(stream, expected.len());
            kernels.run("histograms", shape, &[&upload(stream, &items), &bins, &history]);
            assert_front(&history, &expected, format_args!("{len} items, {threads} threads"));
        }
    }
}
on_each_device!(a_histogram_skips_items_adds_up_tiles_and_starts_afresh, two_emulators);

/// What the reference sort knows of a key.
trait Key: Pod + Debug {
    const WIDTH: u32 = 8 * size_of::<Self>() as u32;
    const IS_FLOAT: bool;

    /// The ends of its order, and both zeros.
    fn special() -> Vec<Self>;
    fn ascending(&self, other: &Self) -> Ordering;

    /// Its bits from `start` to `end`, as a range of bits compares them.
    fn field(&self, start: u32, end: u32) -> u128 {
        let bits = bytes_of(self).iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let sign = 1 << (Self::WIDTH - 1);
        let ordered = if Self::IS_FLOAT && bits & sign != 0 { !bits } else { bits ^ sign };
        (ordered % (1 << end)) >> start
    }
}

impl Key for i8 {
    const IS_FLOAT: bool = false;

    fn special() -> Vec<Self> {
        vec![Self::MIN, 0, Self::MAX]
    }

    fn ascending(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }
}

macro_rules! floats {
    ($($type:ident),*) => {$(
        impl Key for $type {
            const IS_FLOAT: bool = true;

            fn special() -> Vec<Self> {
                let [sign, inf] = [1 << (Self::WIDTH - 1), Self::INFINITY.to_bits()];
                let magnitudes = [0, inf, inf + 1, !sign].into_iter();
                magnitudes.flat_map(|bits| [bits, bits | sign]).map(Self::from_bits).collect()
            }

            fn ascending(&self, other: &Self) -> Ordering {
                let is_negative_nan = |key: &Self| key.is_nan() && key.is_sign_negative();
                is_negative_nan(self).cmp(&is_negative_nan(other)).then(self.total_cmp(other))
            }
        }
    )*};
}
floats!(f16, bf16, f32, f64);

/// Sorts tiles of `N` keys a thread with the kernel `name`. It takes `option` last, or else values.
fn check_sort<K: Key, V: Pod + Debug, const N: usize>(
    stream: &Stream,
    (name, option): (&str, Option<u32>),
    scratch_of_warp: usize,
) {
    let (kernels, bits, special) = (Kernels::new(stream), K::WIDTH, K::special());
    // Whether it descends, and the bits that count. The larger blocks take fewer passes.
    let orders: [&[[u32; 3]]; 5] = [
        &[[0, 0, bits], [1, 0, bits], [0, 3, 3], [0, 1, bits]],
        &[[1, 0, bits], [0, 0, 3]],
        &[[0, 0, bits]],
        &[[1, bits / 2 - 2, (bits / 2 + 9).min(bits)]],
        &[[1, bits.saturating_sub(9), bits]],
    ];
    for ((shape, threads), orders) in blocks().zip(orders) {
        let shape = shape.with_shared_bytes(threads / 32 * scratch_of_warp);
        let (tile, len) = (threads * N, threads * N + threads * N / 3);
        let items: Vec<(K, V)> = random(len, |rng| {
            let bytes: [u8; 32] = rng.random();
            let key = match rng.random_ratio(1, 3) {
                true => special[rng.random_range(..special.len())],
                false => bytemuck::pod_read_unaligned(&bytes[..size_of::<K>()]),
            };
            (key, bytemuck::pod_read_unaligned(&bytes[8..][..size_of::<V>()]))
        });
        for order @ &[is_descending, start, end] in orders {
            let ascending = |a: &K, b: &K| match end - start == bits {
                true => a.ascending(b),
                false => a.field(start, end).cmp(&b.field(start, end)),
            };
            let mut sorted = items.clone();
            for tile in sorted.chunks_mut(tile) {
                tile.sort_by(|(a, _), (b, _)| match is_descending {
                    0 => ascending(a, b),
                    _ => ascending(b, a),
                });
            }
            let (sorted_keys, sorted_values): (Vec<K>, Vec<V>) = sorted.into_iter().unzip();
            let (keys, values): (Vec<K>, Vec<V>) = items.iter().copied().unzip();
            let (keys, case) = (upload(stream, &keys), format!("{threads} threads, {order:?}"));
            if size_of::<V>() > 0 {
                let values = upload(stream, &values);
                kernels.run(name, shape, &[&keys, order, &values]);
                assert_same(&values.to_vec().unwrap(), &sorted_values, &case);
            } else if let Some(option) = option {
                kernels.run(name, shape, &[&keys, order, &option]);
            } else {
                kernels.run(name, shape, &[&keys, order]);
            }
            assert_same(&keys.to_vec().unwrap(), &sorted_keys, &case);
        }
    }
}

fn a_radix_sort_orders_floats_with_their_zeros_and_nans(stream: &Stream) {
    check_sort::<f32, (), 4>(stream, ("sort_f32", None), 0);
    let scratch = size_of::<RadixScratch<u16, 1>>();
    check_sort::<f16, (), 1>(stream, ("sort_halves", Some(0)), scratch);
    check_sort::<bf16, (), 1>(stream, ("sort_halves", Some(1)), scratch);
}
on_each_device!(a_radix_sort_orders_floats_with_their_zeros_and_nans, two_emulators);

fn a_radix_sort_of_pairs_is_stable(stream: &Stream) {
    let scratch = size_of::<RadixScratch<i8, 3, [u32; 3]>>();
    check_sort::<i8, [u32; 3], 3>(stream, ("sort_i8_pairs", None), scratch);
    let scratch = size_of::<RadixScratch<f64, 2, [u16; 3]>>();
    check_sort::<f64, [u16; 3], 2>(stream, ("sort_f64_pairs", None), scratch);
}
on_each_device!(a_radix_sort_of_pairs_is_stable, two_emulators);

fn two_sorts_in_a_row_make_one_in_each_block_of_a_grid(stream: &Stream) {
    let kernels = Kernels::new(stream);
    for threads in [32, 160] {
        let tile = 16 * threads;
        // Few keys, so that there are runs, and one of them is the padding.
        let items = random(2 * tile + 77, |rng| u32::MAX - rng.random_range(0..200) * 0x0101_0101);
        let (keys, heads) = (upload(stream, &items), poisoned::<u8>(stream, items.len() + 16));
        let own_heads = heads.slice(0..items.len()).unwrap();
        kernels.run("sort_twice", Launch::linear(3, threads as u32), &[&keys, &own_heads]);
        let mut sorted = items;
        sorted.chunks_mut(tile).for_each(<[u32]>::sort);
        let is_head = |at: usize| at.is_multiple_of(tile) || sorted[at - 1] != sorted[at];
        let expected: Vec<u8> = (0..sorted.len()).map(|at| is_head(at).into()).collect();
        assert_front(&keys, &sorted, format_args!("keys, {threads} threads"));
        assert_front(&heads, &expected, format_args!("heads, {threads} threads"));
    }
}
on_each_device!(two_sorts_in_a_row_make_one_in_each_block_of_a_grid, two_emulators);

#[test]
fn misuse_stops_the_launch() {
    let stream = Device::checking(0).stream().unwrap();
    let kernels = Kernels::new(&stream);
    let (halves, floats) = (upload(&stream, &[7_u16; 64]), upload(&stream, &[7_f32; 64]));
    let (triples, pairs) = (upload(&stream, &[[7_u8; 3]; 64]), poisoned::<[u8; 6]>(&stream, 64));
    let scratch = size_of::<RadixScratch<u16, 1>>();
    let shape = |threads, bytes| Launch::linear(1, threads).with_shared_bytes(bytes);
    let cases: [(&str, Launch, &[&dyn Argument]); 6] = [
        ("sort_halves", shape(64, 2 * scratch - 1), &[&halves, &[0_u32, 0, 16], &0_u32]),
        ("sort_f32", shape(48, 0), &[&floats, &[0_u32, 0, 32]]),
        ("sort_f32", shape(32, 0), &[&floats, &[0_u32, 0, 33]]),
        ("sort_f32", shape(32, 0), &[&floats, &[0_u32, 9, 8]]),
        ("histograms", shape(32, 0), &[&halves, &7_usize, &poisoned::<u32>(&stream, 64)]),
        ("predecessors", shape(48, 0), &[&triples, &pairs]),
    ];
    for (name, shape, arguments) in cases {
        let error = kernels.try_run(name, shape, arguments).unwrap_err().to_string();
        assert!(error.contains("error[trap]"), "{name}: {error}");
    }
}

#[test]
fn tiles_stay_in_registers_and_move_in_vectors() {
    let kernel = |name: &str| PTX.split(".entry ").find(|kernel| kernel.starts_with(name)).unwrap();
    let moves = ["load_bytes", "load_words", "load_pairs", "store_bytes", "store_words"];
    let sorts = ["sort_f32", "sort_halves", "sort_i8_pairs", "sort_f64_pairs", "sort_twice"];
    for name in [&moves[..], &sorts, &["store_pairs", "predecessors", "histograms"]].concat() {
        assert!(!kernel(name).contains(".local"), "{name}");
    }
    // Two from each kind of slice.
    let loads = kernel("load_words").lines().filter(|line| line.starts_with("ld."));
    assert_eq!(loads.filter(|line| line.contains(".v") && !line.contains(".param")).count(), 4);
    assert_eq!(kernel("store_words").matches("st.global.v4").count(), 2);
}
