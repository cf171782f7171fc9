//! Device memory. Each module uses only those before it.

mod host;
mod span;

mod batch;
mod operand;

mod slice;

mod buffer;

mod scratch;

pub use batch::Batch;
pub use buffer::Buffer;
pub use host::zeroed_vec;
pub use operand::{Extent, Operand};
pub use scratch::{Layout, Region, Scratch, no_scratch};
pub use slice::{Slice, SliceMut};
pub use span::{Span, within};
