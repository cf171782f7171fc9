//! A kernel's attributes, and its occupancy.

use std::sync::Arc;

use parking_lot::MutexGuard;
use warpwise_emulator::limits::CLUSTER_BLOCKS;

use super::call::{Answer, Call, unprefixed};
use super::words::Words;
use crate::device::gpu::Gpu;
use crate::device::modules::{Code, Function};
use crate::device::properties::{self, MOST_SHARED_BYTES, MULTIPROCESSORS, REGISTERS, WARP};
use crate::fault::{Result, valid};
use crate::peer::memory::Pointer;
use crate::status::Status;
use crate::wire::Action;

/// The architecture that the device runs.
const BINARY_VERSION: usize = 90;
pub const PORTABLE_CLUSTER_BLOCKS: usize = 8;

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let (out, handle): (Pointer<u64>, u64) = words.take();
    Some(match unprefixed(name)? {
        "FuncGetAttributes" => {
            attributes(call, handle).and_then(|[threads, shared, constant, local, rest @ ..]| {
                call.put(out.field(0), [shared, constant, local].map(|bytes| bytes as usize))?;
                // In the struct, the last two of the driver's attributes have changed places.
                let [rest @ .., allows_large, policy] = rest;
                call.host.put_all(
                    out.field(24),
                    &[&[threads], &rest[..], &[policy, allows_large]].concat(),
                )
            })
        }
        "FuncGetAttribute" | "KernelGetAttribute" => {
            let (out, number, handle): (_, u32, _) = words.take();
            attributes(call, handle).and_then(|all| {
                call.put(out, *all.get(number as usize).ok_or(Status::INVALID_VALUE)?)
            })
        }
        "FuncSetAttribute" | "KernelSetAttributeForDevice" => set_attribute(call, words.take()),
        "KernelSetAttribute" => {
            let (number, value, handle) = words.take();
            set_attribute(call, (handle, number, value))
        }
        "FuncSetCacheConfig" | "KernelSetCacheConfig" | "FuncSetSharedMemConfig" | "FuncLoad" => {
            load(call, out.0).map(drop)
        }
        "FuncGetName" | "KernelGetName" => load(call, handle)
            .and_then(|(function, _)| call.keep_text(&function.symbol))
            .and_then(|name| call.put(out, name)),
        "FuncGetModule" | "KernelGetLibrary" => {
            load(call, handle).and_then(|(it, _)| call.put(out, it.image))
        }
        "FuncGetParamInfo" | "KernelGetParamInfo" => parameter(call, words.take()),

        "OccupancyMaxActiveBlocksPerMultiprocessor"
        | "OccupancyMaxActiveBlocksPerMultiprocessorWithFlags" => {
            let (threads, dynamic_bytes): (i32, _) = words.skip(2).take();
            valid(threads > 0).and_then(|()| load(call, handle)).and_then(|(function, code)| {
                call.put(
                    out.field(0),
                    occupancy(&function, &code, threads as usize, dynamic_bytes) as i32,
                )
            })
        }
        "OccupancyMaxPotentialBlockSize" | "OccupancyMaxPotentialBlockSizeWithFlags" => {
            best_block(call, words.take())
        }
        "OccupancyAvailableDynamicSMemPerBlock" => room(call, words.take()),
        _ => return None,
    })
}

pub fn load(call: &mut Call<'_>, handle: u64) -> Result<(Function, Arc<Code>)> {
    let unknown = if call.is_runtime() { Status::INVALID_FUNCTION } else { Status::INVALID_HANDLE };
    let Gpu { modules, memory, host, .. } = &mut **call;
    let function = modules.functions.get(&handle).ok_or(unknown)?.clone();
    Ok((function, modules.code(memory, host, handle)?))
}

