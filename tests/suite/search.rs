//! Lower and upper bounds, against `partition_point`.

use warpwise::{Order, Search, Stream};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::{Item, argsort, gather, keys};
use crate::support::{assert_front, padded, poisoned, upload};

fn check<T: Item>(stream: &Stream, [len, queries, before]: [usize; 3], order: Order) {
    let all = keys::<T>(len + queries, len + 2);
    let (sorted, queries) = (gather(&all, &argsort(&all[..len], order)), &all[len..]);
    let (buffer, sought) = (upload(stream, &padded(before, &sorted)), upload(stream, queries));
    let (on_device, mut places) =
        (buffer.slice(before..before + len).unwrap(), poisoned::<u32>(stream, queries.len()));
    let compare = |key: &T, query: T| {
        if order == Order::Ascending { key.order(query) } else { query.order(*key) }
    };
    let expected = |is_before: fn(std::cmp::Ordering) -> bool| -> Vec<u32> {
        queries
            .iter()
            .map(|&query| sorted.partition_point(|key| is_before(compare(key, query))) as u32)
            .collect()
    };
    let mut plan = Search::new(stream, len).unwrap();
    plan.lower_bound(on_device, &sought, &mut places, order).unwrap();
    assert_front(&places, &expected(|it| it.is_lt()), len);
    plan.upper_bound(on_device, &sought, &mut places, order).unwrap();
    assert_front(&places, &expected(|it| it.is_le()), len);
}

for_each_type!(bounds_with_each_depth_of_tree_and_with_none on one_emulator: u8 f16 i32 f64);
fn bounds_with_each_depth_of_tree_and_with_none<T: Item>(stream: &Stream) {
    let cases = [
        [0, 5, 0],
        [5, 0, 0],
        [1, 70, 0],
        [1023, 99, 1],
        [1024, 99, 0],
        [9001, 3, 0],
        [9001, 900, 1],
        [65_537, 1100, 0],
    ];
    for (case, order) in
        cases.into_iter().zip([Order::Ascending, Order::Descending].into_iter().cycle())
    {
        check::<T>(stream, case, order);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn many_queries_in_many_keys() {
    let stream = &crate::devices::gpu();
    check::<f32>(stream, [1 << 24, 5_000_000, 0], Order::Ascending);
    check::<u64>(stream, [3_000_001, 1_000_000, 1], Order::Descending);
}

on_each_device!(keys_out_of_order_give_no_place_past_the_end, one_emulator);
fn keys_out_of_order_give_no_place_past_the_end(stream: &Stream) {
    let (items, mut places) =
        (upload(stream, &keys::<u32>(9001, 9000)), poisoned::<u64>(stream, 9001));
    Search::new(stream, 9001)
        .unwrap()
        .upper_bound(&items, &items, &mut places, Order::Ascending)
        .unwrap();
    assert!(places.to_vec().unwrap().iter().all(|&place| place <= 9001));
}

#[test]
fn on_host_slices() {
    let (sorted, queries) = ([-0.0, 0.0, 0.0, 2.0, f32::NAN], [0.0, f32::NAN, -1.0]);
    assert_eq!(warpwise::lower_bound(&sorted, &queries, Order::Ascending), Ok(vec![1, 4, 0]));
    assert_eq!(warpwise::upper_bound(&sorted, &queries, Order::Ascending), Ok(vec![3, 5, 0]));
}
