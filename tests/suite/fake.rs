//! Running a command or a test with `fake_driver.rs` in place of the driver.

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use libloading::Library;

const NAME: &str = "libcuda.so.1";
/// Set in the process that has the fake driver.
const IS_CHILD: &str = "FAKE_DRIVER";

/// The library, freshly built.
pub fn path() -> &'static Path {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fake-driver");
        std::fs::create_dir_all(&folder).unwrap();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/fake_driver.rs");
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=cdylib", source, "-o"]).arg(folder.join(NAME));
        assert!(rustc.status().unwrap().success());
        folder.join(NAME)
    });
    &PATH
}

pub fn install<'a>(command: &'a mut Command, settings: &[(&str, &str)]) -> &'a mut Command {
    command.env("LD_LIBRARY_PATH", path().parent().unwrap()).envs(settings.iter().copied())
}

/// Runs the calling test again, in a process that `prepare` sets up, and there does `test`.
pub fn in_child(prepare: impl FnOnce(&mut Command) -> &mut Command, test: impl FnOnce()) {
    if std::env::var_os(IS_CHILD).is_some() {
        return test();
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap()]).env(IS_CHILD, "1");
    let output = prepare(&mut child).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains(" 1 passed"), "{}\n{report}", output.status);
}

/// The same, with these settings of the driver.
pub fn with(settings: &[(&str, &str)], test: impl FnOnce()) {
    in_child(|child| install(child, settings), test);
}

/// The calls that `work` makes on streams and memory, as the driver describes them.
pub fn calls<R>(work: impl FnOnce() -> R) -> (Vec<String>, R) {
    // SAFETY: this is the fake driver, whose function returns a string that is never freed.
    let take = || unsafe {
        let driver = Library::new(NAME).unwrap();
        let calls = driver.get::<extern "C" fn() -> *const c_char>("take_calls").unwrap()();
        CStr::from_ptr(calls).to_str().unwrap().lines().map(String::from).collect()
    };
    let _earlier: Vec<String> = take();
    let result = work();
    (take(), result)
}
