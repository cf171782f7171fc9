//! Finding the driver and its GPUs.

use cust::device::{Device, DeviceAttribute};
use cust::{CudaApiVersion, CudaFlags, sys};

use super::{Doing, driver};
use crate::{DeviceInfo, Error, Result};

/// The first with every function that `cust` calls.
const OLDEST_DRIVER: (u32, u32) = (11, 0);

/// Every GPU, and at least one.
pub fn list() -> Result<Vec<DeviceInfo>> {
    driver::require()?;
    if cust::init(CudaFlags::empty()).is_err() {
        let (code, message) = driver::last_failure();
        return Err(Error::NoGpu { reason: format!("{message} (CUDA error {code})") });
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

    let mut shared_bytes = 0;
    let attribute = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
    // SAFETY: writes one integer. `cust` has no name for this attribute.
    unsafe { sys::cuDeviceGetAttribute(&mut shared_bytes, attribute, device.as_raw()) }
        .doing(operation)?;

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
