//! What a kernel needs if it can reach `core`'s formatting, which calls through pointers.

use crate::symbols;

const STACK_BYTES: usize = 2 << 10;
const STACK_BYTES_WITH_FLOATS: usize = 6 << 10;
const MOST_THREADS: u32 = 1024;

/// The stack of a thread that can call these functions, if the driver cannot work it out.
pub fn stack_bytes(reached: &[&str]) -> Option<usize> {
    let paths: Vec<_> = reached.iter().filter_map(|symbol| symbols::path(symbol)).collect();
    let has = |prefix: &str| paths.iter().any(|path| path.starts_with(prefix));
    let bytes = if has("core::fmt::float::") { STACK_BYTES_WITH_FLOATS } else { STACK_BYTES };
    has("core::fmt::write").then_some(bytes)
}

/// The variable by which a module asks `warpwise` for that stack.
pub fn stack_request(bytes: usize) -> String {
    format!(".visible .global .align 1 .u8 warpwise_stack_bytes_{bytes};\n")
}

/// The kernel, with few enough registers for the largest block. Bounds of its own come first, and win.
pub fn limit_registers(kernel: &str) -> String {
    let unclosed = kernel.strip_suffix("}\n").unwrap_or(kernel);
    format!("{unclosed}// launch_bounds {MOST_THREADS} 1\n}}\n")
}
