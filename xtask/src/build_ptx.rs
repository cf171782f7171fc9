//! `cargo xtask build-ptx`: keeps the committed PTX equal to the Rust source.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::Shell;

use crate::compiler::{Compiler, Package};
use crate::ptx::Module;

pub const SHIPPED: Package = Package { name: "warpwise-kernels", features: "entries" };
pub const TEST_KERNELS: Package = Package { name: "warpwise-test-kernels", features: "" };

const SHIPPED_DIR: &str = "host/ptx";
const TEST_KERNELS_FILE: &str = "tests/kernels/kernels.ptx";
/// Every program that uses warpwise embeds all of the shipped PTX.
const SHIPPED_BUDGET: usize = 6_000_000;

/// Rewrites the PTX files, or with `check` only fails if any would change.
pub fn run(shell: &Shell, check: bool) -> Result<()> {
    let wanted = generate(shell)?;
    let mut stale = shell.read_dir(SHIPPED_DIR)?;
    stale.retain(|path| !wanted.contains_key(path));
    for (path, text) in &wanted {
        if shell.read_file(path).ok().as_ref() != Some(text) {
            stale.push(path.clone());
        }
    }

    for path in &stale {
        let name = path.strip_prefix(shell.current_dir())?.display();
        match (check, wanted.get(path)) {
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

/// The path and content of every PTX file.
fn generate(shell: &Shell) -> Result<BTreeMap<PathBuf, String>> {
    let compiler = Compiler::new(shell)?;
    let root = shell.current_dir();

    // A module for each kernel, so that the driver compiles only those that a program uses.
    let shipped = Module::parse(&compiler.emit(&SHIPPED)?)?;
    let mut files = BTreeMap::new();
    for kernel in shipped.kernels.chunks(1) {
        let path = Path::new(SHIPPED_DIR).join(&kernel[0].name).with_extension("ptx");
        files.insert(root.join(path), shipped.render(kernel));
    }
    let size: usize = files.values().map(String::len).sum();
    ensure!(size <= SHIPPED_BUDGET, "the PTX is {size} bytes, over its budget of {SHIPPED_BUDGET}");

    let tests = Module::parse(&compiler.emit(&TEST_KERNELS)?)?;
    files.insert(root.join(TEST_KERNELS_FILE), tests.render(&tests.kernels));
    Ok(files)
}
