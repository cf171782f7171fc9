//! The float instructions. On the host, `libm` stands in for each.
//!
//! They are `asm!`, by which the builder tells them from the steps of a `%`.

macro_rules! instructions {
    ($($float:ident in $register:ident: $name:ident($($argument:ident),+) = $opcode:literal or $host:expr;)*) => {$(
        #[doc = concat!("`", $opcode, "`.")]
        #[inline(always)]
        pub fn $name($($argument: $float),+) -> $float {
            #[cfg(target_arch = "nvptx64")]
            {
                let result;
                // SAFETY: only computes.
                unsafe {
                    core::arch::asm!(
                        concat!($opcode, " {}", $(instructions!(@operand $argument),)+ ";"),
                        out($register) result, $(in($register) $argument,)+
                        options(pure, nomem, nostack),
                    )
                };
                result
            }
            #[cfg(not(target_arch = "nvptx64"))]
            $host
        }
    )*};
    (@operand $argument:ident) => { ", {}" };
}

/// For `f32`.
pub mod single {
    instructions! {
        f32 in reg32: floor(x) = "cvt.rmi.f32.f32" or libm::floorf(x);
        f32 in reg32: ceil(x) = "cvt.rpi.f32.f32" or libm::ceilf(x);
        f32 in reg32: trunc(x) = "cvt.rzi.f32.f32" or libm::truncf(x);
        f32 in reg32: round_ties_even(x) = "cvt.rni.f32.f32" or libm::roundevenf(x);
        f32 in reg32: sqrt(x) = "sqrt.rn.f32" or libm::sqrtf(x);
        f32 in reg32: mul_add(x, y, z) = "fma.rn.f32" or libm::fmaf(x, y, z);
    }
}

/// For `f64`.
pub mod double {
    instructions! {
        f64 in reg64: floor(x) = "cvt.rmi.f64.f64" or libm::floor(x);
        f64 in reg64: ceil(x) = "cvt.rpi.f64.f64" or libm::ceil(x);
        f64 in reg64: trunc(x) = "cvt.rzi.f64.f64" or libm::trunc(x);
        f64 in reg64: round_ties_even(x) = "cvt.rni.f64.f64" or libm::roundeven(x);
        f64 in reg64: sqrt(x) = "sqrt.rn.f64" or libm::sqrt(x);
        f64 in reg64: mul_add(x, y, z) = "fma.rn.f64" or libm::fma(x, y, z);
    }
}

/// The special function unit's, which take subnormal numbers for zero.
pub mod approximate {
    instructions! {
        f32 in reg32: recip(x) = "rcp.approx.ftz.f32" or 1.0 / x;
        f32 in reg32: sqrt(x) = "sqrt.approx.ftz.f32" or libm::sqrtf(x);
        f32 in reg32: rsqrt(x) = "rsqrt.approx.ftz.f32" or 1.0 / libm::sqrtf(x);
        f32 in reg32: exp2(x) = "ex2.approx.ftz.f32" or libm::exp2f(x);
        f32 in reg32: log2(x) = "lg2.approx.ftz.f32" or libm::log2f(x);
        f32 in reg32: sin(x) = "sin.approx.ftz.f32" or libm::sinf(x);
        f32 in reg32: cos(x) = "cos.approx.ftz.f32" or libm::cosf(x);
    }
}
