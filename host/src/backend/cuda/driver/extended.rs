//! Launches in clusters, which are newer than `cust`.

use std::ffi::c_void;
use std::ptr;

use cust::sys::{CUfunction, CUresult, CUstream};
use warpwise_emulator::Launch;

use super::library::{find, report};

const COOPERATIVE: u32 = 2;
const CLUSTER_DIMENSION: u32 = 4;
const NON_PORTABLE_CLUSTER_SIZE_ALLOWED: u32 = 14;
/// A larger cluster must be asked for beforehand.
const PORTABLE_CLUSTER_BLOCKS: u32 = 8;

/// `CUlaunchAttribute`
#[repr(C, align(8))]
struct Attribute {
    id: u32,
    padding: u32,
    value: [u32; 16],
}

/// `CUlaunchConfig`
#[repr(C)]
struct Config {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    stream: CUstream,
    attributes: *const Attribute,
    count: u32,
}

/// # Safety
/// As for `cuLaunchKernel`.
pub unsafe fn launch_in_clusters(
    function: CUfunction,
    shape: Launch,
    cluster: [u32; 3],
    stream: CUstream,
    arguments: *mut *mut c_void,
) -> CUresult {
    type Allow = unsafe extern "C" fn(CUfunction, u32, i32) -> i32;
    type Run = unsafe extern "C" fn(&Config, CUfunction, *mut *mut c_void, *mut *mut c_void) -> i32;
    let attribute = |id, given: &[u32]| {
        let value = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
        Attribute { id, padding: 0, value }
    };
    let attributes = [
        attribute(CLUSTER_DIMENSION, &cluster),
        attribute(COOPERATIVE, &[shape.is_cooperative.into()]),
    ];
    let Launch { grid, block, shared_bytes, .. } = shape;
    let (shared_bytes, count) = (shared_bytes as u32, attributes.len() as u32);
    let config =
        Config { grid, block, shared_bytes, stream, attributes: attributes.as_ptr(), count };
    // SAFETY: these are the signatures and the layouts in `cuda.h`, and the caller keeps the rest.
    let outcome = unsafe {
        if cluster.iter().product::<u32>() > PORTABLE_CLUSTER_BLOCKS
            && let Ok(allow) = find::<Allow>("cuFuncSetAttribute")
        {
            // If this fails, so does the launch.
            allow(function, NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
        }
        find::<Run>("cuLaunchKernelEx")
            .map(|run| run(&config, function, arguments, ptr::null_mut()))
    };
    report(outcome.unwrap_or_else(|code| code))
}
