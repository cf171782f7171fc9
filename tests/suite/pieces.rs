//! Calls on host data that does not fit: under a cap, or on a small device.

use std::sync::{Arc, Mutex};

use rand::RngExt;
use warpwise::__private::{Offload, Ranking, ScanKind};
use warpwise::emulator::{Config, Emulator};
use warpwise::{
    Comparison, Device, Error, Histogram, Max, Min, Order, Stream, Sum, WideningSum, bf16, f16,
};
use warpwise_kernels::Monoid;
use warpwise_test_kernels::MatrixProduct;

use crate::devices::{for_each_type, on_each_device};
use crate::float_order;
use crate::reference::{self, Item, folds, gather};
use crate::support::{assert_same, random};

/// It is prime, so no length of pieces divides it.
const LEN: usize = 30_011;
const ORDERS: [Order; 2] = [Order::Ascending, Order::Descending];

/// A device with a cap, on which every call has to go in pieces.
struct Cramped {
    offload: Offload,
    progress: Arc<Mutex<Vec<f64>>>,
}

impl Cramped {
    fn new(device: &Device, cap: Option<usize>) -> Self {
        let (mut offload, progress) =
            (Offload::new(device).unwrap(), Arc::new(Mutex::new(Vec::new())));
        let heard = Arc::clone(&progress);
        offload.listen(move |part| heard.lock().unwrap().push(part));
        offload.set_memory_cap(cap);
        Self { offload, progress }
    }

    /// With room for less than [`LEN`] items.
    fn of<T>(stream: &Stream) -> Self {
        Self::new(stream.device(), Some(LEN * size_of::<T>() * 3 / 4))
    }

    /// A sort has tables beside its items.
    fn for_sorting<T>(stream: &Stream) -> Self {
        const TABLES: usize = 70_000;
        Self::new(stream.device(), Some(TABLES + LEN * size_of::<T>()))
    }

    #[track_caller]
    fn run<R>(&self, call: impl FnOnce(&Offload) -> warpwise::Result<R>) -> R {
        let result = call(&self.offload).unwrap();
        let progress = std::mem::take(&mut *self.progress.lock().unwrap());
        assert!(progress.len() > 4, "the call did not go in several pieces: {progress:?}");
        assert_eq!((progress[0], progress[progress.len() - 1]), (0.0, 1.0));
        assert!(progress.is_sorted_by(|&a, &b| a < b || a == 1.0), "{progress:?}");
        result
    }
}

fn wide(indices: &[usize]) -> Vec<u64> {
    indices.iter().map(|&index| index as u64).collect()
}

fn sorts_are_stable<T: Item>(stream: &Stream) {
    let cramped = Cramped::for_sorting::<T>(stream);
    for (distinct, order) in
        [(1, Order::Descending), (7, Order::Ascending), (LEN, Order::Descending)]
    {
        let keys = reference::keys::<T>(LEN, distinct);
        let (case, indices) = (format!("{distinct} {order:?}"), reference::argsort(&keys, order));
        let (mut sorted, expected) = (keys.clone(), gather(&keys, &indices));
        cramped.run(|it| it.sort(&mut sorted, order));
        assert_same(&sorted, &expected, &case);
        assert_same(&cramped.run(|it| it.argsort(&keys, order)), &wide(&indices), &case);

        let values = random(LEN, |rng| rng.random::<[u8; 3]>());
        let mut pairs = (keys, values.clone());
        cramped.run(|it| it.sort_pairs(&mut pairs.0, &mut pairs.1, order));
        assert_same(&pairs.0, &expected, &case);
        assert_same(&pairs.1, &gather(&values, &indices), &case);
    }
}
for_each_type!(sorts_are_stable on one_plain_emulator: i8 bf16 u32 f32 i64 f64);

fn keys_that_are_in_order_or_skewed_sort_too(stream: &Stream) {
    let cramped = Cramped::for_sorting::<u64>(stream);
    let rising: Vec<u64> = (0..LEN as u64).map(|index| index / 3).collect();
    let skewed = random(LEN, |rng| rng.random::<u64>().unbounded_shr(rng.random_range(0..80)));
    for (keys, order) in
        [(&rising, Order::Ascending), (&rising, Order::Descending), (&skewed, Order::Ascending)]
    {
        let expected = wide(&reference::argsort(keys, order));
        assert_same(
            &cramped.run(|it| it.argsort(keys, order)),
            &expected,
            format_args!("{order:?}"),
        );
    }
}
on_each_device!(keys_that_are_in_order_or_skewed_sort_too, one_emulator);

