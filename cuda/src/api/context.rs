//! The driver's contexts.

use super::call::{Answer, Call};
use super::state::Setting;
use super::words::Words;
use crate::device::handle;
use crate::fault::{Result, require, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;

/// What `cuCtxGetApiVersion` says of any context.
const API_VERSION: u32 = 3020;
/// The driver's calls that start like this need a current context.
const IN_CONTEXT: [&str; 8] = [
    "cuMemAlloc_",
    "cuMemAllocManaged",
    "cuMemGetInfo",
    "cuModuleLoad",
    "cuStreamCreate",
    "cuEventCreate",
    "cuCtxGetLimit",
    "cuCtxGetFlags",
];

/// What comes before any call that needs a working device.
pub fn enter(call: &mut Call<'_>, name: &str) -> Result {
    let is_reset = name.ends_with("Reset") || name.starts_with("cuDevicePrimaryCtxReset");
    let is_on_context = name.starts_with("cuCtx") && name.contains("Current");
    if let Some(status) = call.state.sticky.filter(|_| !is_reset && !is_on_context) {
        return Err(status.into());
    }
    call.state.is_initialized |= call.is_runtime() || name == "cuInit";
    require(call.state.is_initialized, Status::NOT_INITIALIZED)?;
    let primary = call.state.contexts[0];
    if call.is_runtime() && call.own().contexts.is_empty() {
        call.own().contexts.push(primary);
        call.state.retained = call.state.retained.max(1);
    }
    if IN_CONTEXT.iter().any(|start| name.starts_with(start)) {
        current(call).map(drop)
    } else {
        Ok(())
    }
}

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let (first, second): (u64, i32) = words.take();
    Some(match name {
        "cuInit" => valid(first as u32 == 0),
        "cuDevicePrimaryCtxRetain" => one_device(second).and_then(|()| {
            call.state.retained += 1;
            call.put(words.take(), call.state.contexts[0])
        }),
        "cuDevicePrimaryCtxRelease" | "cuDevicePrimaryCtxRelease_v2" => release(call, words.take()),
        "cuDevicePrimaryCtxSetFlags" | "cuDevicePrimaryCtxSetFlags_v2" => {
            one_device(words.take()).and_then(|()| call.set(Setting::Flags, second as u64))
        }
        "cuDevicePrimaryCtxGetState" => primary_state(call, words.take()),
        "cuCtxCreate_v2" => create(call, words.take(), words.skip(1).take()),
        "cuCtxCreate_v3" => create(call, words.take(), words.skip(3).take()),
        "cuCtxCreate_v4" => create(call, words.take(), words.skip(2).take()),
        "cuCtxDestroy" | "cuCtxDestroy_v2" => destroy(call, first),
        "cuCtxPushCurrent" | "cuCtxPushCurrent_v2" => {
            known(call, first).map(|()| call.own().contexts.push(first))
        }
        "cuCtxPopCurrent" | "cuCtxPopCurrent_v2" => match call.own().contexts.pop() {
            Some(context) => call.host.offer(words.take(), context),
            None => Err(Status::INVALID_CONTEXT.into()),
        },
        "cuCtxSetCurrent" => set_current(call, first),
        "cuCtxGetCurrent" => {
            let context = call.own().contexts.last().copied().unwrap_or(0);
            call.put(words.take(), context)
        }
        "cuCtxGetDevice" => current(call).and_then(|_| call.put(words.take(), 0_i32)),
        "cuCtxGetDevice_v2" => {
            given(call, words.skip(1).take()).and_then(|_| call.put(words.take(), 0_i32))
        }
        "cuCtxGetId" => given(call, first).and_then(|it| call.put(words.skip(1).take(), it)),
        "cuCtxGetApiVersion" => {
            given(call, first).and_then(|_| call.put(words.skip(1).take(), API_VERSION))
        }
        "cuStreamGetCtx" | "cuStreamGetCtx_v2" => {
            let green = if name.ends_with("_v2") { words.skip(2).take() } else { Pointer::new(0) };
            let context = call.stream(first).and_then(|_| current(call));
            context
                .and_then(|it| call.put(words.skip(1).take(), it))
                .and_then(|()| call.host.offer(green, 0_u64))
        }
        _ => return None,
    })
}

pub fn one_device(ordinal: i32) -> Result {
    require(ordinal == 0, Status::INVALID_DEVICE)
}

fn known(call: &Call<'_>, context: u64) -> Result {
    require(call.state.contexts.contains(&context), Status::INVALID_CONTEXT)
}

pub fn current(call: &mut Call<'_>) -> Result<u64> {
    let context = call.own().contexts.last().copied().unwrap_or(0);
    known(call, context).map(|()| context)
}

/// Null stands for the current one.
fn given(call: &mut Call<'_>, context: u64) -> Result<u64> {
    if context == 0 { current(call) } else { known(call, context).map(|()| context) }
}

fn set_current(call: &mut Call<'_>, context: u64) -> Result {
    if context != 0 {
        known(call, context)?;
    }
    call.own().contexts.pop();
    call.own().contexts.extend((context != 0).then_some(context));
    Ok(())
}

fn primary_state(
    call: &mut Call<'_>,
    (device, flags, active): (i32, Pointer<u32>, Pointer<i32>),
) -> Result {
    one_device(device)?;
    call.put(flags, call.setting(Setting::Flags, 0) as u32)?;
    call.put(active, (call.state.retained > 0).into())
}

fn release(call: &mut Call<'_>, device: i32) -> Result {
    one_device(device)?;
    call.state.retained = call.state.retained.checked_sub(1).ok_or(Status::INVALID_CONTEXT)?;
    if call.state.retained == 0 { call.wait_for_all() } else { Ok(()) }
}

fn create(call: &mut Call<'_>, out: Pointer<u64>, (flags, device): (u32, i32)) -> Result {
    one_device(device)?;
    let context = handle::new();
    call.put(out, context)?;
    call.state.contexts.push(context);
    call.own().contexts.push(context);
    call.set(Setting::Flags, flags.into())
}

fn destroy(call: &mut Call<'_>, context: u64) -> Result {
    require(call.state.contexts[1..].contains(&context), Status::INVALID_CONTEXT)?;
    call.state.contexts.retain(|&other| other != context);
    call.own().contexts.pop_if(|current| *current == context);
    call.wait_for_all()
}
