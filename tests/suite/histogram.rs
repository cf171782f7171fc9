use rand::RngExt;
use warpwise::{Error, Histogram, Stream};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::Item;
use crate::support::{assert_same, padded, poisoned, random, upload};

/// An item near an `f64`, and back.
pub trait Real: Item {
    fn near(value: f64) -> [Self; 3];
    fn value(self) -> f64;
}

macro_rules! real {
    ($($type:ty: $down:expr, $up:expr;)*) => {$(
        impl Real for $type {
            fn near(value: f64) -> [Self; 3] {
                [$down(value as Self), value as Self, $up(value as Self)]
            }
            fn value(self) -> f64 {
                self as f64
            }
        }
    )*};
}

real! {
    u32: |it: u32| it.wrapping_sub(1), |it: u32| it.wrapping_add(1);
    i64: |it: i64| it.wrapping_sub(1), |it: i64| it.wrapping_add(1);
    f32: f32::next_down, f32::next_up;
    f64: f64::next_down, f64::next_up;
}

fn counts<T: Item>(stream: &Stream, mut plan: Histogram<T>, items: &[T]) -> Vec<u64> {
    let (skip, mut counts) = (items.len() % 2, poisoned(stream, plan.bins()));
    let input = upload(stream, &padded(skip, items));
    plan.run(input.slice(skip..skip + items.len()).unwrap(), &mut counts).unwrap();
    counts.to_vec().unwrap()
}

fn items_at_and_beside_each_edge<T: Real>(stream: &Stream) {
    let even =
        |low: f64, step: f64, bins: u32| (0..=bins).map(move |it| low + f64::from(it) * step);
    let cases: [Vec<f64>; 8] = [
        even(0.0, 0.1, 1000).collect(),
        even(-7.0, 1.0, 40).collect(),
        even(-1e18, 3.3e15, 999).collect(),
        even(16_777_000.0, 0.7, 600).collect(),
        vec![f64::NEG_INFINITY, -1.0, 0.0, 0.0, 1e-40, 3.0, 1e300, f64::INFINITY],
        vec![f64::MIN, 0.0, f64::MAX],
        vec![-2.0, -0.0],
        vec![5.0, 5.0],
    ];
    for edges in cases {
        let mut items = random(500, |rng| T::any(rng, true));
        items.extend(edges.iter().flat_map(|&edge| T::near(edge)));
        let bins = edges.len() - 1;
        let mut expected = vec![0; bins];
        for value in items.iter().map(|item| item.value()) {
            if (edges[0]..=edges[bins]).contains(&value) {
                expected[edges[1..bins].partition_point(|&edge| edge <= value)] += 1;
            }
        }
        let plan = Histogram::with_edges(stream, &edges).unwrap();
        assert_same(&counts(stream, plan, &items), &expected, edges[0]);
    }
}
for_each_type!(items_at_and_beside_each_edge: u32 i64 f32 f64);

fn integers_from_two_bins_to_more_than_a_block_holds(stream: &Stream) {
    let long = if stream.device().info().is_emulator { 40_000 } else { 10_000_000 };
    for (bins, spread, len) in
        [(2, 4, long), (4096, 1, 9001), (65_536, 66_000, long + 1), (3, 3, 0)]
    {
        let items = random(len, |rng| rng.random_range(0..spread) - 1);
        let mut expected = vec![0; bins];
        let bins_hit = items.iter().map(|&item: &i32| (item + 1) as usize);
        bins_hit.filter(|&bin| bin < bins).for_each(|bin| expected[bin] += 1);
        let plan = Histogram::integers(stream, -1, bins).unwrap();
        assert_same(&counts(stream, plan, &items), &expected, bins);
    }
    let plan = Histogram::integers(stream, u64::MAX - 1, 3).unwrap();
    assert_eq!(counts(stream, plan, &[u64::MAX, 0]), [0, 1, 0]);
}
on_each_device!(integers_from_two_bins_to_more_than_a_block_holds);

/// The counts are those of NumPy 2.
fn even_bins_have_the_edges_of_numpy(stream: &Stream) {
    let wide = Histogram::even(stream, 0.0, 1.0, 10).unwrap();
    assert_eq!(counts(stream, wide, &[0.3, 0.6, 0.7, 0.8, 1.0]), [0, 0, 1, 0, 0, 1, 1, 0, 1, 1]);
    let narrow = Histogram::even(stream, 0.0, 1.0, 10).unwrap();
    assert_eq!(counts(stream, narrow, &[0.3f32, 0.6, 0.7, 0.9]), [0, 0, 0, 1, 0, 0, 1, 1, 0, 1]);
}
on_each_device!(even_bins_have_the_edges_of_numpy, one_plain_emulator);

#[test]
fn bad_bins_are_named() {
    let stream = &warpwise::Device::emulator().stream().unwrap();
    let reason = |plan: warpwise::Result<Histogram<f32>>| match plan {
        Err(Error::BadBins { reason, .. }) => reason,
        other => panic!("{other:?}"),
    };
    assert_eq!(reason(Histogram::even(stream, 0.0, 1.0, 0)), "there are 0, and 1 to 1048576 work");
    assert!(reason(Histogram::even(stream, 0.0, 1.0, usize::MAX)).contains("1 to 1048576"));
    assert!(reason(Histogram::even(stream, 0.0, f64::NAN, 2)).contains("not a finite, rising"));
    assert!(reason(Histogram::even(stream, 1e9, 1e9 + 1.0, 2)).contains("too narrow"));
    assert_eq!(
        reason(Histogram::with_edges(stream, &[1.0, 0.0])),
        "edge 0 is 1.0, and edge 1 is 0.0"
    );
    assert!(reason(Histogram::with_edges(stream, &[1.0, f64::NAN])).contains("NaN"));
}
