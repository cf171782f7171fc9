//! The user's comparator, and its kernels.

use std::fmt;

use warpwise_kernels::__private::sort_by::entry::{Merge, Split, Tiles};
use warpwise_kernels::ComparatorKernels;

use crate::kernels::Typed;

/// An order of your own: a [`warpwise_kernels::Comparator`], compiled to PTX.
#[derive(Clone, Copy)]
pub struct CustomComparator<C> {
    ptx: &'static str,
    pub(super) comparator: C,
}

impl<C: ComparatorKernels> CustomComparator<C> {
    /// The comparator whose kernels [`warpwise_kernels::comparator_kernels!`] put in `ptx`.
    ///
    /// # Safety
    /// `ptx` is a build of the crate that defines `C`, as that is now. Any release of
    /// `warpwise-kernels` may have built it: a plan refuses one that is too new.
    pub const unsafe fn from_ptx(ptx: &'static str, comparator: C) -> Self {
        Self { ptx, comparator }
    }

    pub(super) fn kernels(&self) -> Kernels<C> {
        // SAFETY: `ComparatorKernels` vouches for the names, and `from_ptx` for the text.
        unsafe {
            Kernels {
                tiles: Typed::new(C::TILES, self.ptx),
                split: Typed::new(C::SPLIT, self.ptx),
                merge: Typed::new(C::MERGE, self.ptx),
            }
        }
    }
}

impl<C> fmt::Debug for CustomComparator<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "CustomComparator<{}>", std::any::type_name::<C>())
    }
}

pub struct Kernels<C> {
    pub tiles: Typed<Tiles<C>>,
    pub split: Typed<Split<C>>,
    pub merge: Typed<Merge<C>>,
}
