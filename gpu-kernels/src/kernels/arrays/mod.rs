//! What a library of arrays needs around the primitives: strided views, values from the host, and
//! quantiles of sorted lines.

pub mod blend;
pub mod entry;
pub mod literal;
pub mod strided;
pub mod tuning;
