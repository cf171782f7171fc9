//! The kernels that plans launch, and the item types and operators that choose among them. Each
//! module uses only those before it.

mod typed;

mod table;

mod element;

mod operator;
pub mod ordinal;

pub use element::{Bits, Describe, Element, Index};
pub use operator::{
    AxisOperator, Custom, Item, Max, Min, Operator, SegmentedOperator, Sum, WideningSum,
};
pub use table::{BulkKernels, RunKey, Ships, SortKernels, TopKernels, Width, shipped};
pub use typed::{Bound, Typed};
