//! The kernels of the sort of one array.

use warpwise_kernels::__private::sort;

use super::{code, hash, scrambled, survivors};
use crate::{Argsort, Buffer, Order, Result, Sort, SortPairs, Stream};

fn is_stray(index: u32) -> bool {
    index % 1999 == 9
}

/// Leaves buckets that are too long for a window after one pass.
fn sort_segments(stream: &Stream, len: u32, segments: u32) -> Result<()> {
    sort_in_passes(stream, len, 1, |index| (index % segments) << 29 | hash(index) >> 8)
}

/// Sorts pairs in place, with these bits of each key kept.
fn sort(stream: &Stream, len: u32, bits: u32) -> Result<()> {
    sort_in_passes(stream, len, 0, |index| hash(index) & bits)
}

/// The same for any keys, in so many passes unless that is 0.
fn sort_in_passes(stream: &Stream, len: u32, passes: u32, key: impl Fn(u32) -> u32) -> Result<()> {
    let mut keys = Buffer::from_slice(stream, &(0..len).map(key).collect::<Vec<_>>())?;
    let mut values = scrambled(stream, len)?;
    let mut plan = SortPairs::new(stream, keys.len())?;
    plan.prefer_passes(passes);
    plan.run_in_place(&mut keys, &mut values, Order::Ascending)
}

const LAST_ROW_OF_A_PASS: &str = "bar.warp.sync [bar.warp.sync] ld.relaxed.gpu.global.b64";
const LAST_ROW: &str = "the block's barrier follows the last row's, which its loop repeats";

#[test]
fn sort_tiny() {
    assert_eq!(
        survivors(code::<sort::entry::Tiny<u32, u32>>(), 4, |stream| sort(stream, 150, !0)),
        [""; 0]
    );
}

#[test]
fn sort_histogram() {
    let survivors = survivors(code::<sort::entry::Histogram<u32>>(), 4, |stream| {
        // A few keys lie outside the sample's range, and then the digits are not bytes.
        sort_in_passes(stream, 20_000, 0, |index| {
            hash(index) >> if is_stray(index) { 0 } else { 24 }
        })?;
        let (mut plan, mut keys) = (Sort::new(stream, 20_000)?, scrambled(stream, 20_000)?);
        plan.set_bits(3..11)?;
        plan.run_in_place(&mut keys, Order::Ascending)
    });
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn sort_short() {
    let survivors = survivors(code::<sort::entry::Short<u32, u32>>(), 10, |stream| {
        sort(stream, 20_000, 0x0303)?;
        sort_segments(stream, 20_000, 4)
    });
    assert_eq!(survivors, [LAST_ROW_OF_A_PASS], "{LAST_ROW}");
}

#[test]
fn sort_long() {
    let survivors = survivors(code::<sort::entry::Long<u32, u32>>(), 3, |stream| {
        // One pass catches most mutants, and takes a third of the time.
        let keys = Buffer::from_slice(stream, &vec![0u32; 49_200])?;
        let mut indices = Buffer::<u32>::uninitialized(stream, keys.len())?;
        Argsort::new(stream, keys.len())?.run(&keys, &mut indices, Order::Ascending)?;
        sort(stream, 50_000, 0x0303)?;
        sort_segments(stream, 50_000, 8)
    });
    assert_eq!(survivors, [LAST_ROW_OF_A_PASS], "{LAST_ROW}");
}

#[test]
fn sort_finish() {
    let survivors = survivors(code::<sort::entry::Finish<u32, u32>>(), 2, |stream| {
        // Windows that are spread evenly, in far clusters, and crowded.
        sort_in_passes(stream, 4600, 1, |index| hash(index) & 0x03ff_ffff)?;
        sort_in_passes(stream, 4600, 2, |index| hash(index % 90) << 16 | hash(index) >> 20)?;
        sort_in_passes(stream, 4600, 1, |index| {
            hash(index % 20) << 24 | hash(index) >> (8 + index % 23)
        })?;
        // Segments of several tiles, and then ones that only a check can find.
        sort_segments(stream, 18_000, 2)?;
        sort_in_passes(stream, 10_000, 1, |index| (index % 2) << 31 | u32::from(is_stray(index)))
    });
    let why = "blocks meet at the list of further segments only if two have over 256 windows each";
    let last_row = "bar.warp.sync [bar.warp.sync] bar.sync";
    let further_segment = "bar.sync [atom.relaxed.gpu.global.add.u32] bar.warp.sync";
    assert_eq!(survivors, [last_row, further_segment], "{LAST_ROW}, and {why}");
}
