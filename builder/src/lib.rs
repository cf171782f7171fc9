//! Compiles a `no_std` crate of kernels to PTX, with stable Rust and no CUDA toolkit.
//!
//! In a `build.rs`:
//!
//! ```no_run
//! let output = std::path::Path::new(&std::env::var("OUT_DIR")?).join("kernels.ptx");
//! warpwise_build::Builder::new("kernels").build()?.write(output)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It needs the source of `core`: the toolchain's (`rustup component add rust-src`), or else
//! conda-forge's, which it fetches if `micromamba` is on the `PATH`.

/// Declares a regular expression that is compiled on first use.
macro_rules! pattern {
    ($name:ident = $regex:literal) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($regex).expect("a valid pattern"));
    };
}

mod compiler;
mod error;
mod lines;
mod ptx;
mod shared;
mod symbols;

use std::path::{Path, PathBuf};

use compiler::Compiler;
pub use error::{Error, Result};
pub use ptx::Ptx;

/// How PTX refers to the source. The checker quotes the lines that it can find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineInfo {
    /// By absolute paths.
    #[default]
    Absolute,
    /// By paths from the root of the workspace, so that every machine builds the same text.
    Relative,
    /// Not at all.
    Off,
}

/// How to compile one crate.
#[derive(Clone, Debug)]
pub struct Builder {
    folder: PathBuf,
    features: Vec<String>,
    line_info: LineInfo,
    denies_panics: bool,
}

impl Builder {
    /// For the library whose `Cargo.toml` is in `folder`.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        Self { folder, features: Vec::new(), line_info: LineInfo::default(), denies_panics: false }
    }

    /// Turns on a feature of the crate.
    #[must_use]
    pub fn feature(mut self, name: impl Into<String>) -> Self {
        self.features.push(name.into());
        self
    }

    /// Chooses how the PTX refers to the source.
    #[must_use]
    pub fn line_info(self, line_info: LineInfo) -> Self {
        Self { line_info, ..self }
    }

    /// Makes a kernel that can panic an error. Otherwise a panic stops the launch with a trap.
    #[must_use]
    pub fn deny_panics(self) -> Self {
        Self { denies_panics: true, ..self }
    }

    /// Compiles the crate. In a build script, it also tells cargo which files to watch.
    ///
    /// # Errors
    /// Any [`Error`]. The compiler's own messages go to standard error.
    pub fn build(&self) -> Result<Ptx> {
        let compiler = Compiler::new(&self.folder, &self.features)?;
        let assembly = compiler.emit(self.line_info != LineInfo::Off || self.denies_panics)?;
        if std::env::var_os("OUT_DIR").is_some() {
            compiler.inputs()?.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
        }
        if self.denies_panics {
            ptx::refuse_panics(&assembly)?;
        }
        let root = match self.line_info {
            LineInfo::Absolute => Some(format!("{}/", compiler.workspace_root())),
            LineInfo::Relative => Some(String::new()),
            LineInfo::Off => None,
        };
        Ptx::new(&assembly, root.as_deref())
    }

    /// Runs clippy on the crate as the GPU build sees it, with warnings denied.
    ///
    /// # Errors
    /// [`Error::Failed`] if there is a warning.
    pub fn clippy(&self) -> Result<()> {
        Compiler::new(&self.folder, &self.features)?.clippy()
    }
}
