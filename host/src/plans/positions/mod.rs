//! The indices of set flags.

mod pipeline;

mod plan;

mod offloaded;

mod one_call;

pub use one_call::flag_indices;
pub use pipeline::Pipeline;
pub use plan::FlagIndices;
