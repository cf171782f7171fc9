//! The methods of floats that `std` has and `core` lacks.

use core::f32::consts::{LN_2, LOG2_E};

use libm::Libm;

use crate::intrinsics::float::{approximate, double, single};

/// Not exported, which seals the traits.
pub trait Sealed: Sized {}

impl Sealed for f32 {}
impl Sealed for f64 {}

/// Declares a trait, and implements it for each type. A body sees its type as `Self`.
macro_rules! methods {
    ($(#[$doc:meta])* $trait:ident for $($float:ty: $instructions:ident),+; $methods:tt) => {
        methods!(@declare $(#[$doc])* $trait $methods);
        $(const _: () = {
            use $instructions as hardware;
            methods!(@define $trait $float $methods);
        };)+
    };
    (@declare $(#[$doc:meta])* $trait:ident {
        $($(#[doc = $text:literal])* #[inline($how:ident)] fn $name:ident $parameters:tt -> $result:ty $body:block)*
    }) => {
        $(#[$doc])*
        pub trait $trait: Sealed {$(
            $(#[doc = $text])*
            #[must_use]
            fn $name $parameters -> $result;
        )*}
    };
    (@define $trait:ident $float:ty {
        $($(#[doc = $text:literal])* #[inline($how:ident)] fn $name:ident $parameters:tt -> $result:ty $body:block)*
    }) => {
        impl $trait for $float {$(
            #[inline($how)]
            fn $name $parameters -> $result $body
        )*}
    };
}

// Those that reduce an angle, or are as long, are not inlined: a copy takes a thousand instructions.
methods! {
    /// The float methods of `std`, with their names and their meanings.
    ///
    /// Those that round, `sqrt` and `mul_add` are the hardware's instructions. They, `powi` and the
    /// Euclidean pair give the bits that a CPU gives. The others are [`libm`]'s, and within 3 ulps of
    /// the true value over the whole range; `log`, a quotient of two logarithms, is within 4.
    ///
    /// ```
    /// use warpwise_kernels::*;
    ///
    /// #[kernel]
    /// fn polar(point: &[f32; 2], radius: &mut f32, angle: &mut f32) {
    ///     let [x, y] = *point;
    ///     (*radius, *angle) = (x.hypot(y), y.atan2(x));
    /// }
    /// ```
    GpuFloat for f32: single, f64: double;
    {
        /// The greatest integer that is not above it.
        #[inline(always)] fn floor(self) -> Self { hardware::floor(self) }
        /// The least integer that is not below it.
        #[inline(always)] fn ceil(self) -> Self { hardware::ceil(self) }
        /// Its integer part.
        #[inline(always)] fn trunc(self) -> Self { hardware::trunc(self) }
        /// What is left without its integer part.
        #[inline(always)] fn fract(self) -> Self { self - hardware::trunc(self) }
        /// The nearest integer. Ties go away from zero.
        #[inline(always)] fn round(self) -> Self {
            // A whole half would round the float just below it up to one.
            hardware::trunc(self + Self::next_down(0.5).copysign(self))
        }
        /// The nearest integer. Ties go to the even one.
        #[inline(always)] fn round_ties_even(self) -> Self { hardware::round_ties_even(self) }
        /// `self * factor + term`, rounded once.
        #[inline(always)] fn mul_add(self, factor: Self, term: Self) -> Self {
            hardware::mul_add(self, factor, term)
        }
        /// The square root.
        #[inline(always)] fn sqrt(self) -> Self { hardware::sqrt(self) }
        /// The quotient that goes with [`rem_euclid`](Self::rem_euclid).
        #[inline(always)] fn div_euclid(self, divisor: Self) -> Self {
            let quotient = hardware::trunc(self / divisor);
            if self % divisor < 0.0 { quotient - divisor.signum() } else { quotient }
        }
        /// The remainder that is not negative.
        #[inline(always)] fn rem_euclid(self, divisor: Self) -> Self {
            let remainder = self % divisor;
            if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
        }
        /// An integer power, by repeated squaring.
        #[inline(always)] fn powi(self, exponent: i32) -> Self {
            let (mut power, mut square, mut bits) = (1.0, self, exponent.unsigned_abs());
            while bits != 0 {
                if bits & 1 != 0 {
                    power *= square;
                }
                (square, bits) = (square * square, bits >> 1);
            }
            if exponent < 0 { 1.0 / power } else { power }
        }
        /// Any power.
        #[inline(never)] fn powf(self, exponent: Self) -> Self { Libm::<Self>::pow(self, exponent) }
        /// The cube root.
        #[inline(always)] fn cbrt(self) -> Self { Libm::<Self>::cbrt(self) }
        /// The length of the vector `(self, other)`.
        #[inline(always)] fn hypot(self, other: Self) -> Self { Libm::<Self>::hypot(self, other) }
        /// `e` to this power.
        #[inline(always)] fn exp(self) -> Self { Libm::<Self>::exp(self) }
        /// 2 to this power.
        #[inline(always)] fn exp2(self) -> Self { Libm::<Self>::exp2(self) }
        /// `exp(self) - 1`, which is accurate near zero too.
        #[inline(always)] fn exp_m1(self) -> Self { Libm::<Self>::expm1(self) }
        /// The natural logarithm.
        #[inline(always)] fn ln(self) -> Self { Libm::<Self>::log(self) }
        /// `ln(1 + self)`, which is accurate near zero too.
        #[inline(always)] fn ln_1p(self) -> Self { Libm::<Self>::log1p(self) }
        /// The logarithm to any base.
        #[inline(always)] fn log(self, base: Self) -> Self { GpuFloat::ln(self) / GpuFloat::ln(base) }
        /// The logarithm to base 2.
        #[inline(always)] fn log2(self) -> Self { Libm::<Self>::log2(self) }
        /// The logarithm to base 10.
        #[inline(always)] fn log10(self) -> Self { Libm::<Self>::log10(self) }
        /// The sine.
        #[inline(never)] fn sin(self) -> Self { Libm::<Self>::sin(self) }
        /// The cosine.
        #[inline(never)] fn cos(self) -> Self { Libm::<Self>::cos(self) }
        /// The sine and the cosine.
        #[inline(never)] fn sin_cos(self) -> (Self, Self) { Libm::<Self>::sincos(self) }
        /// The tangent.
        #[inline(never)] fn tan(self) -> Self { Libm::<Self>::tan(self) }
        /// The arcsine.
        #[inline(always)] fn asin(self) -> Self { Libm::<Self>::asin(self) }
        /// The arccosine.
        #[inline(always)] fn acos(self) -> Self { Libm::<Self>::acos(self) }
        /// The arctangent.
        #[inline(always)] fn atan(self) -> Self { Libm::<Self>::atan(self) }
        /// The angle of the vector `(x, self)`.
        #[inline(always)] fn atan2(self, x: Self) -> Self { Libm::<Self>::atan2(self, x) }
        /// The hyperbolic sine.
        #[inline(always)] fn sinh(self) -> Self { Libm::<Self>::sinh(self) }
        /// The hyperbolic cosine.
        #[inline(always)] fn cosh(self) -> Self { Libm::<Self>::cosh(self) }
        /// The hyperbolic tangent.
        #[inline(always)] fn tanh(self) -> Self { Libm::<Self>::tanh(self) }
        /// The inverse of `sinh`.
        #[inline(always)] fn asinh(self) -> Self { Libm::<Self>::asinh(self) }
        /// The inverse of `cosh`.
        #[inline(always)] fn acosh(self) -> Self {
            // `libm` takes some negative numbers for positive ones.
            if self < 1.0 { Self::NAN } else { Libm::<Self>::acosh(self) }
        }
        /// The inverse of `tanh`.
        #[inline(always)] fn atanh(self) -> Self { Libm::<Self>::atanh(self) }
    }
}

methods! {
    /// Approximations that take the hardware one or two instructions.
    ///
    /// They take subnormal numbers for zero, and their last bits differ between a GPU, the emulator
    /// and the host.
    FastFloat for f32: approximate;
    {
        /// `1 / self`, within 1 ulp.
        #[inline(always)] fn fast_recip(self) -> Self { hardware::recip(self) }
        /// The square root, within 2 ulps.
        #[inline(always)] fn fast_sqrt(self) -> Self { hardware::sqrt(self) }
        /// `1 / sqrt(self)`, within 2 ulps.
        #[inline(always)] fn fast_rsqrt(self) -> Self { hardware::rsqrt(self) }
        /// 2 to this power, within 3 ulps.
        #[inline(always)] fn fast_exp2(self) -> Self { hardware::exp2(self) }
        /// `e` to this power, within `3 + 1.2 * |self|` ulps.
        #[inline(always)] fn fast_exp(self) -> Self { hardware::exp2(self * LOG2_E) }
        /// The logarithm to base 2, within 2^-21 or 3 ulps, whichever is more.
        #[inline(always)] fn fast_log2(self) -> Self { hardware::log2(self) }
        /// The natural logarithm, within 2^-21 or 3 ulps, whichever is more.
        #[inline(always)] fn fast_ln(self) -> Self { hardware::log2(self) * LN_2 }
        /// The sine, within 2^-20 from -π to π, and worse beyond.
        #[inline(always)] fn fast_sin(self) -> Self { hardware::sin(self) }
        /// The cosine, within 2^-20 from -π to π, and worse beyond.
        #[inline(always)] fn fast_cos(self) -> Self { hardware::cos(self) }
    }
}
