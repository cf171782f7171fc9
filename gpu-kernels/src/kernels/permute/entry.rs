//! The entry points of the kernels that move items.

use super::{Params, gather, scatter, transpose};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Gather(Params) = gather;
    Scatter(Params) = scatter;
    Transpose<K: Key>(transpose::Params) = transpose::transpose;
}
