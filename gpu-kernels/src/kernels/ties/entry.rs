//! The entry point of the kernel that mends ties.

use super::{Params, mend};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Mend<K: Key>(Params) = mend;
}
