use rand::RngExt;
use warpwise::{Argsort, Element, Order, Sort, SortPairs, Stream};
use warpwise_kernels::__private::sort::tuning::{
    SWEEP_MAX_THREADS, SWEEP_MIN_THREADS, TINY_BLOCKS, sweep_rows,
};

use crate::calls;
use crate::devices::{for_each_type, on_each_device};
use crate::reference::{self, Item, gather};
use crate::support::{assert_same, padded, poison, random, upload};

const ORDERS: [Order; 2] = [Order::Ascending, Order::Descending];

/// Either side of the longest tiny input, and then several tiles.
fn lengths(stream: &Stream) -> Vec<usize> {
    let tiny = stream.device().info().multiprocessors * TINY_BLOCKS as usize * 32;
    vec![0, 1, 31, 32, 33, tiny, tiny + 1, 2047, 2048, 2049, 9001]
}

/// Keys of any bits but NaN's, each occurring about eight times.
fn repeating_keys<K: Item>(len: usize) -> Vec<K> {
    let distinct = random(len / 8 + 1, |rng| K::any(rng, false));
    random(len, |rng| distinct[rng.random_range(0..distinct.len())])
}

fn keys<K: Item>(stream: &Stream) {
    for len in lengths(stream) {
        for order in ORDERS {
            let mut keys = random(len, |rng| K::any(rng, false));
            let expected = gather(&keys, &reference::argsort(&keys, order));
            calls::sort(stream, &mut keys, order).unwrap();
            assert_same(&keys, &expected, format!("{order:?}"));
        }
    }
}
for_each_type!(keys);

fn check_pairs<K: Item, V: Item>(stream: &Stream) {
    for (len, order) in lengths(stream).into_iter().zip(ORDERS.into_iter().cycle()) {
        let (mut keys, mut values) =
            (repeating_keys::<K>(len), random(len, |rng| V::any(rng, true)));
        let indices = reference::argsort(&keys, order);
        let expected = (gather(&keys, &indices), gather(&values, &indices));
        calls::sort_pairs(stream, &mut keys, &mut values, order).unwrap();
        assert_same(&keys, &expected.0, format!("{order:?} keys"));
        assert_same(&values, &expected.1, format!("{order:?} values"));
    }
}

fn pairs_are_stable<K: Item>(stream: &Stream) {
    check_pairs::<K, f32>(stream);
    check_pairs::<K, i64>(stream);
}
for_each_type!(pairs_are_stable);

fn argsort_is_stable_and_leaves_the_keys<K: Item>(stream: &Stream) {
    for len in [0, 1, 33, 5003] {
        let keys = repeating_keys::<K>(len);
        let input = upload(stream, &keys);
        let mut narrow = upload(stream, &vec![poison::<u32>(); len]);
        let mut argsort = Argsort::new(stream, len).unwrap();
        for order in ORDERS {
            let expected = reference::argsort(&keys, order);
            assert_same(
                &calls::argsort(stream, &keys, order).unwrap(),
                &expected,
                format!("{order:?}"),
            );
            argsort.run(&input, &mut narrow, order).unwrap();
            assert!(narrow.to_vec().unwrap().into_iter().map(|index| index as usize).eq(expected));
        }
        assert_same(&input.to_vec().unwrap(), &keys, "the keys");
    }
}
for_each_type!(argsort_is_stable_and_leaves_the_keys);

