//! The arguments of a call, as typed values.

use crate::peer::memory::Pointer;
use crate::wire::WORDS;

/// Six from registers, and then those from the stack. A struct of more than 16 bytes is all there.
#[derive(Clone, Copy)]
pub struct Words(pub [u64; WORDS]);

/// Where the stack's words start.
pub const STACKED: usize = 6;

impl Words {
    /// The first arguments, as a tuple.
    pub fn take<T: Arguments>(self) -> T {
        T::take(&mut self.0.into_iter())
    }

    pub fn skip(self, count: usize) -> Self {
        Self(std::array::from_fn(|at| self.0.get(at + count).copied().unwrap_or(0)))
    }
}

pub trait Arguments {
    fn take(words: &mut impl Iterator<Item = u64>) -> Self;
}

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        impl Arguments for $ty {
            fn take(words: &mut impl Iterator<Item = u64>) -> Self {
                words.next().unwrap_or(0) as Self
            }
        }
    )*};
}
scalars!(u64, usize, u32, i32);

impl<T> Arguments for Pointer<T> {
    fn take(words: &mut impl Iterator<Item = u64>) -> Self {
        Self::new(u64::take(words))
    }
}

/// A `dim3`, which takes two registers.
pub struct Dim3(pub [u32; 3]);

impl Arguments for Dim3 {
    fn take(words: &mut impl Iterator<Item = u64>) -> Self {
        let (xy, z) = <(u64, u32)>::take(words);
        Self([xy as u32, (xy >> 32) as u32, z])
    }
}

impl<T: Arguments, const N: usize> Arguments for [T; N] {
    fn take(words: &mut impl Iterator<Item = u64>) -> Self {
        std::array::from_fn(|_| T::take(words))
    }
}

macro_rules! tuples {
    ($first:ident) => {};
    ($first:ident $($rest:ident)+) => {
        impl<$first: Arguments, $($rest: Arguments),+> Arguments for ($first, $($rest),+) {
            fn take(words: &mut impl Iterator<Item = u64>) -> Self {
                ($first::take(words), $($rest::take(words)),+)
            }
        }
        tuples!($($rest)+);
    };
}
tuples!(A B C D E F G H I);
