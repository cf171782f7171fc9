//! Sets `cfg(nvcc)` if the compiler is there, so that the tests which need it are not ignored.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(nvcc)");
    println!("cargo::rerun-if-env-changed=PATH");
    if std::process::Command::new("nvcc").arg("--version").output().is_ok() {
        println!("cargo::rustc-cfg=nvcc");
    }
}
