//! Replaces the crate with which `cust`'s build script finds a CUDA toolkit and links `libcuda`.

/// Links nothing: warpwise opens the driver at run time.
pub fn include_cuda() {}
