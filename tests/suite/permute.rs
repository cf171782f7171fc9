//! Gather, scatter, and the indices of set flags.

use std::fmt::Debug;

use bytemuck::{Pod, bytes_of};
use warpwise::{Error, FlagIndices, Gather, Scatter, Stream};

use crate::devices::on_each_device;
use crate::reference::{Item, gather};
use crate::support::{assert_front, lengths, narrowed, padded, poison, poisoned, random, upload};

fn check<T: Pod + Debug>(stream: &Stream) {
    let (name, size) = (std::any::type_name::<T>(), size_of::<T>());
    let bytes = random(2100 * size, u8::summand);
    let items: Vec<T> =
        (0..2100).map(|at| bytemuck::pod_read_unaligned(&bytes[at * size..][..size])).collect();
    let indices = random(2100, |rng| usize::from(u16::summand(rng)) % 1500);
    let (buffer, on_device) =
        (upload(stream, &padded(1, &items)), upload(stream, &narrowed(&indices)));
    let (input, mut output) = (buffer.slice(1..=2100).unwrap(), poisoned(stream, 2100));
    Gather::new(stream).unwrap().run(input, &on_device, &mut output).unwrap();
    assert_front(&output, &gather(&items, &indices), name);

    let mut output = poisoned(stream, 1600);
    Scatter::new(stream, 1600).unwrap().run(input, &on_device, &mut output).unwrap();
    for (place, found) in output.to_vec().unwrap().iter().enumerate() {
        let mut rivals: Vec<T> =
            (0..2100).filter(|&at| indices[at] == place).map(|at| items[at]).collect();
        rivals.extend(rivals.is_empty().then(poison::<T>));
        assert!(rivals.iter().any(|rival| bytes_of(rival) == bytes_of(found)), "{name} at {place}");
    }
}

on_each_device!(items_of_any_type_move_whole, two_emulators);
fn items_of_any_type_move_whole(stream: &Stream) {
    let checks = [
        check::<()>,
        check::<u8>,
        check::<i16>,
        check::<f32>,
        check::<u64>,
        check::<[u8; 3]>,
        check::<[u32; 2]>,
        check::<[u128; 2]>,
    ];
    checks.iter().for_each(|check| check(stream));
}

on_each_device!(the_first_bad_index_is_reported_and_skipped, one_emulator);
fn the_first_bad_index_is_reported_and_skipped(stream: &Stream) {
    let (items, indices) = (upload(stream, &[5u32, 6, 7, 8]), upload(stream, &[2, 4, u64::MAX, 0]));
    let (mut gather, mut output) = (Gather::new(stream).unwrap(), poisoned(stream, 4));
    assert_eq!(
        gather.run(&items, &indices, &mut output).unwrap_err().to_string(),
        "index 1 lies past the last item"
    );
    assert_front(&output, &[7, poison(), poison(), 5], "gather");

    let (mut scatter, mut output) = (Scatter::new(stream, 4).unwrap(), poisoned(stream, 4));
    scatter.defer_checks(true);
    assert_eq!(scatter.run(&items, &indices, &mut output), Ok(()));
    assert!(matches!(scatter.check(), Err(Error::IndexPastEnd { index: 1, .. })));
    assert_front(&output, &[8, poison(), 5], "scatter");
    assert_eq!(scatter.check(), Ok(()));
}

on_each_device!(set_flags_are_found_in_order, two_emulators);
fn set_flags_are_found_in_order(stream: &Stream) {
    let mut plan = FlagIndices::<u32>::new(stream, 30_000).unwrap();
    for (len, share) in lengths(8192, 256, 3).into_iter().zip([128, 255, 3].into_iter().cycle()) {
        let flags = random(len, |rng| u8::summand(rng).saturating_sub(255 - share));
        let (buffer, mut indices) = (upload(stream, &padded(1, &flags)), poisoned(stream, len));
        plan.run(buffer.slice(1..=len).unwrap(), &mut indices).unwrap();
        let expected: Vec<u32> = (0..len as u32).filter(|&at| flags[at as usize] != 0).collect();
        assert_eq!(plan.count(), Ok(expected.len()));
        assert_front(&indices, &expected, len);
    }
}

#[test]
fn on_host_slices() {
    let mut letters = *b"abc";
    assert_eq!(warpwise::gather(&letters, &[2, 2, 0, 1]), Ok(b"ccab".to_vec()));
    assert!(matches!(warpwise::gather::<u8>(&[], &[0]), Err(Error::IndexPastEnd { index: 0, .. })));
    assert!(warpwise::scatter(b"xy", &[0, 3], &mut letters).is_err());
    assert_eq!((warpwise::scatter(b"z", &[1], &mut letters), &letters), (Ok(()), b"azc"));
    assert_eq!(warpwise::flag_indices(&[0, 9, 0, 1]), Ok(vec![1, 3]));
}
