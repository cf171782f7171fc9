//! Why a crate did not become PTX.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The outcome of a build.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a crate did not become PTX.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message is its variant's description")]
pub enum Error {
    #[error("{} is not a library crate: {reason}", folder.display())]
    NoLibrary { folder: PathBuf, reason: String },
    #[error("building PTX needs the source of `core`; run: rustup component add rust-src")]
    NoCoreSource,
    #[error("{program} failed, with the messages above")]
    Failed { program: String },
    #[error("the crate defines no kernel; mark one with #[kernel]")]
    NoKernel,
    #[error("kernel `{kernel}` can panic, at {place}")]
    Panics { kernel: String, place: String },
    #[error("the kernels use `{symbol}`, which is not compiled for the GPU")]
    Undefined { symbol: String },
    #[error("{}: {reason}", path.display())]
    Io { path: PathBuf, reason: io::Error },
    #[error(
        "the kernels take `{first}` and `{second}`, which a typed launch would call by one name"
    )]
    Namesakes { first: String, second: String },
}

/// The message, since this is how a build script's `main` prints its error.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Error {
    pub(crate) fn at(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |reason| Self::Io { path: path.as_ref().to_owned(), reason }
    }
}
