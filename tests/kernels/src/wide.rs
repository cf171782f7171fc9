//! Operators whose items are wide.

use bytemuck::{Pod, Zeroable};
use warpwise_kernels::{Monoid, operator_kernels};

/// The count, the mean, and the second and third central moments' sums of some numbers. Combining
/// them needs many registers.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Moments {
    pub count: f64,
    pub mean: f64,
    pub m2: f64,
    pub m3: f64,
}

impl Moments {
    /// Those of one number.
    pub const fn of(number: f64) -> Self {
        Self { count: 1.0, mean: number, m2: 0.0, m3: 0.0 }
    }
}

impl Monoid for Moments {
    type Item = Self;
    const IDENTITY: Self = Self { count: 0.0, mean: 0.0, m2: 0.0, m3: 0.0 };

    #[inline(always)]
    fn combine(a: Self, b: Self) -> Self {
        let (count, gap) = (a.count + b.count, b.mean - a.mean);
        let step = gap / count.max(1.0);
        let spread = gap * step * a.count * b.count;
        let skew = spread * (a.count - b.count) + 3.0 * (a.count * b.m2 - b.count * a.m2);
        Self {
            count,
            mean: a.mean + step * b.count,
            m2: a.m2 + b.m2 + spread,
            m3: a.m3 + b.m3 + step * skew,
        }
    }
}

operator_kernels!(moments: Moments);

/// Adds counts bin by bin. Its items are the widest.
pub struct Tally;

impl Monoid for Tally {
    type Item = [u32; 16];
    const IDENTITY: [u32; 16] = [0; 16];
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(earlier: [u32; 16], later: [u32; 16]) -> [u32; 16] {
        let mut sums = earlier;
        for bin in 0..16 {
            sums[bin] = earlier[bin].wrapping_add(later[bin]);
        }
        sums
    }
}
