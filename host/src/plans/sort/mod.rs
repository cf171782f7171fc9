//! The sorts: of a whole array, along an axis, and of segments.

mod cuts;
mod operands;
mod tiling;
mod values;

mod pipeline;

mod rows;

mod turned;

mod axis;
mod plan;
mod segmented;

mod external;

mod offloaded;

mod one_call;

pub use axis::{AxisArgsort, AxisSort, AxisSortPairs};
pub use one_call::{
    argsort, axis_argsort, axis_sort, axis_sort_pairs, segmented_argsort, segmented_sort,
    segmented_sort_pairs, sort, sort_pairs,
};
pub use pipeline::{KeyOutput, Pipeline};
pub use plan::{Argsort, Sort, SortPairs};
pub use rows::{RowSort, Rows};
pub use segmented::{SegmentedArgsort, SegmentedSort, SegmentedSortPairs};
pub use values::Load;
