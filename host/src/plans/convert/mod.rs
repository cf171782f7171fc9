//! Cast, fill, iota, and values from the host. They need no scratch, and so no plan.

mod launch;
mod literal;

mod slice;

mod one_call;

pub use launch::{cast, fill, iota, load};
pub use literal::write;
pub use one_call::cast as cast_on_host;
