//! What can go wrong.

use crate::demangle::{candidates, with_parameters};
use crate::finding::Finding;

/// The result of a call into the emulator.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a module did not load, or a kernel did not run well.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not valid PTX.
    #[error("line {line}: {message}")]
    Malformed {
        /// Counted from 1.
        line: u32,
        /// What is wrong there.
        message: String,
    },
    /// The PTX may be valid, but the emulator lacks something that it uses.
    #[error("line {line}: the emulator does not support {what}")]
    Unsupported {
        /// Counted from 1.
        line: u32,
        /// The instruction or the feature.
        what: String,
    },
    /// Something is past one of the [`limits`](crate::limits).
    #[error("too many {what}: the emulator's limit is {limit}")]
    OverLimit {
        /// What was counted.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
    /// An allocation does not fit.
    #[error("cannot allocate {needed} bytes: the emulator has {free} free")]
    OutOfMemory {
        /// The size of the allocation.
        needed: usize,
        /// What is left of [`Config::memory_bytes`](crate::Config::memory_bytes).
        free: usize,
    },
    /// The host named bytes that are not all in one live allocation.
    #[error("no allocation holds {bytes} bytes at {address:#x}")]
    BadRange {
        /// The first byte.
        address: u64,
        /// The length.
        bytes: usize,
    },
    /// No kernel of the module has this name, or several have.
    #[error("{}", list_symbols("kernel", name, kernels))]
    NoSuchKernel {
        /// The name that was asked for.
        name: String,
        /// The symbols of those that have it, or else of all.
        kernels: Vec<String>,
    },
    /// No variable in global or constant memory has this name, or several have.
    #[error("{}", list_symbols("variable", name, variables))]
    #[non_exhaustive]
    NoSuchVariable {
        /// The name that was asked for.
        name: String,
        /// The symbols of those that have it, or else of all.
        variables: Vec<String>,
    },
    /// The arguments do not suit the kernel's parameters.
    #[error("{problem}; the kernel is {signature}")]
    WrongArguments {
        /// How they differ.
        problem: String,
        /// As a [`Signature`](crate::Signature) displays.
        signature: String,
    },
    /// A GPU would refuse the launch.
    #[error("cannot launch: {0}")]
    BadLaunch(String),
    /// The driver would refuse the [`TensorMap`](crate::TensorMap).
    #[error("bad tensor map: {0}")]
    BadTensorMap(String),
    /// The kernel did something wrong. There is at least one finding.
    #[error("{}", .0.iter().map(Finding::to_string).collect::<Vec<_>>().join("\n\n"))]
    Findings(Vec<Finding>),
}

impl Error {
    pub(crate) fn malformed(line: u32, message: impl Into<String>) -> Self {
        Self::Malformed { line, message: message.into() }
    }

    pub(crate) fn unsupported(line: u32, what: impl Into<String>) -> Self {
        Self::Unsupported { line, what: what.into() }
    }

    pub(crate) fn over_limit(what: &'static str, limit: usize) -> Self {
        Self::OverLimit { what, limit }
    }
}

fn list_symbols(what: &str, name: &str, symbols: &[String]) -> String {
    if symbols.is_empty() {
        return format!("there is no {what} `{name}`: the module has no {what}s");
    }
    let lines = symbols.iter().map(|symbol| match with_parameters(symbol) {
        spelled if spelled == *symbol => format!("\n  {symbol}"),
        spelled => format!("\n  {symbol}, which is {spelled}"),
    });
    let is_ambiguous = !candidates(name, symbols.iter().map(String::as_str)).is_empty();
    let heading = if is_ambiguous { "It could be" } else { "The module has" };
    format!("`{name}` is not the name of one {what}. {heading}:{}", lines.collect::<String>())
}
