//! What the Python package needs around the plans. None of it has scratch.

mod blend;
mod view;

pub use blend::blend;
pub use view::View;
pub use warpwise_kernels::__private::arrays::blend::{Query, Rule};
