//! What a shape of keys is.

use crate::values::Dtype;

pub struct Shape {
    pub name: &'static str,
    pub fill: Fill,
    /// By the number of keys. `None` for all of them.
    pub(super) bits: Option<fn(usize) -> u32>,
}

/// Overwrites one or more keys, in the same way on any number of threads.
#[derive(Clone, Copy)]
pub enum Fill {
    U32(fn(&mut [u32])),
    I32(fn(&mut [i32])),
    F32(fn(&mut [f32])),
    U64(fn(&mut [u64])),
    F64(fn(&mut [f64])),
}

/// Evaluates the body with `fill` bound to the function inside some [`Fill`].
macro_rules! with_fill {
    ($any:expr, |$fill:ident| $body:expr) => {
        match $any {
            $crate::bench::shapes::Fill::U32($fill) => $body,
            $crate::bench::shapes::Fill::I32($fill) => $body,
            $crate::bench::shapes::Fill::F32($fill) => $body,
            $crate::bench::shapes::Fill::U64($fill) => $body,
            $crate::bench::shapes::Fill::F64($fill) => $body,
        }
    };
}
pub(crate) use with_fill;

impl Shape {
    pub(super) const fn new(name: &'static str, fill: Fill) -> Self {
        Self { name, fill, bits: None }
    }

    pub(super) const fn with_bits(self, bits: fn(usize) -> u32) -> Self {
        Self { bits: Some(bits), ..self }
    }

    pub fn dtype(&self) -> Dtype {
        match self.fill {
            Fill::U32(_) => Dtype::U32,
            Fill::I32(_) => Dtype::I32,
            Fill::F32(_) => Dtype::F32,
            Fill::U64(_) => Dtype::U64,
            Fill::F64(_) => Dtype::F64,
        }
    }

    /// The low bits that a user of CUB would tell it to sort.
    pub fn bits(&self, len: usize) -> u32 {
        match (self.bits, self.fill) {
            (Some(bits), _) => bits(len),
            (None, Fill::U32(_) | Fill::I32(_) | Fill::F32(_)) => u32::BITS,
            (None, Fill::U64(_) | Fill::F64(_)) => u64::BITS,
        }
    }
}
