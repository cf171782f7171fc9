//! The only module that knows how Rust becomes PTX: rustc's own `nvptx64` back end.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::{Cmd, Shell, cmd};

const TARGET: &str = "nvptx64-nvidia-cuda";
const LIBRARY_SOURCE: &str = "lib/rustlib/src/rust/library";

const RUSTFLAGS: [&str; 4] = [
    "-Ctarget-cpu=sm_75",
    // Equal kernels would become aliases, which PTX lacks.
    "-Zmerge-functions=disabled",
    // Jump threading copies a barrier into both arms of a branch.
    "-Zmir-enable-passes=-JumpThreading",
    // A tile stays in registers only if every loop over it is unrolled.
    "-Cllvm-args=-unroll-threshold=100000",
];

/// A kernel crate of this workspace.
pub struct Package {
    pub name: &'static str,
    pub features: &'static str,
}

/// Runs cargo for the GPU target.
pub struct Compiler<'a> {
    shell: &'a Shell,
    target_dir: PathBuf,
    library_source: PathBuf,
}

impl<'a> Compiler<'a> {
    pub fn new(shell: &'a Shell) -> Result<Self> {
        let target_dir = shell.current_dir().join("target/ptx");
        let library_source = library_source(shell, &target_dir)?;
        Ok(Self { shell, target_dir, library_source })
    }

    /// The PTX of `package`, as rustc writes it.
    ///
    /// A library in one codegen unit, with everything inlined, needs no linker.
    pub fn emit(&self, package: &Package) -> Result<String> {
        let output = self.target_dir.join(package.name).with_extension("s");
        let emit = format!("--emit=asm={}", output.display());
        self.cargo("rustc", package).args(["--", &emit]).run()?;
        Ok(self.shell.read_file(output)?)
    }

    /// Lints `package` as the GPU build sees it.
    pub fn clippy(&self, package: &Package) -> Result<()> {
        Ok(self.cargo("clippy", package).args(["--", "--deny=warnings"]).run()?)
    }

    fn cargo(&self, subcommand: &str, package: &Package) -> Cmd<'a> {
        let (Package { name, features }, target_dir) = (package, &self.target_dir);
        cmd!(self.shell, "cargo {subcommand} --quiet --package {name} --features {features}")
            .args(["--profile=ptx", "--target", TARGET, "-Zbuild-std=core", "--target-dir"])
            .arg(target_dir)
            // The target has no prebuilt `core` on stable, and its intrinsics are unstable.
            .env("RUSTC_BOOTSTRAP", "1")
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", &self.library_source)
            .env("CARGO_ENCODED_RUSTFLAGS", RUSTFLAGS.join("\x1f"))
            .env("CARGO_INCREMENTAL", "0")
            .quiet()
    }
}

/// The source of `core`: the toolchain's own, or else conda-forge's package of the same version.
fn library_source(shell: &Shell, target_dir: &Path) -> Result<PathBuf> {
    let sysroot = cmd!(shell, "rustc --print sysroot").read()?;
    let own = Path::new(&sysroot).join(LIBRARY_SOURCE);
    if own.exists() {
        return Ok(own);
    }

    let banner = cmd!(shell, "rustc --version").read()?;
    let version = banner.split(' ').nth(1).context("rustc printed no version")?;
    let prefix = target_dir.join(format!("rust-src-{version}"));
    let fetched = prefix.join(LIBRARY_SOURCE);
    if !fetched.exists() {
        if cmd!(shell, "micromamba --version").read().is_err() {
            bail!("building PTX needs the source of `core`; run: rustup component add rust-src");
        }
        cmd!(
            shell,
            "micromamba create -qy -p {prefix} -c conda-forge --no-deps rust-src={version}"
        )
        .run()?;
    }
    Ok(fetched)
}
