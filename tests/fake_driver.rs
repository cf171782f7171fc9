//! A `libcuda.so.1` that runs no kernel, and describes the calls on its streams and memory.
//! Environment variables set its version, its GPUs and its result codes. By default, allocations fail.
//!
//! Every function has the contract of the driver's function of that name.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::{CString, c_char};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const PRIMARY_CONTEXT: usize = 1;
/// The one stream that is in another context.
const FOREIGN_STREAM: usize = 13;
const LAUNCH_FAILED: i32 = 719;
const LOG: &[u8] = b"line 5; error: no\nfatal: aborted\n\0";

static NEXT_STREAM: AtomicUsize = AtomicUsize::new(100);
static NEXT_ADDRESS: AtomicUsize = AtomicUsize::new(1 << 32);
static CALLS: Mutex<String> = Mutex::new(String::new());
static NEXT_EVENT: AtomicUsize = AtomicUsize::new(1);
static MEMORY: Mutex<Memory> =
    Mutex::new(Memory { blocks: BTreeMap::new(), queued: VecDeque::new(), copies: 0 });

/// Copies run as late as they may, so that a missing wait shows.
struct Memory {
    /// By the high half of their addresses.
    blocks: BTreeMap<usize, Vec<u8>>,
    /// Each with its stream.
    queued: VecDeque<(usize, Work)>,
    copies: i32,
}

enum Work {
    Copy { host: usize, device: usize, len: usize, is_upload: bool },
    Mark { event: usize },
}

fn queue(stream: usize, work: Work) -> i32 {
    let mut memory = MEMORY.lock().unwrap();
    if let Work::Copy { .. } = work {
        memory.copies += 1;
        if memory.copies == setting("FAKE_FAILING_COPY", "0")[0] {
            return LAUNCH_FAILED;
        }
    }
    memory.queued.push_back((stream, work));
    0
}

/// Runs the last work that `is_awaited`, and all before it on its stream.
fn wait(is_awaited: impl Fn(usize, &Work) -> bool) {
    let Memory { blocks, queued, .. } = &mut *MEMORY.lock().unwrap();
    let Some(last) = queued.iter().rposition(|(stream, work)| is_awaited(*stream, work)) else {
        return;
    };
    let (awaited, later) = (queued[last].0, queued.split_off(last + 1));
    queued.retain(|(stream, work)| {
        if let (true, &Work::Copy { host, device, len, is_upload }) = (*stream == awaited, work) {
            let (block, start) = (blocks.entry(device >> 32).or_default(), device as u32 as usize);
            block.resize(block.len().max(start + len), 0);
            let (host, device) = (host as *mut u8, block[start..].as_mut_ptr());
            let (from, to) = if is_upload { (host, device) } else { (device, host) };
            // SAFETY: the copy's caller vouches for the host's side until it has been waited for.
            unsafe { to.copy_from(from, len) };
        }
        *stream != awaited
    });
    queued.extend(later);
}

macro_rules! record {
    ($call:literal) => {
        *CALLS.lock().unwrap() += &(format!($call) + "\n")
    };
}

/// A line for each call since the last.
#[unsafe(no_mangle)]
extern "C" fn take_calls() -> *const c_char {
    CString::new(std::mem::take(&mut *CALLS.lock().unwrap())).unwrap().into_raw()
}

fn setting(name: &str, default: &str) -> Vec<i32> {
    let text = std::env::var(name).unwrap_or_else(|_| default.to_owned());
    text.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

/// The compute capability of each GPU, times ten.
fn gpus() -> Vec<i32> {
    setting("FAKE_GPUS", "90")
}

macro_rules! driver {
    ($($name:ident($($argument:ident: $type:ty),*) $body:block => $result:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) -> i32 {
            $body;
            $result
        }
    )*};
}

