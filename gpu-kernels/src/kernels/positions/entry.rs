//! The entry point of the search for positions.

use super::{Params, positions};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Positions<K: Key>(Params) = positions;
}