fn floats_that_are_equal_by_value_keep_their_order<T: Item>(stream: &Stream) {
    let (keys, sorting, choosing) = (
        float_order::keys::<T>(LEN, 4),
        Cramped::for_sorting::<T>(stream),
        Cramped::of::<T>(stream),
    );
    for (order, floats) in float_order::RANKINGS {
        let (ranking, indices) =
            (Ranking { order, floats }, float_order::argsort(&keys, (order, floats)));
        let check = |(values, places): (Vec<T>, Vec<u64>),
                     [value_count, place_count]: [usize; 2]| {
            assert_same(
                &values,
                &gather(&keys, &indices[..value_count]),
                format_args!("{ranking:?}"),
            );
            assert_same(&places, &wide(&indices[..place_count]), format_args!("{ranking:?}"));
        };
        for counts in [[LEN, 0], [LEN, LEN]] {
            check(sorting.run(|it| it.first_sorted(&keys, ranking, counts)), counts);
        }
        check(choosing.run(|it| it.top_k(&keys, 50, ranking)), [50; 2]);
    }
}
for_each_type!(floats_that_are_equal_by_value_keep_their_order on one_plain_emulator: f16 f64);

fn top_k_is_the_front_of_a_stable_sort(stream: &Stream) {
    let (keys, cramped) = (reference::keys::<i64>(LEN, 40), Cramped::of::<i64>(stream));
    for order in ORDERS {
        let indices = reference::argsort(&keys, order);
        // The last two are too many for a piece to choose them.
        for k in [1, 300, 1000, 9000, LEN] {
            let (values, places) = cramped.run(|it| it.top_k(&keys, k, order.into()));
            assert_same(&values, &gather(&keys, &indices[..k]), k);
            assert_same(&places, &wide(&indices[..k]), k);
        }
    }
    let top = |k| cramped.offload.top_k(&keys, k, Order::Ascending.into());
    assert_eq!(top(0), Ok((vec![], vec![])));
    assert!(matches!(top(LEN + 1), Err(Error::KTooLarge { len: LEN, .. })));
}
on_each_device!(top_k_is_the_front_of_a_stable_sort, one_plain_emulator);

#[test]
fn a_last_piece_of_under_k_items_takes_part() {
    let cramped = Cramped::new(&Device::emulator(), Some(24_000));
    // Some of these lengths end in such a piece, whatever length the pieces have.
    for len in (6000..9000).step_by(190) {
        let keys: Vec<u32> = (0..len).collect();
        let (values, places) = cramped.run(|it| it.top_k(&keys, 200, Order::Descending.into()));
        assert!(values.iter().copied().eq((0..len).rev().take(200)), "{len}");
        assert!(places.into_iter().eq(values.into_iter().map(u64::from)), "{len}");
    }
}

fn scans_and_reductions_carry_their_totals<T: Item>(stream: &Stream) {
    let (items, cramped) = (random(LEN, T::summand), Cramped::of::<T>(stream));
    let sums = folds(&items, T::zeroed(), T::plus);
    assert_same(
        &cramped.run(|it| it.scan(&items, Sum, ScanKind::Inclusive)),
        &sums[1..],
        "inclusive",
    );
    assert_same(
        &cramped.run(|it| it.scan(&items, Sum, ScanKind::Exclusive)),
        &sums[..LEN],
        "exclusive",
    );
    assert_eq!(cramped.run(|it| it.reduce(&items, Sum)), Some(sums[LEN]));

    let items = random(LEN, |rng| T::any(rng, false));
    let least = folds(&items, T::GREATEST, reference::min);
    assert_same(
        &cramped.run(|it| it.scan(&items, Min, ScanKind::Exclusive)),
        &least[..LEN],
        "least",
    );
    let greatest = items.iter().copied().reduce(reference::max);
    assert_eq!(cramped.run(|it| it.reduce(&items, Max)), greatest);
}
for_each_type!(scans_and_reductions_carry_their_totals on one_emulator: u8 i32 f32 u64);

