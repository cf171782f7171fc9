//! The `%` of floats. The builder puts a call of these in place of LLVM's, which is not exact.

use crate::GpuFloat;

macro_rules! remainders {
    ($($name:ident: $float:ty),*) => {$(
        /// `x % y`.
        #[unsafe(no_mangle)]
        extern "C" fn $name(x: $float, y: $float) -> $float {
            let (dividend, divisor) = (x.abs(), y.abs());
            let remainder = (dividend / divisor).trunc().mul_add(-divisor, dividend);
            // Only the true quotient leaves one in this range, and then nothing was rounded.
            if (0.0..divisor).contains(&remainder) { remainder.copysign(x) } else { libm::$name(x, y) }
        }
    )*};
}

remainders!(fmodf: f32, fmod: f64);
