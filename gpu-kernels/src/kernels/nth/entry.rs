//! The entry point of the search for ranks.

use super::{Params, pass};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Pass<K: Key>(Params) = pass;
}
