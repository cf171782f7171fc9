//! Choosing a sort's route from the counts of its digits, on the device.

use bytemuck::{Pod, Zeroable};

use super::{Control, Items, Params};
use crate::intrinsics::memory::{Global, field};
use crate::tuning::{DIGITS, FINISH_MIN_STRIDE};

/// How much longer than its estimate a bucket may be, and still fit its window.
const MARGIN: f32 = 1.25;
/// One block sorts a bucket that does not fit. None may be more than this part of the input.
const LONGEST_SHARE: f32 = 1.0 / 128.0;

/// What the later launches of a sort do.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Plan {
    /// Where each window starts. A window is a run of whole buckets.
    pub(super) window_starts: Global<u64>,
    /// 0 if the passes leave the keys sorted.
    pub(super) windows: u32,
    /// Windows start at the first bucket from each multiple of this. 0 if the starts are those of the
    /// digits, which the windows share equally.
    pub(super) stride: u32,
    /// A bit for each byte of the key that gets a pass.
    pub(super) places: u32,
    /// 1 if the first pass writes home, and 0 if it writes the spare copy.
    starts_home: u32,
}

/// The most windows in a sort of up to `len` keys.
pub fn most_windows(len: usize, window_capacity: u32, finishers: u32) -> usize {
    len.div_ceil(window_capacity as usize / 4).max(finishers as usize)
}

impl Plan {
    /// `most[place]` keys have the commonest digit at that place.
    #[inline(always)]
    pub(super) fn new(params: &Params, places: u32, most: impl Fn(u32) -> u64) -> Self {
        let varying = (0..places).map(|place| u32::from(most(place) < params.len) << place).sum();
        let (len, capacity) = (params.len as f32, params.window_capacity as f32);
        // The longest bucket if digits are independent, and the longest there can be.
        let (mut estimate, mut longest) = (len, len);
        let mut lower: u32 = varying;
        // A finish costs more than one pass, and less than two.
        while lower.count_ones() > 2 {
            let place = lower.ilog2();
            lower ^= 1 << place;
            estimate *= most(place) as f32 / len;
            longest = longest.min(most(place) as f32);
            let plan = Self { places: varying ^ lower, ..Self::zeroed() };
            if plan.passes() == 1 && longest <= capacity {
                let window_starts =
                    field!(params.control, Control, starts).item(place.into()).cast();
                // A small device takes several buckets at once.
                let needed = (DIGITS as f32 * longest / capacity) as u32 + 1;
                let windows = needed.max(params.finishers).next_power_of_two().min(DIGITS as u32);
                return Self { window_starts, windows, ..plan };
            }
            let room = (capacity - MARGIN * estimate) as u32;
            if room >= params.window_capacity / 4
                && longest <= capacity.max(LONGEST_SHARE * len)
                && is_even(most((lower | 1).ilog2()) as f32, len / DIGITS as f32)
            {
                let spread = params.len.div_ceil(params.finishers.max(1).into());
                let stride = spread.max(FINISH_MIN_STRIDE).min(room.into()).max(1);
                let windows = params.len.div_ceil(stride) as u32;
                return Self {
                    window_starts: params.window_starts,
                    windows,
                    stride: stride as u32,
                    ..plan
                };
            }
        }
        Self::without_finish(params, varying)
    }

    #[inline(always)]
    fn without_finish(params: &Params, varying: u32) -> Self {
        let mut places = if varying == 0 { 1 } else { varying };
        // The first pass cannot write over its own input, so one more brings the items home.
        if params.is_in_place() && places.count_ones() % 2 == 1 {
            places |= places + 1;
        }
        Self { places, starts_home: places.count_ones() % 2, ..Self::zeroed() }
    }

    #[inline(always)]
    pub(super) fn passes(&self) -> u32 {
        self.places.count_ones()
    }

    /// Where `window` starts, or `len` if it is past the last.
    ///
    /// # Safety
    /// The passes have run.
    #[inline(always)]
    pub(super) unsafe fn window_start(&self, window: u32, len: u64) -> u64 {
        let step =
            if self.stride == 0 { DIGITS as u32 >> self.windows.trailing_zeros() } else { 1 };
        match window {
            0 => 0,
            _ if window < self.windows => self.window_starts.at((window * step).into()).read(),
            _ => len,
        }
    }

    /// The byte of the key that `pass` partitions by.
    #[inline(always)]
    pub(super) fn place(&self, pass: u32) -> u32 {
        (0..pass).fold(self.places, |places, _| places & (places - 1)).trailing_zeros()
    }

    /// Where the items are after this many passes.
    #[inline(always)]
    pub(super) fn items_after(&self, params: &Params, passes: u32) -> Items {
        let choose = |input: Global<()>, home, spare| match passes {
            0 => input,
            _ if passes % 2 == self.starts_home => home,
            _ => spare,
        };
        let Params { input, home, spare, .. } = *params;
        Items {
            keys: choose(input.keys, home.keys, spare.keys),
            values: choose(input.values, home.values, spare.values),
        }
    }
}

/// Whether a digit is as even as chance leaves it. Keys that often repeat make every digit uneven,
/// and their buckets far longer than the estimate.
#[inline(always)]
fn is_even(most: f32, mean: f32) -> bool {
    let excess = most - mean * (1.0 + 1.0 / 16.0);
    excess <= 0.0 || excess * excess <= 25.0 * mean
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The places, whether there is a finish, and whether its windows must be sought.
    fn route(len: u64, is_in_place: bool, commonest_shares: &[f64]) -> (u32, bool, bool) {
        let mut params = Params { len, window_capacity: 9216, finishers: 264, ..Params::zeroed() };
        params.home.keys = Global::new((!is_in_place).into());
        let most = |place: u32| (commonest_shares[place as usize] * len as f64) as u64;
        let plan = Plan::new(&params, commonest_shares.len() as u32, most);
        assert!(plan.stride == 0 || plan.windows as usize <= most_windows(len as usize, 9216, 264));
        (plan.places, plan.windows > 0, plan.stride > 0)
    }

    const EVEN: f64 = 1.01 / 256.0;

    #[test]
    fn even_keys_take_as_many_top_bytes_as_their_number_needs() {
        assert_eq!(route(1 << 20, false, &[EVEN; 4]), (0b1000, true, false));
        assert_eq!(route(1 << 28, true, &[EVEN; 4]), (0b1100, true, true));
        assert_eq!(route(1 << 30, false, &[EVEN; 4]), (0b1111, false, false));
        assert_eq!(route(1 << 30, false, &[EVEN; 8]), (0b1110_0000, true, true));
    }

    #[test]
    fn constant_bytes_get_no_pass_unless_it_brings_the_items_home() {
        assert_eq!(route(1 << 24, true, &[EVEN, EVEN, 1.0, 1.0]), (0b11, false, false));
        assert_eq!(route(1 << 24, false, &[0.5, 1.0, 0.5, 0.5]), (0b1101, false, false));
        assert_eq!(route(1 << 24, true, &[0.5, 1.0, 0.5, 0.5]), (0b1111, false, false));
        assert_eq!(route(1 << 24, false, &[1.0; 4]), (0b1, false, false));
        assert_eq!(route(1 << 24, true, &[1.0; 4]), (0b11, false, false));
    }

    #[test]
    fn keys_that_repeat_get_no_finish() {
        assert_eq!(route(1 << 24, false, &[1.5 / 256.0; 8]), (0xff, false, false));
    }
}
