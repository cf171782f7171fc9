//! The stand-in for `libcudart.so`. As with NVIDIA's, the driver does the work.

#![no_std]

#[macro_use]
mod export;

const VERSION: u64 = match u64::from_str_radix(env!("RUNTIME_VERSION"), 10) {
    Ok(version) => version,
    Err(_) => panic!("`build.rs` gives a number"),
};

unsafe extern "C" {
    fn warpwise_forward(
        runtime: u64,
        name: *const u8,
        len: usize,
        registers: &[u64; 6],
        stacked: &[u64; 10],
    ) -> u64;
}

fn forward(name: &str, registers: &[u64; 6], stacked: &[u64; 10]) -> u64 {
    // SAFETY: this is its signature in `driver.rs`, and the name has that length.
    unsafe { warpwise_forward(VERSION, name.as_ptr(), name.len(), registers, stacked) }
}

include!(concat!(env!("OUT_DIR"), "/runtime.rs"));
