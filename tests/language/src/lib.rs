//! Ordinary Rust. A safe kernel is a plain function on the host, so the tests run both and compare.

#![no_std]
#![allow(missing_docs)]

/// Defines a kernel that works out each expression of its inputs, and a module with their texts.
macro_rules! table {
    ($kernel:ident($($input:ident),+: $type:ty) -> $result:ty { $($expression:expr),+ $(,)? }) => {
        pub mod $kernel {
            pub const NAMES: &[&str] = &[$(stringify!($expression)),+];
        }

        #[warpwise_kernels::kernel]
        pub fn $kernel(inputs: &[$type; 3], results: &mut [$result; $kernel::NAMES.len()]) {
            let [$($input,)+ ..] = *inputs;
            *results = [$($crate::Outcome::outcome($expression)),+];
        }
    };
}

pub mod floats;
pub mod integers;
pub mod launches;
pub mod libraries;
pub mod slices;
pub mod text;

/// A result in the form in which it is compared.
trait Outcome<T> {
    fn outcome(self) -> T;
}

macro_rules! outcomes {
    (integers: $($integer:ty)*; floats: $($float:ty)*) => {
        $(impl Outcome<u64> for $integer {
            fn outcome(self) -> u64 {
                let bits = self as u128;
                bits as u64 ^ ((bits >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            }
        })*
        $(impl Outcome<u64> for $float {
            fn outcome(self) -> u64 {
                // Rust leaves the bits of a NaN open.
                if self.is_nan() { u64::MAX } else { self.to_bits().into() }
            }
        }

        impl Outcome<$float> for $float {
            fn outcome(self) -> $float {
                self
            }
        })*
    };
}

outcomes!(integers: bool u8 i8 u16 i16 u32 i32 u64 i64 usize u128 i128; floats: f32 f64);

impl<T: Outcome<u64>> Outcome<u64> for Option<T> {
    fn outcome(self) -> u64 {
        self.map_or(0x6e6f_6e65, T::outcome)
    }
}

impl Outcome<u64> for core::cmp::Ordering {
    fn outcome(self) -> u64 {
        self as u64
    }
}

impl<T: Outcome<u64>, const N: usize> Outcome<u64> for [T; N] {
    fn outcome(self) -> u64 {
        self.into_iter().fold(0, |hash, item| hash.wrapping_mul(0x0100_0000_01b3) ^ item.outcome())
    }
}
