//! Questions about the device, its settings, and waiting for all of it.

use super::call::{Answer, Call};
use super::context::{current, one_device};
use super::state::Setting;
use super::words::Words;
use crate::device::properties::{self, BUS_ID, GREATEST_PRIORITY, NAME, UUID};
use crate::fault::{Fault, Result};
use crate::peer::memory::Pointer;
use crate::status::Status;

/// By `cudaLimit`.
const LIMITS: [u64; 7] = [1024, 8_650_752, 8 << 20, 2, 2048, 64, 0];
/// `cudaSharedMemBankSizeFourByte`
const FOUR_BYTE_BANKS: u64 = 1;
const COMPUTE_CAPABILITY: [i32; 2] = [9, 0];

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let [first, second, third]: [i32; 3] = words.take();
    let (out, capacity): (Pointer<i32>, _) = (words.take(), call.log.config.memory_bytes);
    let setting =
        |call: &Call<'_>, setting, default| call.put(out, call.setting(setting, default) as i32);
    Some(match name {
        "cudaGetDeviceCount" | "cuDeviceGetCount" => call.put(out, 1),
        "cudaGetDevice" | "cudaChooseDevice" => call.put(out, 0),
        "cuDeviceGet" => one_device(second).and_then(|()| call.put(out, 0)),
        "cudaSetDevice" | "cudaInitDevice" => one_device(first),
        "cudaDeviceGetAttribute" | "cuDeviceGetAttribute" => one_device(third).and_then(|()| {
            call.put(out, properties::attribute(second as u32).ok_or(Status::INVALID_VALUE)?)
        }),
        "cudaGetDeviceProperties" | "cudaGetDeviceProperties_v2" => {
            one_device(second).and_then(|()| {
                call.host.write(out.0, &properties::properties(call.runtime == 12, capacity))
            })
        }
        "cuDeviceGetName" => {
            one_device(third).and_then(|()| call.host.put_text(out.0, second, NAME))
        }
        "cudaDeviceGetPCIBusId" | "cuDeviceGetPCIBusId" => {
            one_device(third).and_then(|()| call.host.put_text(out.0, second, BUS_ID))
        }
        "cuDeviceGetUuid" | "cuDeviceGetUuid_v2" => {
            one_device(second).and_then(|()| call.put(words.take(), UUID))
        }
        "cuDeviceTotalMem_v2" => one_device(second).and_then(|()| call.put(words.take(), capacity)),
        "cuDeviceComputeCapability" => {
            one_device(third).and_then(|()| put_two(call, words, COMPUTE_CAPABILITY))
        }
        "cudaMemGetInfo" | "cuMemGetInfo_v2" => {
            put_two(call, words, [call.memory.free_bytes(), capacity])
        }
        "cudaDeviceGetStreamPriorityRange" | "cuCtxGetStreamPriorityRange" => {
            put_two(call, words, [0, GREATEST_PRIORITY])
        }
        "cudaDeviceCanAccessPeer" | "cuDeviceCanAccessPeer" => {
            one_device(second | third).and_then(|()| call.put(out, 0))
        }
        "cudaDeviceEnablePeerAccess" | "cudaDeviceDisablePeerAccess" => {
            Err(Status::INVALID_DEVICE.into())
        }

        "cudaDeviceGetLimit" | "cuCtxGetLimit" => {
            limit(call, second as u32).and_then(|value| call.put(words.take(), value))
        }
        "cudaDeviceSetLimit" | "cuCtxSetLimit" => {
            let (number, value) = words.take();
            limit(call, number).and_then(|_| call.set(Setting::Limit(number), value))
        }
        "cudaGetDeviceFlags" | "cuCtxGetFlags" => setting(call, Setting::Flags, 0),
        "cudaSetDeviceFlags" | "cuCtxSetFlags" => call.set(Setting::Flags, first as u64),
        "cudaDeviceGetCacheConfig" | "cuCtxGetCacheConfig" => setting(call, Setting::Cache, 0),
        "cudaDeviceSetCacheConfig" | "cuCtxSetCacheConfig" => {
            call.set(Setting::Cache, first as u64)
        }
        "cudaDeviceGetSharedMemConfig" | "cuCtxGetSharedMemConfig" => {
            setting(call, Setting::SharedBanks, FOUR_BYTE_BANKS)
        }
        "cudaDeviceSetSharedMemConfig" | "cuCtxSetSharedMemConfig" => {
            call.set(Setting::SharedBanks, first as u64)
        }
        // With no profiler and no cache, these have nothing to do on a GPU either.
        "cudaProfilerStart" | "cudaProfilerStop" | "cuProfilerStart" | "cuProfilerStop" => Ok(()),
        "cudaCtxResetPersistingL2Cache" | "cuCtxResetPersistingL2Cache" => Ok(()),

        "cudaDeviceSynchronize" | "cudaThreadSynchronize" | "cuCtxSynchronize_v2" => {
            synchronize(call)
        }
        "cuCtxSynchronize" => current(call).and_then(|_| synchronize(call)),
        "cudaDeviceReset" | "cudaThreadExit" => reset(call),
        "cuDevicePrimaryCtxReset" | "cuDevicePrimaryCtxReset_v2" => {
            one_device(first).and_then(|()| reset(call))
        }
        _ => return None,
    })
}

/// Through the first two arguments.
fn put_two<T: bytemuck::Pod>(call: &Call<'_>, words: Words, [a, b]: [T; 2]) -> Result {
    let [first, second] = words.take();
    call.host.offer(first, a).and_then(|()| call.host.offer(second, b))
}

fn limit(call: &Call<'_>, number: u32) -> Result<u64> {
    let default = LIMITS.get(number as usize).ok_or(Status::UNSUPPORTED_LIMIT)?;
    Ok(call.setting(Setting::Limit(number), *default))
}

fn synchronize(call: &mut Call<'_>) -> Result {
    match call.streams.captures.keys().next().copied() {
        Some(capture) => call.invalidate(capture, Status::CAPTURE_UNSUPPORTED),
        None => call.wait_for_all(),
    }
}

fn reset(call: &mut Call<'_>) -> Result {
    match call.wait_for_all() {
        Ok(()) | Err(Fault::Status(_)) => call.reset(),
        Err(fault) => return Err(fault),
    }
    (call.state.sticky, call.state.settings, call.own().last_error) = Default::default();
    Ok(())
}
