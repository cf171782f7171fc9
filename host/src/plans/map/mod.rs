//! Reductions, scans and selections that apply the user's map as they read their inputs.

mod custom;
mod inputs;

mod filter;
mod reduce;
mod scan;

pub use custom::CustomMap;
pub use filter::FilterMap;
pub use inputs::MapSlices;
pub use reduce::MapReduce;
pub use scan::MapScan;
