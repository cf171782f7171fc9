//! Float sums have the same bits wherever their buffers start.

use rand::RngExt;
use warpwise::{Reduce, ReduceByKey, Scan, SegmentedReduce, SegmentedScan, Stream, Sum};

use crate::devices::on_each_device;
use crate::reference::Item;
use crate::support::{assert_same, padded, poisoned, random, upload};

const LEN: usize = 50_001;

/// The results of every plan that sums, with the input and the output `skew` items into a buffer.
fn all_sums<T: Item>(stream: &Stream, items: &[T], skew: usize) -> Vec<(String, Vec<T>)> {
    let buffer = upload(stream, &padded(skew, items));
    let input = buffer.slice(skew..skew + LEN).unwrap();
    let mut results = Vec::new();
    let mut record =
        |name: String,
         len: usize,
         run: &dyn Fn(warpwise::SliceMut<'_, T>) -> warpwise::Result<()>| {
            let mut output = poisoned(stream, skew + len);
            run(output.slice_mut(skew..).unwrap()).unwrap();
            results.push((name, output.slice(skew..).unwrap().to_vec().unwrap()));
        };
    record("reduce".into(), 1, &|output| Reduce::new(stream, Sum, LEN)?.run_into(input, output));
    record("scan".into(), LEN, &|output| Scan::new(stream, Sum, LEN)?.inclusive(input, output));
    for step in [7, 1001, 20_000] {
        let offsets = upload(stream, &(0..LEN as u32).step_by(step).collect::<Vec<_>>());
        let keys = upload(stream, &(0..LEN).map(|index| (index / step) as u32).collect::<Vec<_>>());
        let segments = offsets.len() - 1;
        record(format!("reduce of segments of {step}"), segments, &|output| {
            SegmentedReduce::new(stream, Sum, LEN, segments)?.run(input, &offsets, output)
        });
        record(format!("scan of segments of {step}"), LEN, &|output| {
            SegmentedScan::new(stream, Sum, LEN, segments)?.inclusive(input, &offsets, output)
        });
        record(format!("reduce of runs of {step}"), LEN, &|output| {
            ReduceByKey::new(stream, Sum, LEN)?.run(
                &keys,
                input,
                &mut poisoned(stream, LEN),
                output,
            )
        });
    }
    results
}

fn check<T: Item>(stream: &Stream, items: &[T]) {
    let aligned = all_sums(stream, items, 0);
    for skew in 1..16 / size_of::<T>() {
        for ((name, found), (_, expected)) in all_sums(stream, items, skew).iter().zip(&aligned) {
            assert_same(found, expected, format_args!("{name}, {skew} items in"));
        }
    }
}

fn sums_that_round_do_not_depend_on_the_address(stream: &Stream) {
    check(stream, &random(LEN, |rng| rng.random_range(-1e3_f32..1e3).powi(3)));
    check(stream, &random(LEN, |rng| rng.random_range(-1e3_f64..1e3).powi(3)));
}
on_each_device!(sums_that_round_do_not_depend_on_the_address, one_plain_emulator);