fn half_floats_are_rounded_once(stream: &Stream) {
    // A total that was rounded after each piece would lose most of these.
    let (items, cramped) =
        ([vec![2048.0], vec![1.0 / 8192.0; LEN]].concat(), Cramped::of::<f16>(stream));
    let sums = &folds(&items, 0.0, |sum: f64, item: f64| sum + item)[1..];
    let halves = |numbers: &[f64]| numbers.iter().copied().map(f16::from_f64).collect::<Vec<_>>();
    let found = cramped.run(|it| it.scan(&halves(&items), Sum, ScanKind::Inclusive));
    assert_eq!([found[0], found[LEN / 2], found[LEN]], [2048.0, 2050.0, 2052.0].map(f16::from_f32));
    assert_eq!(cramped.run(|it| it.reduce(&halves(&items), Sum)), Some(halves(sums)[LEN]));

    let ones = vec![bf16::ONE; LEN];
    let counts: Vec<_> = (1..=LEN).map(|count| bf16::from_f32(count as f32)).collect();
    assert_same(&cramped.run(|it| it.scan(&ones, Sum, ScanKind::Inclusive)), &counts, "bf16");
    assert_eq!(cramped.run(|it| it.reduce(&ones, Sum)), Some(counts[LEN - 1]));
    assert_eq!(cramped.run(|it| it.reduce(&ones, WideningSum)), Some(LEN as f32));
}
on_each_device!(half_floats_are_rounded_once, one_emulator);

fn an_operator_that_does_not_commute_takes_the_pieces_in_order(stream: &Stream) {
    // Each has the determinant 1, so no product is 0.
    let items = random(LEN, |rng| [rng.random(), 1, u32::MAX, 0]);
    let (product, cramped) =
        (crate::custom::operator::<MatrixProduct>(), Cramped::of::<[u32; 4]>(stream));
    let expected = folds(&items, MatrixProduct::IDENTITY, MatrixProduct::combine);
    assert_same(
        &cramped.run(|it| it.scan(&items, product, ScanKind::Inclusive)),
        &expected[1..],
        "scan",
    );
    assert_eq!(cramped.run(|it| it.reduce(&items, product)), Some(expected[LEN]));
}
on_each_device!(an_operator_that_does_not_commute_takes_the_pieces_in_order, one_emulator);

fn selections_and_counts_join_their_pieces(stream: &Stream) {
    let (items, cramped) =
        (random(LEN, |rng| rng.random_range(0..100u32)), Cramped::of::<u32>(stream));
    for bound in [0, 30, 100] {
        let expected: (Vec<u32>, Vec<u32>) = items.iter().partition(|&&item| item < bound);
        assert_eq!(cramped.run(|it| it.select(&items, &Comparison::Less(bound), true)), expected);
        assert_eq!(
            cramped.run(|it| it.select(&items, &Comparison::Less(bound), false)),
            (expected.0, vec![])
        );
        let flags: Vec<u8> = items.iter().map(|&item| u8::from(item < bound) * 7).collect();
        let set: Vec<usize> = (0..LEN).filter(|&index| flags[index] != 0).collect();
        assert_eq!(cramped.run(|it| it.flag_indices(&flags)), wide(&set));
    }
    let mut counts = vec![0; 9];
    items
        .iter()
        .filter(|&&item| item <= 90)
        .for_each(|&item| counts[(item as usize / 10).min(8)] += 1);
    assert_eq!(
        cramped.run(|it| it.histogram(&items, |stream| Histogram::even(stream, 0.0, 90.0, 9))),
        counts
    );
}
on_each_device!(selections_and_counts_join_their_pieces, one_emulator);

fn a_run_may_cross_any_number_of_pieces(stream: &Stream) {
    let cramped = Cramped::of::<f32>(stream);
    for run_len in [1, 2, 777, 11_000, LEN] {
        // The zeros are one run, and so are the NaNs.
        let key = |index: usize| match (
            index / run_len,
            if index.is_multiple_of(2) { 1.0 } else { -1.0 },
        ) {
            (0, sign) => 0.0f32.copysign(sign),
            (1, sign) => f32::NAN.copysign(sign),
            (run, _) => run as f32,
        };
        let keys: Vec<f32> = (0..LEN).map(key).collect();
        let firsts: Vec<f32> = keys.chunks(run_len).map(|run| run[0]).collect();
        assert_same(&cramped.run(|it| it.unique(&keys)), &firsts, run_len);
        let found = cramped.run(|it| it.run_lengths(&keys));
        assert_same(&found.0, &firsts, run_len);
        assert!(
            found.1.into_iter().eq(keys.chunks(run_len).map(|run| run.len() as u64)),
            "{run_len}"
        );
    }
}
on_each_device!(a_run_may_cross_any_number_of_pieces, one_emulator);

fn emulator_with(memory_bytes: usize) -> Device {
    let mut config = Config::default();
    config.memory_bytes = memory_bytes;
    Device::from_emulator(Emulator::new(config))
}

