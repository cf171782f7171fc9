//! Devices, their streams and users' modules. Each module uses only those before it.

mod stamp;

mod open;

mod stream;

mod module;

pub use module::{Argument, Kernel, Module, Passed};
pub use open::{Device, PlanKernel};
pub use stream::Stream;
