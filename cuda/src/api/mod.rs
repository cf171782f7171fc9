//! The calls of the runtime and of the driver. Where the two agree, one function answers both.
//!
//! Each file has a table of the names that it answers, and takes their arguments in the order of
//! CUDA's headers. `words`, `state` and `call` lie below them, and `dispatch` above.

mod call;
mod capture;
mod context;
mod copy;
mod device;
pub mod dispatch;
mod entry;
mod errors;
mod event;
mod function;
mod graph;
mod instance;
mod launch;
mod memory;
mod module;
mod node;
mod pointer;
mod pool;
mod register;
mod shapes;
pub mod state;
mod stream;
mod tensor;
mod words;