/// By `CUfunction_attribute`.
fn attributes(call: &mut Call<'_>, handle: u64) -> Result<[i32; 16]> {
    let (function, code) = load(call, handle)?;
    let (fixed, settings) = (&code.attributes, function.settings);
    let [x, y, z] = fixed.cluster.unwrap_or(settings.cluster).map(|extent| extent as usize);
    let values = [
        fixed.most_threads as usize,
        fixed.shared_bytes,
        fixed.constant_bytes,
        fixed.local_bytes,
        REGISTERS,
        fixed.target as usize,
        BINARY_VERSION,
        0,
        function.most_dynamic_bytes(&code),
        settings.carveout.unwrap_or(-1) as usize,
        fixed.cluster.is_some().into(),
        x,
        y,
        z,
        settings.allows_large_clusters.into(),
        0,
    ];
    Ok(values.map(|value| value as i32))
}

fn set_attribute(call: &mut Call<'_>, (handle, number, value): (u64, u32, i32)) -> Result {
    let (Function { mut settings, .. }, code) = load(call, handle)?;
    let most = MOST_SHARED_BYTES.saturating_sub(code.attributes.shared_bytes);
    match (number, value) {
        (8, 0..) if value as usize <= most => settings.most_dynamic_bytes = Some(value as usize),
        (9, -1..=100) => settings.carveout = Some(value),
        (11..=13, 0..) => settings.cluster[number as usize - 11] = value as u32,
        (14, _) => settings.allows_large_clusters = value != 0,
        (15, _) => {}
        _ => return Err(Status::INVALID_VALUE.into()),
    }
    call.modules.functions.entry(handle).and_modify(|function| function.settings = settings);
    Ok(())
}

fn parameter(
    call: &mut Call<'_>,
    (handle, index, offset, len): (u64, usize, Pointer<usize>, Pointer<usize>),
) -> Result {
    let (_, code) = load(call, handle)?;
    let range = code.attributes.parameters.get(index).ok_or(Status::INVALID_VALUE)?;
    call.put(offset, range.start).and_then(|()| call.host.offer(len, range.len()))
}

/// The blocks on one multiprocessor.
pub fn occupancy(function: &Function, code: &Code, threads: usize, dynamic_bytes: usize) -> usize {
    let fits = threads <= code.attributes.most_threads as usize
        && dynamic_bytes <= function.most_dynamic_bytes(code);
    if fits {
        properties::occupancy(threads, code.attributes.shared_bytes + dynamic_bytes)
    } else {
        0
    }
}

pub fn most_cluster_blocks(function: &Function) -> usize {
    if function.settings.allows_large_clusters { CLUSTER_BLOCKS } else { PORTABLE_CLUSTER_BLOCKS }
}

/// The largest block that fills a multiprocessor with the most threads.
fn best_block(
    call: &mut Call<'_>,
    (grid, block, handle, bytes_of, bytes, limit): (
        Pointer<i32>,
        Pointer<i32>,
        u64,
        u64,
        usize,
        u32,
    ),
) -> Result {
    let (function, code) = load(call, handle)?;
    let most = code.attributes.most_threads.min(if limit == 0 { u32::MAX } else { limit }) as usize;
    let mut best = (0, 0, 0);
    for threads in (1..=most.div_ceil(WARP)).map(|warps| (warps * WARP).min(most)) {
        let ask = || call.link.ask(Action::Call, &[bytes_of, threads as u64], &[]);
        let bytes = if bytes_of == 0 {
            bytes
        } else {
            MutexGuard::unlocked(&mut call.state, ask)? as usize
        };
        let blocks = occupancy(&function, &code, threads, bytes);
        best = best.max((blocks * threads, if blocks == 0 { 0 } else { threads }, blocks));
    }
    call.put(grid, (best.2 * MULTIPROCESSORS) as i32).and_then(|()| call.put(block, best.1 as i32))
}

/// The most dynamic shared memory with which a multiprocessor holds so many blocks.
fn room(
    call: &mut Call<'_>,
    (out, handle, blocks, threads): (Pointer<usize>, u64, u32, u32),
) -> Result {
    let (function, code) = load(call, handle)?;
    let fits =
        |&bytes: &usize| occupancy(&function, &code, threads as usize, bytes) >= blocks as usize;
    call.put(
        out,
        (0..=function.most_dynamic_bytes(&code)).rfind(fits).ok_or(Status::INVALID_VALUE)?,
    )
}
