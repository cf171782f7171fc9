//! Binning's entry point.

use super::{Params, cell_offsets};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;

methods! {
    CellOffsets(Params) = cell_offsets;
}
