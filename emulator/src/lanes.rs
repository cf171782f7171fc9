//! Values and sets that span the lanes of a warp.

pub const WARP: usize = 32;

/// One value for each lane: a register, or a constant.
pub type Row = [u64; WARP];

/// A set of lanes, one bit each.
pub type Mask = u32;

/// The lanes of `mask`, lowest first.
#[inline]
pub fn each(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The lanes of `mask`, from `start` up and then from 0.
#[inline]
pub fn each_from(mask: Mask, start: u32) -> impl Iterator<Item = usize> {
    each(mask.rotate_right(start)).map(move |lane| (lane + start as usize) % WARP)
}

/// The lowest lane of a mask that is not empty.
#[inline]
pub fn first(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % WARP
}

/// The lanes for which `holds` is true.
#[inline]
pub fn such_that(holds: impl Fn(usize) -> bool) -> Mask {
    (0..WARP).fold(0, |mask, lane| mask | Mask::from(holds(lane)) << lane)
}

/// The lanes in which a predicate is true.
#[inline]
pub fn truths(row: &Row) -> Mask {
    such_that(|lane| row[lane] & 1 != 0)
}

/// Copies the lanes of `mask`.
#[inline]
pub fn blend(target: &mut Row, source: &Row, mask: Mask) {
    if mask == Mask::MAX {
        *target = *source;
    } else {
        each(mask).for_each(|lane| target[lane] = source[lane]);
    }
}