#[test]
fn a_small_device_needs_no_cap() {
    let (mut keys, cramped) =
        (random(LEN, |rng| rng.random::<u64>()), Cramped::new(&emulator_with(300_000), None));
    let expected = gather(&keys, &reference::argsort(&keys, Order::Ascending));
    cramped.run(|it| it.sort(&mut keys, Order::Ascending));
    assert_eq!(keys, expected);
}

#[test]
fn what_is_kept_stays_under_the_cap_and_can_be_released() {
    const MEMORY: usize = 1 << 20;
    let device = emulator_with(MEMORY);
    let taken =
        || match warpwise::Buffer::<u8>::uninitialized(&device.stream().unwrap(), 2 * MEMORY) {
            Err(Error::OutOfMemory { free, .. }) => MEMORY - free,
            other => panic!("{other:?}"),
        };
    let offload = Offload::new(&device).unwrap();
    let sum = |len| assert_eq!(offload.reduce(&vec![1u32; len], Sum), Ok(Some(len as u32)));
    sum(50_000);
    let kept = taken();
    assert!(kept >= 200_000);
    sum(40_000);
    assert_eq!(taken(), kept);
    // This fits only in place of what is kept.
    sum(250_000);
    offload.set_memory_cap(Some(100_000));
    for len in [10_000, 20_000, 5_000, 90_000, 1] {
        assert!(taken() <= 100_000, "before {len}");
        sum(len);
    }
    offload.release_memory();
    assert_eq!(taken(), 0);
}

#[test]
fn threads_share_a_cap_by_taking_turns() {
    let offload = Offload::new(&Device::emulator()).unwrap();
    offload.set_memory_cap(Some(10_000));
    std::thread::scope(|scope| {
        for item in 1..5u32 {
            let offload = &offload;
            scope.spawn(move || {
                assert_eq!(offload.reduce(&[item; LEN], Sum), Ok(Some(item * LEN as u32)))
            });
        }
    });
}

#[test]
fn a_cap_that_is_too_small_is_named_and_changes_nothing() {
    let offload = Offload::new(&Device::emulator()).unwrap();
    // The second would have room for pieces, but not for as few as a sort takes.
    for (cap, len) in [(1000, 5000), (250_000, 1 << 26)] {
        offload.set_memory_cap(Some(cap));
        let mut keys = vec![0u32; len];
        keys[0] = 1;
        let error = offload.sort(&mut keys, Order::Ascending).unwrap_err();
        assert!(matches!(error, Error::OverMemoryCap { needed, .. } if needed > cap));
        assert!(error.to_string().starts_with(&format!("the cap on GPU memory is {cap} bytes")));
        assert_eq!(keys[..2], [1, 0]);
    }
}

/// It has a process of its own, since the cap is for all of that.
#[test]
#[cfg(target_os = "linux")]
fn the_one_line_calls_keep_to_the_cap() {
    crate::fake::in_child(
        |child| child,
        || {
            let keys = random(LEN, |rng| rng.random_range(0..1000u64));
            let all = || {
                let (mut sorted, mut pairs) =
                    (keys.clone(), (keys.clone(), (0..LEN).collect::<Vec<_>>()));
                warpwise::sort(&mut sorted, Order::Ascending)?;
                warpwise::sort_pairs(&mut pairs.0, &mut pairs.1, Order::Descending)?;
                let scans =
                    [warpwise::inclusive_scan(&keys, Sum)?, warpwise::exclusive_scan(&keys, Max)?];
                let chosen = (
                    warpwise::select(&keys, Comparison::Less(9))?,
                    warpwise::partition(&keys, Comparison::Equal(9))?,
                );
                let runs = (warpwise::unique(&sorted)?, warpwise::run_lengths(&sorted)?);
                let places = (
                    warpwise::argsort(&keys, Order::Ascending)?,
                    warpwise::top_k(&keys, 99, Order::Descending)?,
                );
                let counts =
                    (warpwise::histogram(&keys, 0.0, 1e3, 7)?, warpwise::reduce(&keys, Min)?);
                let flags = warpwise::flag_indices(bytemuck::cast_slice(&keys))?;
                Ok::<_, Error>((sorted, pairs, scans, chosen, runs, places, counts, flags))
            };
            let median = || warpwise::kth(&keys, &[LEN / 2]);
            warpwise::set_memory_cap(Some(LEN * size_of::<u64>() - 1));
            let capped = all().unwrap();
            assert!(matches!(median(), Err(Error::OverMemoryCap { .. })));
            warpwise::set_memory_cap(None);
            warpwise::release_memory();
            assert!(all().unwrap() == capped);
            assert_eq!(median(), Ok(vec![capped.0[LEN / 2]]));
        },
    );
}
