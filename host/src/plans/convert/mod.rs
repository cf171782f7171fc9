//! Cast, fill and iota. They need no scratch, and so no plan.

mod launch;

mod slice;

mod one_call;

pub use launch::{cast, fill, iota, load};
pub use one_call::cast as cast_on_host;
