//! Keeping some items, in their order.

mod pipeline;

mod condition;

mod plan;

mod offloaded;

mod one_call;

pub use condition::{Comparison, Condition, CustomCondition};
pub use one_call::{partition, select, unique};
pub use plan::{Select, SelectFlagged, Unique};
