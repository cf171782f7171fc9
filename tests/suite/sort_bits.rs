//! Sorting by a range of a key's bits.

use std::ops::Range;

use warpwise::{Error, Order, Sort, Stream};

use crate::devices::{for_each_type, on_each_device};
use crate::reference::Item;
use crate::sort_check::Case;
use crate::support::{random, upload};

fn is_stable_in_the_other_bits<K: Item>(stream: &Stream) {
    let width = 8 * size_of::<K>() as u32;
    let ranges = [0..0, 9..9, 0..1, 3..14, 8..16, width - 1..width, width - 11..width];
    let lengths = if stream.device().info().is_emulator { [100, 3001] } else { [100, 1_000_003] };
    for (number, bits) in ranges.into_iter().enumerate() {
        for len in lengths {
            let mut case = Case::new(stream, random(len, |rng| K::any(rng, true)));
            case.order = [Order::Ascending, Order::Descending][number % 2];
            (case.bits, case.is_in_place) = (bits.clone(), number % 3 == 0);
            case.keys_alone();
            case.pairs::<u32>();
        }
    }
}
for_each_type!(is_stable_in_the_other_bits: u32 i32 f32 u64 f64);

fn a_bad_range_is_refused_and_changes_nothing(stream: &Stream) {
    let mut plan = Sort::<u32>::new(stream, 4).unwrap();
    let sorted = |plan: &mut Sort<u32>| {
        let mut keys = upload(stream, &[0x12, 0x31, 0x02, 0x21]);
        plan.run_in_place(&mut keys, Order::Ascending).unwrap();
        keys.to_vec().unwrap()
    };
    plan.set_bits(..=3).unwrap();
    let error = plan.set_bits(8..33).unwrap_err();
    assert!(matches!(error, Error::BadBits { start: 8, end: 33, key_bits: 32, .. }), "{error}");
    assert!(plan.set_bits(Range { start: 5, end: 4 }).is_err());
    assert!(plan.set_bits(..=u32::MAX).is_err());
    assert_eq!(sorted(&mut plan), [0x31, 0x21, 0x12, 0x02]);

    plan.set_bits(..).unwrap();
    assert_eq!(sorted(&mut plan), [0x02, 0x12, 0x21, 0x31]);
}
on_each_device!(a_bad_range_is_refused_and_changes_nothing);
