//! Memory pools. All are the device's one memory, and none keeps what is freed.

use super::call::{Answer, Call, unprefixed};
use super::context::one_device;
use super::state::Setting;
use super::words::Words;
use crate::device::handle;
use crate::fault::{Result, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let ((pool, second), default): ((u64, i32), _) = (words.take(), call.state.pools[0]);
    let exists = |call: &Call<'_>, pool| valid(call.state.pools.contains(&pool));
    Some(match unprefixed(name)? {
        "DeviceGetDefaultMemPool" => {
            one_device(second).and_then(|()| call.put(words.take(), default))
        }
        "DeviceGetMemPool" => one_device(second)
            .and_then(|()| call.put(words.take(), call.setting(Setting::Pool, default))),
        "DeviceSetMemPool" => {
            let (device, pool) = words.take();
            one_device(device).and(exists(call, pool)).and_then(|()| call.set(Setting::Pool, pool))
        }
        "MemPoolCreate" => {
            let pool = handle::new();
            call.put(words.take(), pool).map(|()| call.state.pools.push(pool))
        }
        "MemPoolDestroy" => valid(pool != default)
            .and(exists(call, pool))
            .map(|()| call.state.pools.retain(|&other| other != pool)),
        "MemPoolTrimTo" | "MemPoolSetAccess" => exists(call, pool),
        "DeviceGraphMemTrim" => one_device(words.take()),
        "MemPoolGetAttribute" => exists(call, pool).and_then(|()| attribute(call, words.take())),
        "MemPoolSetAttribute" => {
            exists(call, pool).and_then(|()| set_attribute(call, words.take()))
        }
        _ => return None,
    })
}

/// The first three are `int`s that allow reuse, then comes the release threshold, and then counts.
fn attribute(call: &mut Call<'_>, (pool, number, out): (u64, u32, Pointer<u64>)) -> Result {
    let setting = Setting::PoolAttribute(pool, number);
    match number {
        1..=3 => call.put(out.field(0), call.setting(setting, 1) as i32),
        4 => call.put(out, call.setting(setting, 0)),
        5 | 7 => call.put(out, call.memory.pooled_bytes as u64),
        6 | 8 => call.put(out, call.memory.most_pooled_bytes as u64),
        _ => Err(Status::INVALID_VALUE.into()),
    }
}

fn set_attribute(call: &mut Call<'_>, (pool, number, value): (u64, u32, Pointer<u64>)) -> Result {
    let value = match number {
        1..=3 => call.get(value.field::<u32>(0))?.into(),
        4 => call.get(value)?,
        6 | 8 => {
            call.memory.most_pooled_bytes = call.memory.pooled_bytes;
            0
        }
        _ => return Err(Status::INVALID_VALUE.into()),
    };
    call.set(Setting::PoolAttribute(pool, number), value)
}
