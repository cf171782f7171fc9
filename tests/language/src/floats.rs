//! Operators, casts and methods of floats.

#![allow(clippy::unnecessary_cast, reason = "each table serves two types")]

use warpwise_kernels::*;

macro_rules! floats {
    ($float:ty: $exact:ident, $close:ident) => {
        table!($exact(x, y, z: $float) -> u64 {
            x + y, x - y, x * y, x / y, -x, x * y + z, x / 3.0, x.recip(),
            x % y, x % 1.0, x % 360.0, 7.5 % y, -x % -y, x % y % z, x % 0.25, x % 4.0,
            if z < 0.0 && y.is_finite() { x } else { x % 3.0 },
            x.rem_euclid(y), x.div_euclid(y), x - (x / y).trunc() * y, x.trunc().mul_add(y, z),
            x.mul_add(y, z), x.sqrt(), 1.0 / x.sqrt(), x.powi(3), x.powi(z as i32),
            x.floor(), x.ceil(), x.trunc(), x.fract(), x.round(), x.round_ties_even(),
            x.abs(), x.signum(), x.copysign(y), x.next_up(), x.next_down(), x.midpoint(y),
            x.to_degrees(), x.to_radians(), x.clamp(-1.0, 1.0), x.clamp(0.0, 1.0),
            // Either zero may win, and a signalling NaN too.
            (x * 2.0).min(y * 2.0) + 0.0, (x * 2.0).max(y * 2.0) + 0.0,
            if x < y { x } else { y }, if x > y { x } else { y },
            x == y, x != y, x <= y, x.partial_cmp(&y), x.total_cmp(&y),
            x.is_nan(), x.is_finite(), x.is_infinite(), x.is_normal(), x.is_subnormal(), x.is_sign_negative(),
            x as u8, x as i8, x as u16, x as i16, x as u32, x as i32, x as u64, x as i64,
            x as f32, x as f64,
        });

        table!($close(x, y: $float) -> $float {
            x.powf(y), x.cbrt(), x.hypot(y), x.exp(), x.exp2(), x.exp_m1(),
            x.ln(), x.ln_1p(), x.log(y), x.log2(), x.log10(),
            x.sin(), x.cos(), x.sin_cos().0, x.sin_cos().1, x.tan(),
            x.asin(), x.acos(), x.atan(), x.atan2(y),
            x.sinh(), x.cosh(), x.tanh(), x.asinh(), x.acosh(), x.atanh(),
        });
    };
}

floats!(f32: exact_f32, close_f32);
floats!(f64: exact_f64, close_f64);

table!(fast(x: f32) -> f32 {
    x.fast_recip(), x.fast_sqrt(), x.fast_rsqrt(), x.fast_exp2(), x.fast_exp(),
    x.fast_log2(), x.fast_ln(), x.fast_sin(), x.fast_cos(),
});
