//! Runs PTX kernels on the CPU, and with [`Config::checks`] finds their races and divergent barriers.
//!
//! Threads are scheduled as a GPU may schedule them: the lanes of a warp drift apart, several
//! blocks run at once, and blocks start out of order. A seed fixes the schedule. Whatever the PTX
//! holds or does, the outcome is a result or an [`Error`], within the [`limits`].
//!
//! ```
//! use warpwise_emulator::{Config, Emulator, Launch};
//!
//! let ptx = "
//!     .version 8.0
//!     .target sm_75
//!     .address_size 64
//!     .entry count_threads(.param .u64 counter) {
//!         .reg .u64 %address;
//!         ld.param.u64 %address, [counter];
//!         red.add.u32 [%address], 1;
//!     }";
//! let mut emulator = Emulator::new(Config::default());
//! let kernel = emulator.load("count.ptx", ptx)?.kernel("count_threads")?;
//! let counter = emulator.allocate(4)?;
//! emulator.bytes_mut(counter, 4)?.fill(0);
//! emulator.launch(&kernel, Launch::linear(3, 50), &[&counter.to_le_bytes()])?;
//! assert_eq!(emulator.bytes(counter, 4)?, 150_u32.to_le_bytes());
//! # Ok::<(), warpwise_emulator::Error>(())
//! ```

#![forbid(unsafe_code)]
// A new instruction must fail to compile wherever it is not yet handled.
#![warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

// Layers, lowest first: `limits`, `lanes`, `types`, `ordering`, `text`, `demangle`, `launch`,
// `finding`, `footprint`, `render`, `error`, `config`, `syntax`, `alu`, `memory`, `tensor_map`,
// `asynchronous`, `instruction`, `program`, `signature`, `loaded`, `decode`, `kernel`, `module`,
// `run`, `emulator`, `hosted`.
// A module imports only from those before it, and from the file that defines the item.
mod alu;
mod asynchronous;
mod config;
mod decode;
mod demangle;
mod emulator;
mod error;
mod finding;
mod footprint;
mod hosted;
mod instruction;
mod kernel;
mod lanes;
mod launch;
pub mod limits;
mod loaded;
mod memory;
mod module;
mod ordering;
mod program;
mod render;
mod run;
mod signature;
#[expect(clippy::wildcard_enum_match_arm, reason = "a parser refuses all other tokens alike")]
mod syntax;
mod tensor_map;
mod text;
mod types;

pub use config::{Config, Event, Harmless};
pub use emulator::Emulator;
pub use error::{Error, Result};
pub use finding::{Finding, FindingKind, Line, Site};
pub use kernel::Kernel;
pub use launch::Launch;
pub use module::Module;
pub use signature::{ArgumentType, Parameter, Signature, Signatures};
pub use tensor_map::{TensorItem, TensorMap};
pub use text::printable;

/// What `warpwise-cuda` builds on. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::demangle::readable;
    pub use crate::footprint::{Accesses, Footprint, PAGE_BYTES, PageMask, Phase, Usage};
    pub use crate::hosted::{Attributes, Hosted, Variable, lines, subject, variables};
    pub use crate::memory::address::UNINIT;
    pub use crate::memory::global::{HOST_WORD, QUARANTINE, STRAY_BYTES};
    pub use crate::memory::storage::Lent;
    pub use crate::render::{Diagnostic, Label, is_library, seen, thread_name};
    pub use crate::run::report::source::host_line;
    pub use crate::run::schedule::launch::Outcome;
}
