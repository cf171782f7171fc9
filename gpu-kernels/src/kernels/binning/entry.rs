//! Binning's entry point.

use super::Params;
use crate::kernels::entry::Entry;

/// [`cell_offsets`](super::cell_offsets).
pub struct CellOffsets;

impl Entry for CellOffsets {
    type Arguments = (Params,);
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_binning {
    ($name:expr, CellOffsets) => {
        const _: () = {
            use $crate::__private::binning::{Params, cell_offsets, entry::CellOffsets};

            $crate::__entry_point!($name, CellOffsets, |params: Params| { cell_offsets(params) });
        };
    };
}
pub use __define_binning as define;