driver! {
    cuInit() {} => setting("FAKE_INIT", "0")[0];
    cuDriverGetVersion(version: &mut i32) { *version = setting("FAKE_VERSION", "13000")[0] } => 0;
    cuGetErrorString(_code: i32, text: &mut *const c_char) { *text = c"fake failure".as_ptr() } => 0;
    cuDeviceGetCount(count: &mut i32) { *count = gpus().len() as i32 } => 0;
    cuDeviceGet(device: &mut i32, index: i32) { *device = index } => 0;
    cuDeviceGetName(name: &mut [u8; 5]) { *name = *b"Fake\0" } => 0;
    cuDeviceTotalMem_v2(bytes: &mut usize) { *bytes = 1 << 30 } => 0;
    cuDeviceGetAttribute(value: &mut i32, attribute: i32, device: i32) {
        *value = match attribute {
            16 => 4,
            75 => gpus()[device as usize] / 10,
            76 => gpus()[device as usize] % 10,
            115 => setting("FAKE_POOLS", "1")[0],
            _ => 1 << 16,
        }
    } => 0;
    cuDevicePrimaryCtxRetain(context: &mut usize) { *context = PRIMARY_CONTEXT } => 0;
    cuCtxGetCurrent(context: &mut usize) { *context = 0 } => 0;
    cuCtxSetCurrent() {} => 0;
    cuCtxSynchronize() { record!("wait for all") } => 0;
    cuStreamCreateWithPriority(stream: &mut usize, flags: u32) {
        *stream = NEXT_STREAM.fetch_add(1, Relaxed);
        record!("create {stream} with flags {flags}");
    } => 0;
    cuStreamGetCtx(stream: usize, context: &mut usize) {
        *context = PRIMARY_CONTEXT + usize::from(stream == FOREIGN_STREAM)
    } => 0;
    cuStreamSynchronize(stream: usize) {
        record!("wait for {stream}");
        wait(|own, _| own == stream);
    } => 0;
    cuStreamDestroy_v2(stream: usize) { record!("destroy {stream}") } => 0;
    cuEventCreate(event: &mut usize) { *event = NEXT_EVENT.fetch_add(1, Relaxed) } => 0;
    cuEventRecord(event: usize, stream: usize) {
        record!("mark {stream}")
    } => queue(stream, Work::Mark { event });
    cuEventSynchronize(awaited: usize) {
        wait(|_, work| matches!(work, Work::Mark { event } if *event == awaited))
    } => 0;
    cuStreamWaitEvent(stream: usize) { record!("hold {stream} for the mark") } => 0;
    cuEventDestroy_v2() {} => 0;
    cuModuleLoadDataEx(
        _module: usize, _text: usize, _count: u32, keys: &[u32; 2], values: &[*mut u8; 2]
    ) {
        assert!(*keys == [5, 6] && values[1].addr() >= LOG.len());
        // SAFETY: those keys are the error log's buffer and its size.
        unsafe { values[0].copy_from(LOG.as_ptr(), LOG.len()) };
    } => setting("FAKE_COMPILE", "0")[0];
    cuModuleUnload() { record!("unload") } => 0;
    cuModuleGetFunction() {} => 0;
    cuFuncGetAttribute() {} => 0;
    cuFuncSetAttribute() {} => 0;
    cuLaunchKernel(
        _function: usize, _x: u32, _y: u32, _z: u32, _width: u32, _height: u32, _depth: u32,
        _shared_bytes: u32, stream: usize
    ) { record!("launch on {stream}") } => 0;
    cuMemsetD8Async(_address: u64, _byte: u8, _len: usize, stream: usize) {
        record!("fill on {stream}")
    } => 0;
    cuMemAlloc_v2(address: &mut usize) {
        *address = NEXT_ADDRESS.fetch_add(1 << 32, Relaxed);
        record!("allocate");
    } => setting("FAKE_ALLOC", "2")[0];
    cuMemAllocAsync(address: &mut usize) {} => cuMemAlloc_v2(address);
    cuMemFree_v2() { record!("free") } => 0;
    cuMemFreeAsync(_address: u64, stream: usize) { record!("free on {stream}") } => 0;
    cuMemAllocHost_v2(start: &mut *mut u8, len: usize) {
        *start = vec![0; len].leak().as_mut_ptr();
        record!("pin");
    } => setting("FAKE_PIN", "0")[0];
    cuMemFreeHost() { record!("unpin") } => 0;
    cuMemcpyHtoDAsync_v2(device: usize, host: usize, len: usize, stream: usize) {
    } => queue(stream, Work::Copy { host, device, len, is_upload: true });
    cuMemcpyDtoHAsync_v2(host: usize, device: usize, len: usize, stream: usize) {
    } => queue(stream, Work::Copy { host, device, len, is_upload: false });
    cuMemGetInfo_v2(free: &mut usize, total: &mut usize) { (*free, *total) = (10, 1 << 30) } => 0;
}
