//! The entry point that lists segments.

use super::classify::{Params, classify};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;

methods! {
    Classify(Params) = classify;
}
