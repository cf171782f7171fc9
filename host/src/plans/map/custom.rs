//! The user's map, and its kernels.

use std::fmt;

use warpwise_kernels::__private::map::entry::{Reduce, Scan, Select};
use warpwise_kernels::{FilterMapKernel, Map, MapKernels};

use crate::kernels::Typed;

/// A map of your own: a [`warpwise_kernels::Map`], compiled to PTX.
#[derive(Clone, Copy)]
pub struct CustomMap<F> {
    ptx: &'static str,
    pub(super) map: F,
}

impl<F: Map> CustomMap<F> {
    /// The map whose kernels [`warpwise_kernels::map_kernels!`] or
    /// [`warpwise_kernels::filter_map_kernel!`] put in `ptx`.
    ///
    /// # Safety
    /// `ptx` is a build of the crate that defines `F`, as that is now. Any release of
    /// `warpwise-kernels` may have built it: a plan refuses one that is too new.
    pub const unsafe fn from_ptx(ptx: &'static str, map: F) -> Self {
        Self { ptx, map }
    }
}

impl<F: MapKernels> CustomMap<F> {
    pub(super) fn reduce(&self) -> Typed<Reduce<F, F::Monoid>> {
        // SAFETY: `MapKernels` vouches for the name, and `from_ptx` for the text.
        unsafe { Typed::new(F::REDUCE, self.ptx) }
    }

    pub(super) fn scan(&self) -> Typed<Scan<F, F::Monoid>> {
        // SAFETY: `MapKernels` vouches for the name, and `from_ptx` for the text.
        unsafe { Typed::new(F::SCAN, self.ptx) }
    }
}

impl<F: FilterMapKernel> CustomMap<F> {
    pub(super) fn select(&self) -> Typed<Select<F, F::Kept>> {
        // SAFETY: `FilterMapKernel` vouches for the name, and `from_ptx` for the text.
        unsafe { Typed::new(F::SELECT, self.ptx) }
    }
}

impl<F> fmt::Debug for CustomMap<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "CustomMap<{}>", std::any::type_name::<F>())
    }
}
