//! The merge, against a stable sort of both inputs.

use warpwise::{Error, Merge, Order, Stream};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::{Item, argsort, gather, keys};
use crate::support::{assert_front, poisoned, upload};

fn check<T: Item>(stream: &Stream, lens: [usize; 2], distinct: usize, order: Order) {
    let (len, drawn) = (lens[0] + lens[1], keys::<T>(lens[0] + lens[1], distinct));
    let parts =
        [&drawn[..lens[0]], &drawn[lens[0]..]].map(|part| gather(part, &argsort(part, order)));
    let (all, values) =
        (parts.concat(), (0..len).map(|at| [at as u16, 7, (at >> 16) as u16]).collect::<Vec<_>>());
    let [first, second] = parts.map(|part| upload(stream, &part));
    let inputs = [&values[..lens[0]], &values[lens[0]..]].map(|part| upload(stream, part));
    let (mut merged, mut moved) = (poisoned(stream, len), poisoned(stream, len));
    let (mut plan, origins) = (Merge::new(stream, len).unwrap(), argsort(&all, order));
    plan.pairs([&first, &second], inputs.each_ref(), &mut merged, &mut moved, order).unwrap();
    assert_front(&moved, &gather(&values, &origins), format!("{lens:?}"));
    assert_front(&merged, &gather(&all, &origins), format!("{lens:?}"));
}

for_each_type!(a_merge_is_stable on one_emulator: i8 bf16 f32 u64);
fn a_merge_is_stable<T: Item>(stream: &Stream) {
    for lens in [[0, 0], [0, 9], [7000, 0], [1, 1], [6911, 1], [3, 14_000], [9000, 8000]] {
        check::<T>(stream, lens, 40, Order::Ascending);
    }
    check::<T>(stream, [5000, 7001], 100_000, Order::Descending);
}

#[test]
#[ignore = "needs a GPU"]
fn long_inputs() {
    check::<f32>(&crate::devices::gpu(), [9_000_001, 5_000_000], 1 << 22, Order::Ascending);
}

on_each_device!(inputs_out_of_order_write_only_their_own_keys, one_emulator);
fn inputs_out_of_order_write_only_their_own_keys(stream: &Stream) {
    let items: Vec<u32> = keys::<u8>(15_000, 200).into_iter().map(u32::from).collect();
    let (input, mut merged) = (upload(stream, &items), poisoned(stream, 30_000));
    Merge::new(stream, 30_000)
        .unwrap()
        .run([&input, &input], &mut merged, Order::Ascending)
        .unwrap();
    assert!(merged.to_vec().unwrap().iter().all(|&key| key < 256));
}

#[test]
fn on_host_slices() {
    assert_eq!(warpwise::merge([&[9, 2], &[5]], Order::Descending), Ok(vec![9, 5, 2]));
    let merged = warpwise::merge_pairs([&[1, 2], &[1]], [b"ab", b"c"], Order::Ascending);
    assert_eq!(merged, Ok((vec![1, 1, 2], b"acb".to_vec())));
    let wrong = warpwise::merge_pairs([&[1, 2], &[1]], [b"a", b"bc"], Order::Ascending);
    assert!(matches!(wrong, Err(Error::LengthMismatch { .. })));
}
