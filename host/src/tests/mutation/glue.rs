//! Searches, merges, and the kernels that only move items.

use warpwise_kernels::__private::{merge, permute, search};

use super::{WEAKENINGS, code, items, scrambled, survivors, survivors_of};
use crate::{Axis, AxisSort, Buffer, Merge, Order, Scatter, Search};

#[test]
fn search() {
    let survivors = survivors(code::<search::entry::Search<u32>>(), 1, |stream| {
        let (keys, queries) =
            (items(stream, 3000, |index| index << 16)?, scrambled(stream, 20_000)?);
        Search::new(stream, keys.len())?.lower_bound(
            &keys,
            &queries,
            &mut scrambled(stream, 20_000)?,
            Order::Ascending,
        )
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn merge() {
    let survivors = survivors(code::<merge::entry::Merge<u32>>(), 1, |stream| {
        let (keys, mut merged) = (items(stream, 3000, |index| index)?, scrambled(stream, 6000)?);
        Merge::new(stream, 6000)?.pairs(
            [&keys; 2],
            [&keys; 2],
            &mut merged,
            &mut scrambled(stream, 6000)?,
            Order::Ascending,
        )
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn transpose() {
    let survivors = survivors(code::<permute::entry::Transpose<u32>>(), 1, |stream| {
        AxisSort::new(stream, Axis::new(&[9000, 2], 0)?)?
            .run_in_place(&mut scrambled(stream, 18_000)?, Order::Ascending)
    });
    assert_eq!(survivors, [""; 0]);
}

/// Repeated indices meet at an item, whose store has a form for each size.
#[test]
fn scatter() {
    let survivors = survivors_of(
        &WEAKENINGS[4..5],
        code::<permute::entry::Scatter>(),
        (1, |stream| {
            let indices = items(stream, 3000, |index| index % 3)?;
            macro_rules! scatter {
            ($($type:ty)*) => {$(
                let zeros = |len| Buffer::<$type>::zeroed(stream, len);
                Scatter::new(stream, 3)?.run(&zeros(3000)?, &indices, &mut zeros(3)?)?;
            )*};
        }
            scatter!(u8 u16 u32 u64 u128);
            Ok(())
        }),
    );
    assert_eq!(survivors, [""; 0]);
}
