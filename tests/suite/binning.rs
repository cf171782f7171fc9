use rand::RngExt;
use warpwise::{Binning, Error, Order, Stream};

use crate::devices::on_each_device;
use crate::reference;
use crate::support::{assert_front, poisoned, random, upload};

fn items_are_grouped_stably(stream: &Stream) {
    let long = if stream.device().info().is_emulator { 9001 } else { 3_000_001 };
    let mut narrow = Binning::<u32>::new(stream, long).unwrap();
    for (len, used, cells) in [(long, 700, 1000), (long, 1, 2), (100, 3000, 3000), (0, 1, 0)] {
        let items = random(len, |rng| rng.random_range(0..used));
        let order = reference::argsort(&items, Order::Ascending);
        let offsets = (0..=cells).map(|cell| order.partition_point(|&index| items[index] < cell));
        let as_u32 =
            |indices: Vec<usize>| indices.into_iter().map(|it| it as u32).collect::<Vec<_>>();
        let mut found = (poisoned(stream, cells as usize + 1), poisoned(stream, len));
        narrow.run(&upload(stream, &items), &mut found.0, &mut found.1).unwrap();
        assert_front(&found.0, &as_u32(offsets.collect()), len);
        assert_front(&found.1, &as_u32(order), len);
    }
}
on_each_device!(items_are_grouped_stably);

fn a_cell_out_of_range_is_named(stream: &Stream) {
    let mut binning = Binning::<u64>::new(stream, 3).unwrap();
    let (mut offsets, mut order) = (poisoned(stream, 3), poisoned(stream, 3));
    let mut run = |cells: [u32; 3]| binning.run(&upload(stream, &cells), &mut offsets, &mut order);
    assert!(matches!(run([0, 2, 1]), Err(Error::NoSuchCell { index: 1, .. })));
    assert!(matches!(run([u32::MAX, 0, 1]), Err(Error::NoSuchCell { index: 0, .. })));
    assert_eq!(run([1, 0, 1]), Ok(()));
    assert_front(&offsets, &[0, 1, 3], "offsets");
}
on_each_device!(a_cell_out_of_range_is_named);
