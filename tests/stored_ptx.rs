//! Every kernel that the macros make of an operator or a predicate, over several tiles.
//!
//! `.ci/released` also runs this with `tests/kernels` and its PTX as the last release had them. So it
//! uses nothing of that crate that the release lacks.

use warpwise::{Buffer, Custom, CustomCondition, Device, Error, Reduce, Result};
use warpwise_test_kernels::{JoinRanges, PTX, StartHasAny};

const LEN: u32 = 30_000;
const SEGMENT: u32 = 7_500;

fn range(start: u32, end: u32) -> [u32; 3] {
    [start, end, JoinRanges::SEAL]
}

fn items() -> Vec<[u32; 3]> {
    (1..=LEN).map(|start| range(start, start + 1)).collect()
}

#[test]
fn an_operator() -> Result<()> {
    // SAFETY: the PTX is the build of that crate.
    let (join, items) = (unsafe { Custom::<JoinRanges>::from_ptx(PTX) }, items());
    let prefixes = |segment: u32| -> Vec<_> {
        (0..LEN).map(|index| range(index / segment * segment + 1, index + 2)).collect()
    };
    assert_eq!(warpwise::reduce(&items, join)?, range(1, LEN + 1));
    assert!(warpwise::inclusive_scan(&items, join)? == prefixes(LEN));

    let offsets: Vec<_> = (0..=LEN as usize).step_by(SEGMENT as usize).collect();
    let starts = (1..LEN).step_by(SEGMENT as usize);
    let joined: Vec<_> = starts.map(|start| range(start, start + SEGMENT)).collect();
    assert!(warpwise::segmented_scan(&items, &offsets, join)? == prefixes(SEGMENT));
    assert_eq!(warpwise::segmented_reduce(&items, &offsets, join)?, joined);

    let narrow: Vec<_> = (0..LEN).map(|index| index / SEGMENT).collect();
    let wide: Vec<_> = narrow.iter().map(|&key| u64::from(key) << 32).collect();
    assert_eq!(warpwise::reduce_by_key(&narrow, &items, join)?.1, joined);
    assert_eq!(warpwise::reduce_by_key(&wide, &items, join)?.1, joined);
    Ok(())
}

#[test]
fn a_predicate() -> Result<()> {
    // SAFETY: the PTX is the build of that crate.
    let odd = unsafe { CustomCondition::from_ptx(PTX, StartHasAny(1)) };
    assert!(warpwise::select(&items(), odd)?.into_iter().eq(items().into_iter().step_by(2)));
    Ok(())
}

#[test]
fn a_length_on_the_device_works_or_asks_for_a_rebuild() -> Result<()> {
    // SAFETY: the PTX is the build of that crate.
    let (join, stream) =
        (unsafe { Custom::<JoinRanges>::from_ptx(PTX) }, Device::auto()?.stream()?);
    let (items, count) =
        (Buffer::from_slice(&stream, &items())?, Buffer::from_slice(&stream, &[9])?);
    let mut plan = Reduce::new(&stream, join, items.len())?;
    let counted = plan.with_len(&count)?.run(&items);
    match PTX.contains("warpwise_interface_2_") {
        true => assert_eq!(counted, Ok(range(1, 10))),
        false => assert!(matches!(counted, Err(Error::OlderPtx { .. })), "{counted:?}"),
    }
    assert_eq!(plan.run(&items)?, range(1, LEN + 1));
    Ok(())
}
