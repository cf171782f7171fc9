//! Versions, and finding the driver's functions by name.

use super::call::{Answer, Call};
use super::words::Words;
use crate::device::properties::DRIVER_VERSION;
use crate::fault::{Fault, Result, require};
use crate::libraries;
use crate::peer::memory::Pointer;
use crate::status::Status;
use crate::wire::Action;

/// `CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM`
const PER_THREAD: u64 = 2;
const SYMBOL_NOT_FOUND: u32 = 1;

/// The CUDA version that brought each later form of a function. Others are from before CUDA 11.
#[rustfmt::skip]
const REVISIONS: [(i32, &[&str]); 10] = [
    (11_030, &["cuStreamGetCaptureInfo_v2"]),
    (11_040, &["cuCtxCreate_v3", "cuDeviceGetUuid_v2"]),
    (11_070, &["cuStreamBatchMemOp_v2", "cuStreamWaitValue32_v2", "cuStreamWaitValue64_v2"]),
    (12_000, &["cuGetProcAddress_v2", "cuGraphAddKernelNode_v2", "cuGraphExecUpdate_v2"]),
    (12_000, &["cuGraphExecKernelNodeSetParams_v2", "cuGraphKernelNodeGetParams_v2", "cuGraphKernelNodeSetParams_v2"]),
    (12_020, &["cuMemAdvise_v2", "cuMemPrefetchAsync_v2"]),
    (12_030, &[
        "cuGraphAddDependencies_v2", "cuGraphAddNode_v2", "cuGraphGetEdges_v2",
        "cuGraphNodeGetDependencies_v2", "cuGraphNodeGetDependentNodes_v2",
        "cuGraphRemoveDependencies_v2", "cuStreamGetCaptureInfo_v3",
        "cuStreamUpdateCaptureDependencies_v2",
    ]),
    (12_050, &["cuCtxCreate_v4", "cuStreamGetCtx_v2"]),
    (12_080, &["cuEventElapsedTime_v2"]),
    (13_000, &["cuCtxGetDevice_v2", "cuCtxSynchronize_v2", "cuMemcpy3DBatchAsync_v2", "cuMemcpyBatchAsync_v2"]),
];

pub fn answer(call: &mut Call<'_>, name: &str, words: Words) -> Answer {
    let runtime_version = if call.runtime == 12 { 12_090 } else { DRIVER_VERSION };
    let (symbol, out) = words.take();
    Some(match name {
        "cudaDriverGetVersion" | "cuDriverGetVersion" => call.put(words.take(), DRIVER_VERSION),
        "cudaRuntimeGetVersion" => call.put(words.take(), runtime_version),
        "cudaGetDriverEntryPoint" => {
            let (flags, status) = words.skip(2).take();
            find(call, symbol, out, (runtime_version, flags, status))
        }
        "cudaGetDriverEntryPointByVersion" | "cuGetProcAddress_v2" => {
            find(call, symbol, out, words.skip(2).take())
        }
        "cuGetProcAddress" => {
            let (version, flags) = words.skip(2).take();
            find(call, symbol, out, (version, flags, Pointer::new(0)))
                .and_then(|()| require(call.get(out)? != 0, Status::NOT_FOUND))
        }
        "cuGetExportTable" | "cudaGetExportTable" => Err(refuse_table(call)),
        _ => return None,
    })
}

fn find(
    call: &mut Call<'_>,
    symbol: u64,
    out: Pointer<u64>,
    (version, flags, status): (i32, u64, Pointer<u32>),
) -> Result {
    let symbol = call.host.text(symbol)?;
    let is_per_thread = flags & PER_THREAD != 0 || flags == 0 && call.is_per_thread;
    let streams: &[_] = if is_per_thread { &["_ptsz", "_ptds", ""] } else { &[""] };
    let is_later = |name: &String| {
        REVISIONS.iter().any(|(since, all)| *since > version && all.contains(&&**name))
    };
    let forms = ["_v4", "_v3", "_v2", ""].iter().map(|form| format!("{symbol}{form}"));
    let mut names = forms
        .filter(|name| !is_later(name))
        .flat_map(|name| streams.iter().map(move |it| format!("{name}{it}")));
    let address = match names.find(|name| libraries::is_in_driver(name)) {
        Some(name) => call.link.ask(Action::Find, &[], name.as_bytes())?,
        None => 0,
    };
    call.put(out, address)?;
    call.host.offer(status, if address == 0 { SYMBOL_NOT_FOUND } else { 0 })
}

/// Only NVIDIA's own code asks for the driver's undocumented tables.
fn refuse_table(call: &Call<'_>) -> Fault {
    let callers = call.symbols.callers(&call.origin);
    let mut files = callers.iter().filter_map(|path| path.rsplit('/').next());
    let file = files.find(|file| !libraries::is_stand_in(file)).unwrap_or("the program");
    match libraries::refusal(file) {
        // The compilers only look for a cache there.
        _ if libraries::is_compiler(file) => Status::NOT_FOUND.into(),
        Some(message) => Fault::unsupported(message),
        None => Fault::unsupported(format!(
            "`{file}` has the CUDA runtime linked statically; build it with `nvcc -cudart shared`"
        )),
    }
}
