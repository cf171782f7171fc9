//! Device memory. Each module uses only those before it.

mod span;

mod operand;
mod slice;

mod buffer;

mod scratch;

pub use buffer::Buffer;
pub use operand::{Extent, Operand};
pub use scratch::{Layout, Region, Scratch, no_scratch};
pub use slice::{Slice, SliceMut};
pub use span::{Span, within};
