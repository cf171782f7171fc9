//! The entry point of the sort of short lines.

use super::{Params, sort};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Sort<K: Key>(Params) = sort;
}