/// NVIDIA/cccl#8838.
fn any_offset<K: Item>(stream: &Stream) {
    let len = 5001;
    let (keys, values) = (repeating_keys::<K>(len), random(len, u32::summand));
    let indices = reference::argsort(&keys, Order::Ascending);
    let mut sort = SortPairs::new(stream, len).unwrap();
    for (from, to) in [(1, 0), (0, 1), (3, 2)] {
        let inputs = (upload(stream, &padded(from, &keys)), upload(stream, &padded(from, &values)));
        let mut outputs =
            (padded_poison::<K>(stream, to, len), padded_poison::<u32>(stream, to, len));
        sort.run(
            inputs.0.slice(from..from + len).unwrap(),
            inputs.1.slice(from..from + len).unwrap(),
            outputs.0.slice_mut(to..to + len).unwrap(),
            outputs.1.slice_mut(to..to + len).unwrap(),
            Order::Ascending,
        )
        .unwrap();
        assert_same(&outputs.0.to_vec().unwrap(), &padded(to, &gather(&keys, &indices)), "keys");
        assert_same(
            &outputs.1.to_vec().unwrap(),
            &padded(to, &gather(&values, &indices)),
            "values",
        );
        assert_same(&inputs.0.to_vec().unwrap(), &padded(from, &keys), "the input");
    }
}
for_each_type!(any_offset);

fn padded_poison<T: Element>(stream: &Stream, before: usize, len: usize) -> warpwise::Buffer<T> {
    upload(stream, &padded(before, &vec![poison(); len]))
}

/// pytorch/pytorch#190781.
fn every_nan_sorts_last_with_its_bits<K: Item>(stream: &Stream) {
    let keys = random(5000, |rng| K::any(rng, true));
    let bits = |keys: &[K]| {
        let mut bits: Vec<Vec<u8>> =
            keys.iter().map(|key| bytemuck::bytes_of(key).to_vec()).collect();
        bits.sort();
        bits
    };
    let (mut ascending, mut descending) = (keys.clone(), keys.clone());
    calls::sort(stream, &mut ascending, Order::Ascending).unwrap();
    calls::sort(stream, &mut descending, Order::Descending).unwrap();
    assert!(
        ascending.is_sorted_by(|a, b| a.order(*b).is_le()) && ascending[keys.len() - 1].is_nan()
    );
    assert!(bits(&ascending) == bits(&keys));
    descending.reverse();
    assert_same(&descending, &ascending, "descending");
}
for_each_type!(every_nan_sorts_last_with_its_bits: f32 f64);

fn skewed_keys_with_one_plan(stream: &Stream) {
    let capacity = 50_000;
    let mut sort = Sort::new(stream, capacity).unwrap();
    let inputs: [Vec<u32>; 6] = [
        vec![u32::MAX; capacity],
        vec![0; 100],
        (0..capacity as u32).collect(),
        (0..20_000).rev().collect(),
        random(capacity, |rng| rng.random_range(0..3) * 0x4141_4141),
        random(capacity, |rng| rng.random::<u32>() & rng.random::<u32>() & rng.random::<u32>()),
    ];
    for (case, mut keys) in inputs.into_iter().enumerate() {
        let mut output = upload(stream, &vec![poison(); keys.len()]);
        sort.run(&upload(stream, &keys), &mut output, Order::Ascending).unwrap();
        keys.sort_unstable();
        assert_same(&output.to_vec().unwrap(), &keys, case);
    }
}
on_each_device!(skewed_keys_with_one_plan);

fn larger_blocks_are_stable(stream: &Stream) {
    let multiprocessors = stream.device().info().multiprocessors;
    // An odd number of warps, and then the most there can be.
    for threads in [SWEEP_MIN_THREADS + 64, SWEEP_MAX_THREADS] {
        let len = multiprocessors * sweep_rows(8, 0) * threads as usize + 1;
        let keys = repeating_keys::<f32>(len);
        let expected = reference::argsort(&keys, Order::Descending);
        assert_same(&calls::argsort(stream, &keys, Order::Descending).unwrap(), &expected, len);
    }
}
on_each_device!(larger_blocks_are_stable);

/// The shared memory of sm_86 and of sm_80.
#[test]
fn the_blocks_of_other_cards_are_stable() {
    for shared_kb in [99, 163] {
        larger_blocks_are_stable(&crate::devices::checking(0, shared_kb));
    }
}
