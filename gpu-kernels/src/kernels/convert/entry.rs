//! The conversion's entry point.

use super::{Params, convert};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;

methods! {
    Convert(Params) = convert;
}
