//! Compiling the programs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

pub const FLAGS: &str = "-cudart shared -lineinfo -g -arch=sm_90";

pub fn source(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("cuda").join(file)
}

/// Each is compiled once, however many tests ask.
pub fn compiled(name: &str, flags: &str) -> PathBuf {
    type Programs = HashMap<String, Arc<OnceLock<PathBuf>>>;
    static PROGRAMS: LazyLock<Mutex<Programs>> = LazyLock::new(Mutex::default);
    let key = format!("{name} {flags}").replace(|it: char| !it.is_alphanumeric(), "_");
    let program = PROGRAMS.lock().unwrap().entry(key.clone()).or_default().clone();
    let compile = || {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs").join(key);
        std::fs::create_dir_all(&folder).unwrap();
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-std=c++17", "-w"]).arg(source(&format!("{name}.cu"))).args(flags.split(' '));
        assert!(nvcc.arg("-o").arg(folder.join(name)).status().unwrap().success(), "{nvcc:?}");
        folder.join(name)
    };
    program.get_or_init(compile).clone()
}
