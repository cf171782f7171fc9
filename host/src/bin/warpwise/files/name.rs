//! What the name of a file says.

use std::path::Path;

/// Whether it stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn is_raw(path: &Path) -> bool {
    extension(path).as_deref() == Some("bin")
}

pub fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}
