//! The scan, the reduction, and the kernels that are built on them.

use warpwise_kernels::__private::conversion::Unchanged;
use warpwise_kernels::__private::select::RunHeads;
use warpwise_kernels::__private::{
    RETAG_PERIOD, histogram, positions, reduce, scan, segments, select,
};

use super::{BARRIERS, SumU32, Work, code, items, scrambled, survivors, survivors_of};
use crate::backend::Code;
use crate::{
    Buffer, FlagIndices, Histogram, Reduce, Result, RunLengths, Scan, SegmentedReduce,
    SegmentedScan, Stream, Sum, Unique,
};

#[test]
fn scan() {
    let survivors = survivors(code::<scan::entry::Scan<SumU32, Unchanged>>(), 4, |stream| {
        let mut items = scrambled(stream, 33 * 16_384 + 1)?;
        let mut scan = Scan::new(stream, Sum, items.len())?;
        // In the short one, retagging comes to a word before its tile has published it.
        [2 * 16_384, items.len()].into_iter().zip(1..).try_for_each(|(len, period)| {
            crate::tests::epoch::skip_to_epoch(&scan, period * RETAG_PERIOD);
            scan.inclusive_in_place(items.slice_mut(..len)?)
        })
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn reduce() {
    let survivors = survivors(code::<reduce::entry::Reduce<SumU32, Unchanged>>(), 4, |stream| {
        Reduce::new(stream, Sum, 20_000)?.run(&scrambled(stream, 20_000)?).map(drop)
    });
    assert_eq!(survivors, [""; 0]);
}

/// Their orderings are those of the scan's look-back.
#[test]
fn the_barriers_of_the_pipelines() {
    const LEN: u32 = 9000;
    fn tens(stream: &Stream) -> Result<Buffer<u32>> {
        Buffer::from_slice(stream, &(0..=LEN).step_by(10).collect::<Vec<_>>())
    }
    let pipelines: [(Code<'static>, Work); 7] = [
        (
            code::<positions::entry::Positions<u8>>(),
            (4, |stream| {
                let (flags, len) = (Buffer::from_slice(stream, &[1u8; 4 * LEN as usize])?, 4 * LEN);
                FlagIndices::new(stream, flags.len())?.run(&flags, &mut scrambled(stream, len)?)
            }),
        ),
        (
            code::<segments::entry::TinyScan<SumU32, Unchanged>>(),
            (4, |stream| {
                SegmentedScan::new(stream, Sum, 900, 90)?
                    .inclusive_in_place(&mut scrambled(stream, 900)?, tens(stream)?.slice(..=90)?)
            }),
        ),
        (
            code::<select::entry::Select<u32, RunHeads>>(),
            (4, |stream| {
                Unique::new(stream, LEN as usize)?
                    .run(&scrambled(stream, LEN)?, &mut scrambled(stream, LEN)?)
            }),
        ),
        (
            code::<histogram::entry::Histogram<u32>>(),
            (4, |stream| {
                let mut counts = Buffer::zeroed(stream, 100)?;
                Histogram::even(stream, 0.0, 3e8, 100)?.run(&scrambled(stream, LEN)?, &mut counts)
            }),
        ),
        (
            code::<segments::entry::ByKey<u32, SumU32, Unchanged>>(),
            (4, |stream| {
                let (mut keys, mut lengths) = (scrambled(stream, LEN)?, scrambled(stream, LEN)?);
                RunLengths::new(stream, LEN as usize)?.run(
                    &scrambled(stream, LEN)?,
                    &mut keys,
                    &mut lengths,
                )
            }),
        ),
        (
            code::<segments::entry::Scan<SumU32, Unchanged>>(),
            (4, |stream| {
                let (mut plan, mut keys) = (
                    SegmentedScan::new(stream, Sum, LEN as usize, LEN as usize)?,
                    scrambled(stream, LEN)?,
                );
                plan.inclusive_in_place(&mut keys, &tens(stream)?)?;
                plan.inclusive_in_place(&mut keys, &items(stream, LEN + 1, |index| index)?)
            }),
        ),
        (
            code::<segments::entry::Reduce<SumU32, Unchanged>>(),
            (4, |stream| {
                let mut plan = SegmentedReduce::new(stream, Sum, LEN as usize, 900)?;
                let (items, tens) = (scrambled(stream, LEN)?, tens(stream)?);
                plan.run(&items, &tens, &mut scrambled(stream, 900)?)?;
                plan.run(&items, tens.slice(..10)?, &mut scrambled(stream, 9)?)
            }),
        ),
    ];
    for (kernel, work) in pipelines {
        assert_eq!(survivors_of(BARRIERS, kernel, work), [""; 0], "{}", kernel.name);
    }
}
