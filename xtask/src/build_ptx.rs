//! `cargo xtask build-ptx`: keeps the committed PTX equal to the Rust source.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use warpwise_build::{Builder, LineInfo};
use xshell::Shell;

use crate::registers;

/// The crates whose PTX is committed as `kernels.ptx` in their own folder.
const OTHER_CRATES: [&str; 3] = ["examples/kernels", "tests/kernels", "tests/language"];
/// Those of them whose typed launches are committed too, as `kernels.rs`.
const WITH_LAUNCHES: [&str; 2] = ["examples/kernels", "tests/language"];
pub const PTX_FILE: &str = "kernels.ptx";
pub const SHIPPED_DIR: &str = "host/ptx";
/// The most bytes of shipped PTX after gzip, which is how a package carries it.
const SHIPPED_BUDGET: usize = 4_000_000;

/// The path and content of each generated file.
type Files = BTreeMap<PathBuf, String>;

/// Builds warpwise's own kernels.
pub fn workspace(shell: &Shell, check: bool) -> Result<()> {
    let root = shell.current_dir();
    let shipped = shipped(&root).line_info(LineInfo::Off).deny_panics().build()?;
    // A module for each kernel, so that the driver compiles only those that a program uses.
    let path = |name: &str| root.join(SHIPPED_DIR).join(name).with_extension("ptx");
    let mut files: Files =
        shipped.split().map(|(name, text)| (path(name), registers::reuse(&text))).collect();
    let size = compressed_size(&files)?;
    ensure!(size <= SHIPPED_BUDGET, "the PTX gzips to {size} bytes, and may have {SHIPPED_BUDGET}");

    for name in OTHER_CRATES {
        let builder = Builder::new(root.join(name)).line_info(LineInfo::Relative);
        let output = root.join(name).join(PTX_FILE);
        files.extend(build(&builder, output, WITH_LAUNCHES.contains(&name))?);
    }
    let mut unwanted = shell.read_dir(SHIPPED_DIR)?;
    unwanted.retain(|path| !files.contains_key(path));
    update(shell, &files, unwanted, check)
}

/// Builds any crate.
pub fn build(builder: &Builder, output: PathBuf, with_launches: bool) -> Result<Files> {
    let (ptx, mut files) = (builder.build()?, Files::new());
    if with_launches {
        let name = output.file_name().unwrap_or_default().to_string_lossy();
        files.insert(output.with_extension("rs"), ptx.launches(&name)?);
    }
    files.insert(output, ptx.to_string());
    Ok(files)
}

pub fn clippy(root: &Path) -> Result<()> {
    shipped(root).clippy()?;
    Ok(OTHER_CRATES.iter().try_for_each(|folder| Builder::new(root.join(folder)).clippy())?)
}

fn compressed_size(files: &Files) -> Result<usize> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    files.values().try_for_each(|text| encoder.write_all(text.as_bytes()))?;
    Ok(encoder.finish()?.len())
}

fn shipped(root: &Path) -> Builder {
    Builder::new(root.join("gpu-kernels")).feature("entries")
}

/// Writes `files` and removes the `stale` ones, or with `check` only fails if anything would change.
pub fn update(shell: &Shell, files: &Files, mut stale: Vec<PathBuf>, check: bool) -> Result<()> {
    for (path, text) in files {
        if shell.read_file(path).ok().as_ref() != Some(text) {
            stale.push(path.clone());
        }
    }
    for path in &stale {
        let name = path.strip_prefix(shell.current_dir()).unwrap_or(path).display();
        match (check, files.get(path)) {
            (true, _) => eprintln!("stale: {name}"),
            (false, Some(text)) => {
                shell.write_file(path, text)?;
                eprintln!("wrote {name}");
            }
            (false, None) => {
                shell.remove_path(path)?;
                eprintln!("removed {name}");
            }
        }
    }
    ensure!(!check || stale.is_empty(), "the committed PTX is stale; run `cargo xtask build-ptx`");
    Ok(())
}
