//! Streams and threads.

use warpwise::{Device, Error, Order, Reduce, Scan, Sort, Stream, Sum};

use crate::devices::on_each_device;
use crate::reference::{Item, folds};
use crate::support::{assert_same, random, upload};

fn a_buffer_is_used_only_on_its_own_stream(stream: &Stream) {
    let (first, second) = (stream, stream.device().stream().unwrap());
    let mut items = upload(first, &[1, 2, 3]);
    let mut reduce = Reduce::new(&second, Sum, 3).unwrap();
    assert!(matches!(reduce.run(&items), Err(Error::WrongStream { .. })));
    items.move_to(&second).unwrap();
    assert_eq!(reduce.run(&items), Ok(6));
    assert_eq!(items.move_to(&Device::emulator().stream().unwrap()), Err(Error::WrongDevice));
}
on_each_device!(a_buffer_is_used_only_on_its_own_stream);

fn threads_share_a_device_and_drop_plans_that_are_still_running(stream: &Stream) {
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                let (stream, len) = (&stream.device().stream().unwrap(), 40_000 + thread);
                let mut keys = random(len, u32::summand);
                let mut buffer = upload(stream, &keys);
                Sort::new(stream, len)
                    .unwrap()
                    .run_in_place(&mut buffer, Order::Ascending)
                    .unwrap();
                Scan::new(stream, Sum, len).unwrap().inclusive_in_place(&mut buffer).unwrap();
                keys.sort_unstable();
                assert_same(&buffer.to_vec().unwrap(), &folds(&keys, 0, u32::plus)[1..], thread);
            });
        }
    });
}
on_each_device!(threads_share_a_device_and_drop_plans_that_are_still_running);
