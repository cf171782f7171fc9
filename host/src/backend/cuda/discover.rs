//! Finding the driver and its GPUs.

use cust::device::{Device, DeviceAttribute};
use cust::sys::{self, CUdevice_attribute};
use cust::{CudaApiVersion, CudaFlags};

use super::driver::{self, Doing};
use crate::backend::DeviceInfo;
use crate::error::{Error, Result};

/// The first with every function that `cust` calls.
const OLDEST_DRIVER: (u32, u32) = (11, 0);
/// How the reason ends if the driver will not start in this process.
pub const AFTER_FORK: &str = ", as in a process that was forked after its parent used CUDA";

/// Every GPU, and at least one.
pub fn list() -> Result<Vec<DeviceInfo>> {
    driver::require()?;
    if cust::init(CudaFlags::empty()).is_err() {
        let (code, message) = driver::last_failure();
        let mut reason = format!("{message} (CUDA error {code})");
        if code == sys::CUresult::CUDA_ERROR_NOT_INITIALIZED as i32 {
            reason += AFTER_FORK;
        }
        return Err(Error::NoGpu { reason });
    }
    let version = CudaApiVersion::get().doing("read the driver's version")?;
    let found = (version.major() as u32, version.minor() as u32);
    if found < OLDEST_DRIVER {
        return Err(Error::DriverTooOld { found, needed: OLDEST_DRIVER });
    }
    match Device::num_devices().doing("count the GPUs")? {
        0 => Err(Error::NoGpu { reason: "the driver offers none".to_owned() }),
        count => (0..count).map(describe).collect(),
    }
}

fn describe(index: u32) -> Result<DeviceInfo> {
    let operation = format_args!("describe GPU {index}");
    let device = Device::get_device(index).doing(operation)?;
    let read =
        |attribute| device.get_attribute(attribute).doing(operation).map(|value| value as u32);

    let attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
    let shared_bytes = raw_attribute(index as usize, attribute)?;

    Ok(DeviceInfo {
        index: index as usize,
        name: device.name().doing(operation)?,
        compute_capability: (
            read(DeviceAttribute::ComputeCapabilityMajor)?,
            read(DeviceAttribute::ComputeCapabilityMinor)?,
        ),
        memory_bytes: device.total_memory().doing(operation)?,
        multiprocessors: read(DeviceAttribute::MultiprocessorCount)? as usize,
        shared_bytes_per_block: shared_bytes as usize,
        is_emulator: false,
    })
}

/// Whether memory can be allocated and freed in the order of a stream. A driver from before CUDA 11.2
/// refuses the question.
pub fn has_memory_pools(index: usize) -> bool {
    raw_attribute(index, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == Ok(1)
}

/// For those that `cust` has no name for.
fn raw_attribute(index: usize, attribute: CUdevice_attribute) -> Result<i32> {
    let operation = format_args!("describe GPU {index}");
    let (device, mut value) = (Device::get_device(index as u32).doing(operation)?, 0);
    // SAFETY: writes one integer.
    unsafe { sys::cuDeviceGetAttribute(&mut value, attribute, device.as_raw()) }
        .doing(operation)?;
    Ok(value)
}
