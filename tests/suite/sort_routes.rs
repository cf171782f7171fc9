//! Keys that are shaped to take each route of the sort, with values of each width.

use rand::RngExt;
use rand::rngs::SmallRng;
use warpwise::{Order, Sort, SortPairs, Stream};
use warpwise_kernels::tuning::{SWEEP_MAX_THREADS, Shape};

use crate::calls;
use crate::devices::on_each_device;
use crate::reference::{self, Item, gather};
use crate::support::{assert_same, poison, random, upload};

/// Makes the top 32 bits of a key.
type TopBits = fn(&mut SmallRng) -> u32;

/// A wide key has 32 more bits: random, or zero if the flag is off.
const SHAPES: [(&str, bool, TopBits); 7] = [
    ("one pass, whose buckets are the windows", true, |rng| rng.random()),
    ("two passes, and a search for the windows", true, |rng| rng.random::<u32>() & 0x01ff_ffff),
    ("crowded windows", true, |rng| rng.random::<u32>() & 0xff80_0103),
    ("windows too long for shared memory", true, |rng| {
        // The top three bytes look independent, and are not.
        let heavy = rng.random_ratio(1, 2);
        if heavy { 0x0505_0000 | rng.random::<u32>() >> 16 } else { rng.random() }
    }),
    ("an odd number of passes", false, |rng| rng.random::<u32>() & 0x0100_0101),
    ("constant top bytes", false, |rng| rng.random::<u32>() >> 16),
    ("no byte that differs", false, |_| 7),
];

fn check<K: Item>(stream: &Stream, keys: Vec<K>, case: &str) {
    let (len, order) = (keys.len(), Order::Ascending);
    let indices = reference::argsort(&keys, order);
    let sorted = gather(&keys, &indices);
    let (input, mut output) = (upload(stream, &keys), upload(stream, &vec![poison(); len]));
    Sort::new(stream, len).unwrap().run(&input, &mut output, order).unwrap();
    assert_same(&output.to_vec().unwrap(), &sorted, case);
    assert_same(&input.to_vec().unwrap(), &keys, case);

    let (mut input, mut values) = (input, upload(stream, &(0..len as u32).collect::<Vec<_>>()));
    SortPairs::new(stream, len).unwrap().run_in_place(&mut input, &mut values, order).unwrap();
    assert_same(&input.to_vec().unwrap(), &sorted, case);
    assert!(
        values.to_vec().unwrap().into_iter().map(|it| it as usize).eq(indices.iter().copied()),
        "{case}"
    );
    assert_same(&calls::argsort(stream, &keys, order).unwrap(), &indices, case);
}

fn every_route_is_stable(stream: &Stream) {
    let lengths: &[usize] = if stream.device().info().is_emulator {
        &[1500, 34_001]
    } else {
        &[1500, 21_001, 700_001, 5_000_001]
    };
    for (name, has_low_bits, top) in SHAPES {
        for &len in lengths {
            let case = format!("{name}, {len} keys");
            check(stream, random(len, top), &case);
            let low = |rng: &mut SmallRng| if has_low_bits { rng.random::<u32>() } else { 0 };
            check(
                stream,
                random(len, |rng| u64::from(top(rng)) << 32 | u64::from(low(rng))),
                &case,
            );
        }
    }
}
on_each_device!(every_route_is_stable, two_emulators);

/// Lengths of one wave and a bit, and of several, in which blocks share a multiprocessor.
fn paired_blocks_are_stable(stream: &Stream) {
    let wave = stream.device().info().multiprocessors * Shape::sweep(4).tile_len(SWEEP_MAX_THREADS);
    for len in [wave + 1, wave * 3 / 2] {
        let mut keys = random(len, |rng| rng.random::<u32>() & 0x0303);
        let mut values: Vec<u32> = (0..len as u32).collect();
        let expected = gather(&values, &reference::argsort(&keys, Order::Ascending));
        calls::sort_pairs(stream, &mut keys, &mut values, Order::Ascending).unwrap();
        assert_same(&values, &expected, len);
    }
}
on_each_device!(paired_blocks_are_stable, two_emulators);
