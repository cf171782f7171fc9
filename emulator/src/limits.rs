//! What the emulator takes on. Past a limit, the result is an error that names it.

/// The length of a module's text.
pub const PTX_BYTES: usize = 64 << 20;
/// Functions and variables in a module.
pub const SYMBOLS: usize = 1 << 17;
/// Instructions in a kernel and the functions that it calls. Also their constants, labels,
/// declarations and source locations.
pub const INSTRUCTIONS: usize = 1 << 20;
/// The depth of braces, parentheses and array dimensions.
pub const NESTING: usize = 64;
/// Operands, parameters, branch targets or names in one list.
pub const LIST_ITEMS: usize = 1 << 14;
/// The alignment of a variable.
pub const ALIGNMENT: usize = 1 << 16;
/// One allocation or variable.
pub const ALLOCATION_BYTES: usize = 1 << 38;
/// Allocations that live at once.
pub const ALLOCATIONS: usize = 1 << 20;
/// Shared variables in a kernel.
pub const SHARED_VARIABLES: usize = 4000;
/// The same in a launch with clusters.
pub const CLUSTER_SHARED_VARIABLES: usize = 238;
/// A kernel's shared variables together, unless its target is one architecture, such as `sm_90a`.
pub const STATIC_SHARED_BYTES: usize = 48 << 10;
/// Shared memory of any card.
pub const SHARED_BYTES: usize = 256 << 10;
/// A kernel's parameters together.
pub const PARAMETER_BYTES: usize = 32_764;
/// A thread's local memory and call stack.
pub const STACK_BYTES: usize = 512 << 10;
/// Registers, stacks and shared memory of all running blocks.
pub const RESIDENT_BYTES: usize = 1 << 30;
/// The multiprocessors that kernels see. They hold 2,048 threads each, and more only while
/// running blocks wait for others.
pub const MULTIPROCESSORS: usize = 4;
/// An H100's multiprocessors. No more blocks run at once than fit on them.
pub const RESIDENT_MULTIPROCESSORS: usize = 132;
/// Threads that run at once, as on an H100.
pub const RESIDENT_THREADS: usize = RESIDENT_MULTIPROCESSORS * 2048;
/// The blocks on one of those multiprocessors.
pub const MULTIPROCESSOR_BLOCKS: usize = 32;
/// Their shared memory, of which each leaves 1 KiB to the system.
pub const MULTIPROCESSOR_SHARED_BYTES: usize = 228 << 10;
/// Blocks in a cluster.
pub const CLUSTER_BLOCKS: usize = 16;
/// Threads in a launch, with each block counted as whole warps.
pub const THREADS: usize = 1 << 30;
/// Threads in a block.
pub const BLOCK_THREADS: u32 = 1024;
/// A block's extent along x, y and z.
pub const BLOCK: [u32; 3] = [1024, 1024, 64];
/// A grid's extent along x, y and z.
pub const GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// A string that a kernel prints, and the width of a printed field.
pub const PRINTED_BYTES: usize = 1 << 16;
/// The checker's record of the accesses of one launch, and of their order.
pub const CHECKER_BYTES: usize = 2 << 30;
/// The part of that record which holds the earlier readers of a buffer that is not being written.
pub const READER_BYTES: usize = 256 << 20;
/// How often one finding repeats before its launch ends.
pub const REPEATS: u64 = 1 << 24;
/// Different findings in one launch. The launch ends with the last.
pub const FINDINGS: usize = 64;
