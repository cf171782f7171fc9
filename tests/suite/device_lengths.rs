//! Calls that take their length from the device give what a shorter input would.

use warpwise::{
    Argsort, Buffer, Comparison, Error, FlagIndices, Gather, Histogram, Max, Order, Reduce,
    RunLengths, Scan, Select, SortPairs, Stream, Sum, Unique,
};

use crate::devices::on_each_device;
use crate::reference::{Item, argsort, folds, gather};
use crate::support::{assert_front, narrowed, poisoned, random, upload};

/// The first `len` of the items, and behind them memory that the checker would catch a use of.
fn front<T: Item>(stream: &Stream, items: &[T], len: usize) -> Buffer<T> {
    let mut buffer = Buffer::uninitialized(stream, items.len()).unwrap();
    buffer.slice_mut(..len).unwrap().copy_from_host(&items[..len]).unwrap();
    buffer
}

on_each_device!(scans_and_selections, one_emulator);
fn scans_and_selections(stream: &Stream) {
    const LEN: usize = 33_000;
    let all = random(LEN, |rng| u32::summand(rng) % 3);
    let (mut scan, mut reduce) =
        (Scan::new(stream, Max, LEN).unwrap(), Reduce::new(stream, Sum, LEN).unwrap());
    let (mut select, mut runs) = (
        Select::new(stream, Comparison::Less(1), LEN).unwrap(),
        RunLengths::new(stream, LEN).unwrap(),
    );
    let (mut histogram, mut flagged) =
        (Histogram::integers(stream, 0, 1).unwrap(), FlagIndices::new(stream, LEN).unwrap());
    for count in [0, 1, 8192, 16_384, 20_001, u64::MAX] {
        let (items, on_device) = (&all[..LEN.min(count as usize)], upload(stream, &[count]));
        let (input, fresh) = (front(stream, &all, items.len()), || poisoned::<u32>(stream, LEN));
        let mut output = fresh();
        scan.with_len(&on_device).unwrap().inclusive(&input, &mut output).unwrap();
        assert_front(&output, &folds(items, 0, u32::max)[1..], count);
        assert_eq!(scan.total(), Ok(items.iter().copied().max()));
        assert_eq!(reduce.with_len(&on_device).unwrap().run(&input), Ok(items.iter().sum()));

        let (zeros, mut output) = (items.iter().filter(|&&item| item == 0).count(), fresh());
        select.with_len(&on_device).unwrap().run(&input, &mut output).unwrap();
        assert_eq!(select.count(), Ok(zeros));
        assert_front(&output, &vec![0; zeros], count);
        let mut counts = poisoned(stream, 1);
        histogram.with_len(&on_device).unwrap().run(&input, &mut counts).unwrap();
        assert_front(&counts, &[zeros as u64], count);

        let (bytes, mut lengths) =
            (all.iter().map(|&item| item as u8).collect::<Vec<_>>(), fresh());
        let bytes = front(stream, &bytes, items.len());
        runs.with_len(&on_device)
            .unwrap()
            .run(&bytes, &mut poisoned(stream, LEN), &mut lengths)
            .unwrap();
        assert_front(
            &lengths,
            &items.chunk_by(u32::eq).map(|run| run.len() as u32).collect::<Vec<_>>(),
            count,
        );
        let (mut indices, mut set) = (fresh(), fresh());
        flagged.with_len(&on_device).unwrap().run(&bytes, &mut indices).unwrap();
        Gather::new(stream)
            .unwrap()
            .with_len(flagged.count_on_device())
            .unwrap()
            .run(&input, &indices, &mut set)
            .unwrap();
        assert_front(
            &set,
            &items.iter().copied().filter(|&item| item > 0).collect::<Vec<_>>(),
            count,
        );
    }
}

on_each_device!(sorts_by_each_kind_of_launch, one_emulator);
fn sorts_by_each_kind_of_launch(stream: &Stream) {
    let largest = if stream.device().info().is_emulator { 70_000 } else { 9_000_000 };
    for capacity in [200, 20_000, largest] {
        let all = random(capacity, u64::summand);
        let (mut indexer, mut pairs) =
            (Argsort::new(stream, capacity).unwrap(), SortPairs::new(stream, capacity).unwrap());
        for len in [0, 1, 2, 3, 150, capacity / 4 + 1, 0] {
            let (count, order) =
                (upload(stream, &[len as u64]), argsort(&all[..len], Order::Ascending));
            let (mut keys, mut indices) =
                (front(stream, &all, len), poisoned::<u32>(stream, capacity));
            indexer.with_len(&count).unwrap().run(&keys, &mut indices, Order::Ascending).unwrap();
            assert_front(&indices, &narrowed(&order), len);

            let bytes: Vec<u8> = all.iter().map(|&key| key as u8).collect();
            let mut values = upload(stream, &bytes);
            pairs
                .with_len(&count)
                .unwrap()
                .run_in_place(&mut keys, &mut values, Order::Ascending)
                .unwrap();
            assert_eq!(keys.slice(..len).unwrap().to_vec().unwrap(), gather(&all, &order));
            assert_front(&values, &[&gather(&bytes, &order), &bytes[len..]].concat(), len);
        }
    }
}

on_each_device!(a_length_is_for_one_call_even_if_that_fails, one_emulator);
fn a_length_is_for_one_call_even_if_that_fails(stream: &Stream) {
    let (input, one) = (upload(stream, &[1u32, 2, 3]), upload(stream, &[1u64]));
    let (mut unique, mut output) = (Unique::new(stream, 3).unwrap(), poisoned(stream, 3));
    assert!(unique.with_len(&one).unwrap().run(&input, output.slice_mut(1..).unwrap()).is_err());
    unique.run(&input, &mut output).unwrap();
    assert_eq!(unique.count(), Ok(3));
    let two = upload(stream, &[1u64, 1]);
    assert!(matches!(
        unique.with_len(&two),
        Err(Error::LengthMismatch { expected: 1, found: 2, .. })
    ));
}
