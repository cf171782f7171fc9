//! The entry points of a search.

use super::{Params, index, search};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Index<K: Key>(Params) = index;
    Search<K: Key>(Params) = search;
}
