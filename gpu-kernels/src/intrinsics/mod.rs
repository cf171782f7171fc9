//! Single PTX instructions under Rust names. Inline PTX lives only here.
//!
//! Barriers, shuffles and votes are LLVM intrinsics, because the compiler may copy an `asm!` block
//! into both arms of a branch. Atomics are `asm!`, because those of `core` lose their ordering on
//! this target.

#![cfg_attr(not(target_arch = "nvptx64"), allow(unused))]

/// Compiles the expression for the GPU, and a panic for the host.
macro_rules! gpu_only {
    ($body:expr) => {{
        #[cfg(target_arch = "nvptx64")]
        {
            $body
        }
        #[cfg(not(target_arch = "nvptx64"))]
        {
            $crate::intrinsics::called_on_host()
        }
    }};
}

/// `asm!` for the GPU only.
macro_rules! ptx {
    ($($tokens:tt)*) => {{
        #[cfg(target_arch = "nvptx64")]
        core::arch::asm!($($tokens)*, options(nostack));
        #[cfg(not(target_arch = "nvptx64"))]
        $crate::intrinsics::called_on_host();
    }};
}

pub mod atomic;
pub mod bits;
pub mod float;
pub mod memory;
#[cfg(target_arch = "nvptx64")]
pub mod system;
pub mod thread;
pub mod warp;

#[cfg(not(target_arch = "nvptx64"))]
fn called_on_host() -> ! {
    panic!("device code was called on the host")
}
