//! Compiles the stand-in libraries, which the crate embeds so that `cargo install` brings them.
//!
//! They use no crate, so rustc and the linker are all that this needs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "x86_64-unknown-linux-gnu";
const DRIVER: &str = "libcuda.so.1";
const RUNTIME_VERSIONS: [u32; 2] = [12, 13];

fn main() {
    println!("cargo::rerun-if-changed=stand-in");
    println!("cargo::rerun-if-changed=src/wire.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for library in ["driver", "runtime"] {
        write_exports(&out, library);
    }
    println!("cargo::rustc-env=RUNTIME_VERSION={}", RUNTIME_VERSIONS[0]);
    if env::var("TARGET").is_ok_and(|target| target == TARGET) {
        let linker = env::var("RUSTC_LINKER").unwrap_or("cc".to_owned());
        build_driver(&out, &linker);
        RUNTIME_VERSIONS.into_iter().for_each(|version| build_runtime(&out, &linker, version));
    }
}

fn write_exports(out: &Path, library: &str) {
    let list = fs::read_to_string(format!("stand-in/{library}.txt")).expect("it is in the package");
    let names: Vec<_> = list.lines().filter(|line| !line.starts_with('#')).collect();
    let source = format!("export! {{\n{}\n}}\n", names.join("\n"));
    fs::write(out.join(format!("{library}.rs")), source).expect("OUT_DIR is writable");
}

fn build_driver(out: &Path, linker: &str) {
    let mut command = rustc("stand-in/driver.rs");
    command.args(["--crate-type=cdylib", "-Clto", "-Cstrip=symbols"]);
    command.args([format!("-Clinker={linker}"), format!("-Clink-arg=-Wl,-soname,{DRIVER}")]);
    run(command.arg("-o").arg(out.join(DRIVER)));
}

/// Programs ask for the runtime's symbols by version, and rustc's own link gives them none.
fn build_runtime(out: &Path, linker: &str, version: u32) {
    let name = format!("libcudart.so.{version}");
    let mut command = rustc("stand-in/runtime.rs");
    command.env("RUNTIME_VERSION", version.to_string()).args(["--crate-type=lib", "--emit=obj"]);
    run(command.arg("-o").arg(out.join("runtime.o")));
    fs::write(out.join("runtime.map"), format!("{name} {{ global: *cuda*; local: *; }};"))
        .expect("OUT_DIR is writable");
    let mut command = Command::new(linker);
    command.current_dir(out).args(["-shared", "-s", "runtime.o", DRIVER, "-o", &name]);
    run(command.arg(format!("-Wl,-soname,{name},--version-script,runtime.map")));
}

fn rustc(source: &str) -> Command {
    let mut command = Command::new(env::var_os("RUSTC").expect("cargo sets it"));
    command.args([source, "--edition=2024", "--target", TARGET, "-Copt-level=s", "-Cpanic=abort"]);
    // A finding names the program's call, which is found by unwinding through these libraries.
    command.args(["-Ccodegen-units=1", "-Cforce-unwind-tables"]);
    command
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
}
