//! The entry points of a merge.

use super::{Params, merge, split};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Split<K: Key>(Params) = split;
    Merge<K: Key>(Params) = merge;
}
