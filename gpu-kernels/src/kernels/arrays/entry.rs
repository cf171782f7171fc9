//! The entry points of the kernels around the primitives.

use super::{blend, literal, strided};
pub use crate::__define_method as define;
use crate::kernels::entry::methods;
use crate::kernels::key::Key;

methods! {
    Blend(blend::Params) = blend::blend;
    Literal(literal::Params) = literal::literal;
    Strided<K: Key>(strided::Params) = strided::strided;
}
