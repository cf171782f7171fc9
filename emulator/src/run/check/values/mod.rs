//! Values that cannot be trusted.
//!
//! An *undefined* value comes from unwritten memory, or from a lane that is not there. Compilers and
//! libraries fetch such values and then discard them, so one is reported only when it is stored or
//! used. A *suspect* value comes from a mistake that has been reported, such as a race. That stays
//! harmless until the value reaches global memory, or steers a branch or an address.
//!
//! Layers, lowest first: `flow`, `stains`, `undefined`, `guesses`, `accumulators`, `taint`, `transfer`.

pub mod accumulators;
pub mod flow;
mod guesses;
pub mod stains;
pub mod taint;
mod transfer;
pub mod undefined;
