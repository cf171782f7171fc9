//! What the command says beside its output.

use std::io::{self, Write};

/// Prints one line to standard error, which may be closed.
pub fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "warpwise: {message}");
}
