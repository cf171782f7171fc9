//! What the sorts and the top-k of many lines share.

mod list;
mod short;

pub use list::SegmentList;
pub use short::ShortSort;
