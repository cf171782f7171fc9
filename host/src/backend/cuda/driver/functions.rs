//! Every driver function that `cust` calls, so that a program's own use of `cust` links too.

#![allow(non_snake_case)]

use std::ffi::c_void;
use std::sync::LazyLock;

use cust::sys::CUresult;

use super::{LIBRARY, report};

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        /// # Safety
        /// As for the driver's function of this name.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: $type),*) -> CUresult {
            type Signature = unsafe extern "C" fn($($type),*) -> i32;
            static FUNCTION: LazyLock<Option<Signature>> = LazyLock::new(|| {
                // SAFETY: this is the signature in `cuda.h`, and the library is never unloaded.
                unsafe { LIBRARY.as_ref()?.get(stringify!($name)) }.ok().map(|symbol| *symbol)
            });
            report(match *FUNCTION {
                // SAFETY: the caller keeps the function's contract.
                Some(function) => unsafe { function($($argument),*) },
                None if LIBRARY.is_some() => CUresult::CUDA_ERROR_NOT_FOUND as i32,
                None => CUresult::CUDA_ERROR_NO_DEVICE as i32,
            })
        }
    )*};
}

type Pointer = *mut c_void;

forward! {
    cuInit(flags: u32);
    cuDriverGetVersion(version: Pointer);
    cuGetErrorString(code: i32, text: Pointer);

    cuDeviceGetCount(count: Pointer);
    cuDeviceGet(device: Pointer, index: i32);
    cuDeviceGetName(name: Pointer, len: i32, device: i32);
    cuDeviceGetAttribute(value: Pointer, attribute: i32, device: i32);
    cuDeviceTotalMem_v2(bytes: Pointer, device: i32);
    cuDevicePrimaryCtxRetain(context: Pointer, device: i32);
    cuDevicePrimaryCtxRelease_v2(device: i32);
    cuDevicePrimaryCtxReset_v2(device: i32);
    cuDevicePrimaryCtxSetFlags_v2(device: i32, flags: u32);

    cuCtxCreate_v2(context: Pointer, flags: u32, device: i32);
    cuCtxDestroy_v2(context: Pointer);
    cuCtxGetCurrent(context: Pointer);
    cuCtxSetCurrent(context: Pointer);
    cuCtxPushCurrent_v2(context: Pointer);
    cuCtxPopCurrent_v2(context: Pointer);
    cuCtxSynchronize();
    cuCtxGetApiVersion(context: Pointer, version: Pointer);
    cuCtxGetDevice(device: Pointer);
    cuCtxGetFlags(flags: Pointer);
    cuCtxGetStreamPriorityRange(least: Pointer, greatest: Pointer);
    cuCtxGetCacheConfig(config: Pointer);
    cuCtxSetCacheConfig(config: i32);
    cuCtxGetSharedMemConfig(config: Pointer);
    cuCtxSetSharedMemConfig(config: i32);
    cuCtxGetLimit(value: Pointer, limit: i32);
    cuCtxSetLimit(limit: i32, value: usize);

    cuModuleLoad(module: Pointer, path: Pointer);
    cuModuleLoadData(module: Pointer, image: Pointer);
    cuModuleLoadDataEx(module: Pointer, image: Pointer, count: u32, keys: Pointer, values: Pointer);
    cuModuleUnload(module: Pointer);
    cuModuleGetFunction(function: Pointer, module: Pointer, name: Pointer);
    cuModuleGetGlobal_v2(address: Pointer, bytes: Pointer, module: Pointer, name: Pointer);
    cuLinkCreate_v2(count: u32, keys: Pointer, values: Pointer, link: Pointer);
    cuLinkAddData_v2(
        link: Pointer, kind: i32, data: Pointer, bytes: usize, name: Pointer, count: u32,
        keys: Pointer, values: Pointer
    );
    cuLinkComplete(link: Pointer, cubin: Pointer, bytes: Pointer);
    cuLinkDestroy(link: Pointer);

    cuFuncGetAttribute(value: Pointer, attribute: i32, function: Pointer);
    cuFuncSetAttribute(function: Pointer, attribute: i32, value: i32);
    cuFuncSetCacheConfig(function: Pointer, config: i32);
    cuFuncSetSharedMemConfig(function: Pointer, config: i32);
    cuOccupancyAvailableDynamicSMemPerBlock(
        bytes: Pointer, function: Pointer, blocks: i32, threads: i32
    );
    cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: Pointer, function: Pointer, threads: i32, shared_bytes: usize
    );
    cuOccupancyMaxPotentialBlockSize(
        blocks: Pointer, threads: Pointer, function: Pointer, shared_bytes_of: Pointer,
        shared_bytes: usize, most_threads: i32
    );
    cuLaunchKernel(
        function: Pointer, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32,
        block_z: u32, shared_bytes: u32, stream: Pointer, arguments: Pointer, extra: Pointer
    );
    cuLaunchHostFunc(stream: Pointer, function: Pointer, data: Pointer);

    cuMemGetInfo_v2(free: Pointer, total: Pointer);
    cuMemAlloc_v2(address: Pointer, bytes: usize);
    cuMemAllocAsync(address: Pointer, bytes: usize, stream: Pointer);
    cuMemAllocHost_v2(address: Pointer, bytes: usize);
    cuMemAllocManaged(address: Pointer, bytes: usize, flags: u32);
    cuMemFree_v2(address: u64);
    cuMemFreeAsync(address: u64, stream: Pointer);
    cuMemFreeHost(address: Pointer);
    cuMemAdvise(address: u64, bytes: usize, advice: i32, device: i32);
    cuMemPrefetchAsync(address: u64, bytes: usize, device: i32, stream: Pointer);
    cuImportExternalMemory(memory: Pointer, description: Pointer);
    cuExternalMemoryGetMappedBuffer(address: Pointer, memory: Pointer, description: Pointer);
    cuDestroyExternalMemory(memory: Pointer);

    cuMemcpyHtoD_v2(target: u64, source: Pointer, bytes: usize);
    cuMemcpyDtoH_v2(target: Pointer, source: u64, bytes: usize);
    cuMemcpyDtoD_v2(target: u64, source: u64, bytes: usize);
    cuMemcpyHtoDAsync_v2(target: u64, source: Pointer, bytes: usize, stream: Pointer);
    cuMemcpyDtoHAsync_v2(target: Pointer, source: u64, bytes: usize, stream: Pointer);
    cuMemcpyDtoDAsync_v2(target: u64, source: u64, bytes: usize, stream: Pointer);
    cuMemcpyHtoA_v2(array: Pointer, offset: usize, source: Pointer, bytes: usize);
    cuMemcpyAtoH_v2(target: Pointer, array: Pointer, offset: usize, bytes: usize);
    cuMemcpy2D_v2(description: Pointer);
    cuMemsetD8_v2(target: u64, value: u8, len: usize);
    cuMemsetD16_v2(target: u64, value: u16, len: usize);
    cuMemsetD32_v2(target: u64, value: u32, len: usize);
    cuMemsetD8Async(target: u64, value: u8, len: usize, stream: Pointer);
    cuMemsetD16Async(target: u64, value: u16, len: usize, stream: Pointer);
    cuMemsetD32Async(target: u64, value: u32, len: usize, stream: Pointer);

    cuArray3DCreate_v2(array: Pointer, description: Pointer);
    cuArray3DGetDescriptor_v2(description: Pointer, array: Pointer);
    cuArrayDestroy(array: Pointer);
    cuSurfObjectCreate(surface: Pointer, resource: Pointer);
    cuSurfObjectGetResourceDesc(resource: Pointer, surface: u64);
    cuSurfObjectDestroy(surface: u64);
    cuTexObjectCreate(texture: Pointer, resource: Pointer, description: Pointer, view: Pointer);
    cuTexObjectGetResourceDesc(resource: Pointer, texture: u64);
    cuTexObjectGetResourceViewDesc(view: Pointer, texture: u64);
    cuTexObjectDestroy(texture: u64);

    cuStreamCreateWithPriority(stream: Pointer, flags: u32, priority: i32);
    cuStreamDestroy_v2(stream: Pointer);
    cuStreamSynchronize(stream: Pointer);
    cuStreamWaitEvent(stream: Pointer, event: Pointer, flags: u32);
    cuStreamGetFlags(stream: Pointer, flags: Pointer);
    cuStreamGetPriority(stream: Pointer, priority: Pointer);
    cuEventCreate(event: Pointer, flags: u32);
    cuEventDestroy_v2(event: Pointer);
    cuEventRecord(event: Pointer, stream: Pointer);
    cuEventQuery(event: Pointer);
    cuEventSynchronize(event: Pointer);
    cuEventElapsedTime(milliseconds: Pointer, start: Pointer, end: Pointer);

    cuGraphCreate(graph: Pointer, flags: u32);
    cuGraphDestroy(graph: Pointer);
    cuGraphAddKernelNode(
        node: Pointer, graph: Pointer, earlier: Pointer, count: usize, launch: Pointer
    );
    cuGraphKernelNodeGetParams(node: Pointer, launch: Pointer);
    cuGraphNodeGetType(node: Pointer, kind: Pointer);
    cuGraphGetNodes(graph: Pointer, nodes: Pointer, count: Pointer);
    cuGraphGetEdges(graph: Pointer, from: Pointer, to: Pointer, count: Pointer);
    cuGraphDebugDotPrint(graph: Pointer, path: Pointer, flags: u32);
}
