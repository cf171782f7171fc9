//! Chooses the function of `warpwise-kernels` that reports a panic.
//!
//! A kernel that can reach `core`'s formatting needs its registers and its stack, whether it panics or
//! not. So the panics that nearly every kernel has go to functions that do without it.

use crate::items::{Item, Kind};
use crate::symbols;

/// For a crate that does without `warpwise-kernels`.
pub const LAST_RESORT: &str = ".weak .func warpwise_panic(\n.param .b64 info\n)\n{\ntrap;\n}\n";

/// Functions of `core`, each of which has a stand-in named `warpwise_NAME`.
const COMMON_PANICS: [&str; 4] =
    ["expect_failed", "len_mismatch_fail", "panic_bounds_check", "slice_index_fail"];

/// A call takes a few registers, which must not make a kernel too large for a block of 1,024 threads.
pub const REGISTERS_OF_ANY_BLOCK: &str = ".maxnreg 64\n";

// LLVM puts an `exit` behind a call that never returns.
pattern!(LAST_CALL = r"call\.uni .*\n(?:\s*(?:\}|//|\.loc|\$L__tmp).*\n)*\s*exit;");

/// Whether a kernel's body calls a function to report a panic.
pub fn is_reported_by(body: &str) -> bool {
    LAST_CALL.is_match(body)
}

/// The name of what is to be called in place of `used`, where `user` names it.
///
/// A message with arguments holds the address of a function for each, so without one it is a literal.
pub fn stand_in(
    user: Item<'_>,
    used: Item<'_>,
    takes_function_address: impl FnOnce() -> bool,
) -> Option<String> {
    if used.kind == Kind::Variable || used.name == user.name {
        return None;
    }
    let path = symbols::path(used.name)?;
    let name = match path.rsplit_once("::")? {
        // A crate's own `#[panic_handler]` can do no better, and most would spin for ever.
        (_, "rust_begin_unwind") => "panic",
        (module, _) if !module.starts_with("core::") => return None,
        (_, name) if COMMON_PANICS.contains(&name) => name,
        (_, "panic_fmt") if is_clamp(user) => "bad_clamp",
        (_, "panic_fmt") if !takes_function_address() => "panic_literal",
        _ => return None,
    };
    Some(format!("warpwise_{name}"))
}

/// Whether it is where `clamp` panics. It would print its bounds, and has a stand-in that does not.
pub fn is_clamp(item: Item<'_>) -> bool {
    symbols::path(item.name).is_some_and(|path| path.contains("::clamp::do_panic"))
}
