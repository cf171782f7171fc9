//! The kernels that work on each line of an array: sorts, top-k, ranks, scans and reductions.

use warpwise_kernels::__private::conversion::Unchanged;
use warpwise_kernels::__private::{axis, lines, nth, short_lines, ties, top};

use super::{BARRIERS, SumU32, code, hash, items, scrambled, survivors, survivors_of};
use crate::tests::misleading::misleading;
use crate::{
    ArgReduce, Axis, AxisReduce, AxisScan, AxisSort, AxisSortPairs, AxisTopK, Buffer, FloatOrder,
    Kth, Order, Result, SegmentedSort, SegmentedTopK, Stream, Sum,
};

#[test]
fn classify_segments() {
    let survivors = survivors(code::<lines::entry::Classify>(), 1, |stream| {
        let (mut plan, mut keys) =
            (SegmentedSort::new(stream, 15_250, 5000)?, scrambled(stream, 15_250)?);
        plan.defer_checks(true);
        let good =
            items(stream, 5001, |index| index / 4 * 5 + if index < 2500 { 0 } else { 9000 })?;
        [good, scrambled(stream, 5001)?]
            .iter()
            .try_for_each(|offsets| plan.run_in_place(&mut keys, offsets, Order::Ascending))
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn short_lines() {
    let survivors = survivors(code::<short_lines::entry::Sort<u32>>(), 1, |stream| {
        for (shape, bits) in [([3, 3000], 0x0300_0003), ([100, 90], !0), ([3, 3000], 0xffe0_0003)] {
            let mut keys = items(stream, 9000, |index| hash(index) & bits)?;
            AxisSortPairs::new(stream, Axis::new(&shape, 1)?)?.run_in_place(
                &mut keys,
                &mut scrambled(stream, 9000)?,
                Order::Ascending,
            )?;
        }
        let (rows, mut wide) = (Axis::rows(3, 3000)?, Buffer::<u64>::zeroed(stream, 9000)?);
        AxisSortPairs::new(stream, rows)?.run_in_place(
            &mut scrambled(stream, 9000)?,
            &mut wide,
            Order::Ascending,
        )
    });
    assert_eq!(survivors, [""; 0]);
}

/// One warp has each of the short lines, and a block the long one.
#[test]
fn ties() {
    let survivors = survivors(code::<ties::entry::Mend<u32>>(), 1, |stream| {
        let zeros: Vec<_> = (0..9000).map(|index| f32::from_bits(index << 31)).collect();
        let (keys, mut sorted) =
            (Buffer::from_slice(stream, &zeros)?, Buffer::zeroed(stream, 9000)?);
        [Axis::rows(100, 90)?, Axis::rows(1, 9000)?].into_iter().try_for_each(|axis| {
            let mut plan = AxisSort::new(stream, axis)?;
            plan.set_float_order(FloatOrder::Values)?;
            plan.run(&keys, &mut sorted, Order::Ascending)
        })
    });
    assert_eq!(survivors, [""; 0]);
}

fn top_k(stream: &Stream, keys: &[u32], k: u32) -> Result<()> {
    let mut plan = AxisTopK::<_, u32>::new(stream, Axis::rows(1, keys.len())?, k as usize)?;
    plan.values(&Buffer::from_slice(stream, keys)?, &mut scrambled(stream, k)?, Order::Ascending)
}

fn top_k_by_the_grid(stream: &Stream) -> Result<()> {
    top_k(
        stream,
        &(0..1 << top::tuning::STAGED_BITS).map(|index| hash(index) % 999).collect::<Vec<_>>(),
        50,
    )
}

#[test]
fn top_sample() {
    assert_eq!(survivors(code::<top::entry::Sample<u32, u64>>(), 1, top_k_by_the_grid), [""; 0]);
}

#[test]
fn top_filter() {
    assert_eq!(survivors(code::<top::entry::Filter<u32, u64>>(), 1, top_k_by_the_grid), [""; 0]);
}

/// In some lines, one key leaves the rest to crowd a bin.
fn crowded_lines(stream: &Stream) -> Result<Buffer<u32>> {
    items(stream, 35_000, |index| match index {
        14_000.. => hash(index),
        _ => u32::from(index % 7000 < 6999) << 30,
    })
}

#[test]
fn top_pick() {
    let survivors = survivors(code::<top::entry::Pick<u32, u64>>(), 1, |stream| {
        top_k(stream, &crowded_lines(stream)?.to_vec()?[..7000], 300)?;
        top_k(stream, &misleading(20_000, 1024, false, true), 200)
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn top_pick_segments() {
    let survivors = survivors(code::<top::entry::PickSegments<u32, u64>>(), 1, |stream| {
        let pick = |keys: Buffer<u32>, lines: u32, k: u32| {
            SegmentedTopK::<_, u32>::new(stream, keys.len(), lines as usize, k as usize)?.values(
                &keys,
                &items(stream, lines + 1, |line| line * keys.len() as u32 / lines)?,
                &mut scrambled(stream, lines * k)?,
                Order::Ascending,
            )
        };
        // Blocks go on from line to line.
        pick(crowded_lines(stream)?, 5, 300)?;
        pick(Buffer::from_slice(stream, &misleading(20_000, 512, false, true))?, 1, 200)
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn top_confirm() {
    let survivors = survivors_of(
        BARRIERS,
        code::<top::entry::Confirm<u32>>(),
        (1, |stream| {
            top_k(stream, &misleading(1 << top::tuning::STAGED_BITS, 4096, false, true), 5000)
        }),
    );
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn nth() {
    let survivors = survivors(code::<nth::entry::Pass<u32>>(), 2, |stream| {
        let mut plan = Kth::new(stream, 40_000)?;
        plan.run(&items(stream, 40_000, hash)?, &[7, 20_000, 39_000], &mut scrambled(stream, 3)?)
    });
    assert_eq!(survivors, [""; 0]);
}

/// Staged and direct, in lines that go on from tile to tile, and in whole ones.
const CHAINS: [[usize; 3]; 3] = [[1, 6000, 3], [1, 300, 60], [20, 300, 3]];

#[test]
fn axis_scan() {
    let survivors = survivors(code::<axis::entry::Scan<SumU32, Unchanged>>(), 4, |stream| {
        // These end with the last child of a node, and after it.
        CHAINS.iter().chain(&[[1, 2100, 32], [1, 2400, 32]]).try_for_each(|shape| {
            let axis = Axis::new(shape, 1)?;
            AxisScan::new(stream, Sum, axis)?
                .inclusive_in_place(&mut scrambled(stream, axis.items() as u32)?)
        })
    });
    // The test of the plain scan reaches the same retagging.
    let others: Vec<_> = survivors.iter().filter(|it| !it.contains(".cas.")).collect();
    assert_eq!((survivors.len(), others), (3, vec![]));
}

/// Long lines that go on from tile to tile, and short ones that go on from run to run.
const REDUCED: [[usize; 3]; 2] = [[1, 600, 64], [80, 70, 3]];

/// Their orderings are those of the scan.
#[test]
fn the_barriers_of_reductions_along_an_axis() {
    let of_sums = survivors_of(
        BARRIERS,
        code::<axis::entry::Reduce<SumU32, Unchanged>>(),
        (4, |stream| {
            REDUCED.iter().try_for_each(|shape| {
                AxisReduce::new(stream, Sum, Axis::new(shape, 1)?)?.run(
                    &scrambled(stream, shape.iter().product::<usize>() as u32)?,
                    &mut scrambled(stream, (shape[0] * shape[2]) as u32)?,
                )
            })
        }),
    );
    let of_best = survivors_of(
        BARRIERS,
        code::<axis::entry::Best<u32>>(),
        (4, |stream| {
            REDUCED.iter().try_for_each(|shape| {
                ArgReduce::new(stream, Axis::new(shape, 1)?)?.argmax(
                    &scrambled(stream, shape.iter().product::<usize>() as u32)?,
                    &mut scrambled(stream, (shape[0] * shape[2]) as u32)?,
                )
            })
        }),
    );
    assert_eq!([of_sums, of_best], [[""; 0]; 2]);
}
