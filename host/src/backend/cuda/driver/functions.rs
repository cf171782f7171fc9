//! Every function that `cust::sys` declares, forwarded to the driver.

#![allow(non_snake_case)]

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

use cust::sys::*;

use super::library::{find, report};

macro_rules! forward {
    ($($name:ident($($type:ty),*);)*) => {$(
        forward!(@name_arguments $name [] [$($type),*] [a b c d e f g h i j k]);

        // A shared library would export the symbol, and its own calls would go to any driver that
        // was loaded before it.
        #[cfg(all(unix, not(target_vendor = "apple")))]
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));
    )*};
    (@name_arguments $name:ident [$($named:tt)*] [$type:ty $(, $types:ty)*] [$next:ident $($spare:ident)*]) => {
        forward!(@name_arguments $name [$($named)* $next: $type,] [$($types),*] [$($spare)*]);
    };
    (@name_arguments $name:ident [$($argument:ident: $type:ty,)*] [] $spare:tt) => {
        /// # Safety
        /// As for the driver's function of this name.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> CUresult {
            const _: unsafe extern "C" fn($($type),*) -> CUresult = cust::sys::$name;
            type Signature = unsafe extern "C" fn($($type),*) -> i32;
            static FUNCTION: LazyLock<Result<Signature, i32>> = LazyLock::new(|| {
                // SAFETY: this is the signature that `cust` took from `cuda.h`.
                unsafe { find(stringify!($name)) }
            });
            // SAFETY: the caller keeps the function's contract.
            report(FUNCTION.map_or_else(|code| code, |function| unsafe { function($($argument),*) }))
        }
    };
}

forward! {
    cuGetErrorString(CUresult, *mut *const c_char);
    cuGetErrorName(CUresult, *mut *const c_char);
    cuInit(u32);
    cuDriverGetVersion(*mut i32);
    cuDeviceGet(*mut CUdevice, i32);
    cuDeviceGetCount(*mut i32);
    cuDeviceGetName(*mut c_char, i32, CUdevice);
    cuDeviceGetUuid(*mut CUuuid, CUdevice);
    cuDeviceGetUuid_v2(*mut CUuuid, CUdevice);
    cuDeviceGetLuid(*mut c_char, *mut u32, CUdevice);
    cuDeviceTotalMem_v2(*mut usize, CUdevice);
    cuDeviceGetTexture1DLinearMaxWidth(*mut usize, CUarray_format, u32, CUdevice);
    cuDeviceGetAttribute(*mut i32, CUdevice_attribute, CUdevice);
    cuDeviceGetNvSciSyncAttributes(*mut c_void, CUdevice, i32);
    cuDeviceSetMemPool(CUdevice, CUmemoryPool);
    cuDeviceGetMemPool(*mut CUmemoryPool, CUdevice);
    cuDeviceGetDefaultMemPool(*mut CUmemoryPool, CUdevice);
    cuFlushGPUDirectRDMAWrites(CUflushGPUDirectRDMAWritesTarget, CUflushGPUDirectRDMAWritesScope);
    cuDeviceGetProperties(*mut CUdevprop, CUdevice);
    cuDeviceComputeCapability(*mut i32, *mut i32, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuDevicePrimaryCtxRelease_v2(CUdevice);
    cuDevicePrimaryCtxSetFlags_v2(CUdevice, u32);
    cuDevicePrimaryCtxGetState(CUdevice, *mut u32, *mut i32);
    cuDevicePrimaryCtxReset_v2(CUdevice);
    cuDeviceGetExecAffinitySupport(*mut i32, CUexecAffinityType, CUdevice);
    cuCtxCreate_v2(*mut CUcontext, u32, CUdevice);
    cuCtxCreate_v3(*mut CUcontext, *mut CUexecAffinityParam, i32, u32, CUdevice);
    cuCtxDestroy_v2(CUcontext);
    cuCtxPushCurrent_v2(CUcontext);
    cuCtxPopCurrent_v2(*mut CUcontext);
    cuCtxSetCurrent(CUcontext);
    cuCtxGetCurrent(*mut CUcontext);
    cuCtxGetDevice(*mut CUdevice);
    cuCtxGetFlags(*mut u32);
    cuCtxSynchronize();
    cuCtxSetLimit(CUlimit, usize);
    cuCtxGetLimit(*mut usize, CUlimit);
    cuCtxGetCacheConfig(*mut CUfunc_cache);
    cuCtxSetCacheConfig(CUfunc_cache);
    cuCtxGetSharedMemConfig(*mut CUsharedconfig);
    cuCtxSetSharedMemConfig(CUsharedconfig);
    cuCtxGetApiVersion(CUcontext, *mut u32);
    cuCtxGetStreamPriorityRange(*mut i32, *mut i32);
    cuCtxResetPersistingL2Cache();
    cuCtxGetExecAffinity(*mut CUexecAffinityParam, CUexecAffinityType);
    cuCtxAttach(*mut CUcontext, u32);
    cuCtxDetach(CUcontext);
    cuModuleLoad(*mut CUmodule, *const c_char);
    cuModuleLoadData(*mut CUmodule, *const c_void);
    cuModuleLoadDataEx(*mut CUmodule, *const c_void, u32, *mut CUjit_option, *mut *mut c_void);
    cuModuleLoadFatBinary(*mut CUmodule, *const c_void);
    cuModuleUnload(CUmodule);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuModuleGetGlobal_v2(*mut CUdeviceptr, *mut usize, CUmodule, *const c_char);
    cuModuleGetTexRef(*mut CUtexref, CUmodule, *const c_char);
    cuModuleGetSurfRef(*mut CUsurfref, CUmodule, *const c_char);
    cuLinkCreate_v2(u32, *mut CUjit_option, *mut *mut c_void, *mut CUlinkState);
    cuLinkAddData_v2(
        CUlinkState, CUjitInputType, *mut c_void, usize, *const c_char, u32, *mut CUjit_option,
        *mut *mut c_void
    );
    cuLinkAddFile_v2(
        CUlinkState, CUjitInputType, *const c_char, u32, *mut CUjit_option, *mut *mut c_void
    );
    cuLinkComplete(CUlinkState, *mut *mut c_void, *mut usize);
    cuLinkDestroy(CUlinkState);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemAllocPitch_v2(*mut CUdeviceptr, *mut usize, usize, usize, u32);
    cuMemFree_v2(CUdeviceptr);
    cuMemGetAddressRange_v2(*mut CUdeviceptr, *mut usize, CUdeviceptr);
    cuMemAllocHost_v2(*mut *mut c_void, usize);
    cuMemFreeHost(*mut c_void);
    cuMemHostAlloc(*mut *mut c_void, usize, u32);
    cuMemHostGetDevicePointer_v2(*mut CUdeviceptr, *mut c_void, u32);
    cuMemHostGetFlags(*mut u32, *mut c_void);
    cuMemAllocManaged(*mut CUdeviceptr, usize, u32);
    cuDeviceGetByPCIBusId(*mut CUdevice, *const c_char);
    cuDeviceGetPCIBusId(*mut c_char, i32, CUdevice);
    cuIpcGetEventHandle(*mut CUipcEventHandle, CUevent);
    cuIpcOpenEventHandle(*mut CUevent, CUipcEventHandle);
    cuIpcGetMemHandle(*mut CUipcMemHandle, CUdeviceptr);
    cuIpcOpenMemHandle_v2(*mut CUdeviceptr, CUipcMemHandle, u32);
    cuIpcCloseMemHandle(CUdeviceptr);
    cuMemHostRegister_v2(*mut c_void, usize, u32);
    cuMemHostUnregister(*mut c_void);
    cuMemcpy(CUdeviceptr, CUdeviceptr, usize);
    cuMemcpyPeer(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, usize);
    cuMemcpyHtoD_v2(CUdeviceptr, *const c_void, usize);
    cuMemcpyDtoH_v2(*mut c_void, CUdeviceptr, usize);
    cuMemcpyDtoD_v2(CUdeviceptr, CUdeviceptr, usize);
    cuMemcpyDtoA_v2(CUarray, usize, CUdeviceptr, usize);
    cuMemcpyAtoD_v2(CUdeviceptr, CUarray, usize, usize);
    cuMemcpyHtoA_v2(CUarray, usize, *const c_void, usize);
    cuMemcpyAtoH_v2(*mut c_void, CUarray, usize, usize);
    cuMemcpyAtoA_v2(CUarray, usize, CUarray, usize, usize);
    cuMemcpy2D_v2(*const CUDA_MEMCPY2D);
    cuMemcpy2DUnaligned_v2(*const CUDA_MEMCPY2D);
    cuMemcpy3D_v2(*const CUDA_MEMCPY3D);
    cuMemcpy3DPeer(*const CUDA_MEMCPY3D_PEER);
    cuMemcpyAsync(CUdeviceptr, CUdeviceptr, usize, CUstream);
    cuMemcpyPeerAsync(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, usize, CUstream);
    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
    cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, usize, CUstream);
    cuMemcpyHtoAAsync_v2(CUarray, usize, *const c_void, usize, CUstream);
    cuMemcpyAtoHAsync_v2(*mut c_void, CUarray, usize, usize, CUstream);
    cuMemcpy2DAsync_v2(*const CUDA_MEMCPY2D, CUstream);
    cuMemcpy3DAsync_v2(*const CUDA_MEMCPY3D, CUstream);
    cuMemcpy3DPeerAsync(*const CUDA_MEMCPY3D_PEER, CUstream);
    cuMemsetD8_v2(CUdeviceptr, u8, usize);
    cuMemsetD16_v2(CUdeviceptr, u16, usize);
    cuMemsetD32_v2(CUdeviceptr, u32, usize);
    cuMemsetD2D8_v2(CUdeviceptr, usize, u8, usize, usize);
    cuMemsetD2D16_v2(CUdeviceptr, usize, u16, usize, usize);
    cuMemsetD2D32_v2(CUdeviceptr, usize, u32, usize, usize);
    cuMemsetD8Async(CUdeviceptr, u8, usize, CUstream);
    cuMemsetD16Async(CUdeviceptr, u16, usize, CUstream);
    cuMemsetD32Async(CUdeviceptr, u32, usize, CUstream);
    cuMemsetD2D8Async(CUdeviceptr, usize, u8, usize, usize, CUstream);
    cuMemsetD2D16Async(CUdeviceptr, usize, u16, usize, usize, CUstream);
    cuMemsetD2D32Async(CUdeviceptr, usize, u32, usize, usize, CUstream);
    cuArrayCreate_v2(*mut CUarray, *const CUDA_ARRAY_DESCRIPTOR);
    cuArrayGetDescriptor_v2(*mut CUDA_ARRAY_DESCRIPTOR, CUarray);
    cuArrayGetSparseProperties(*mut CUDA_ARRAY_SPARSE_PROPERTIES, CUarray);
    cuMipmappedArrayGetSparseProperties(*mut CUDA_ARRAY_SPARSE_PROPERTIES, CUmipmappedArray);
    cuArrayGetPlane(*mut CUarray, CUarray, u32);
    cuArrayDestroy(CUarray);
    cuArray3DCreate_v2(*mut CUarray, *const CUDA_ARRAY3D_DESCRIPTOR);
    cuArray3DGetDescriptor_v2(*mut CUDA_ARRAY3D_DESCRIPTOR, CUarray);
    cuMipmappedArrayCreate(*mut CUmipmappedArray, *const CUDA_ARRAY3D_DESCRIPTOR, u32);
    cuMipmappedArrayGetLevel(*mut CUarray, CUmipmappedArray, u32);
    cuMipmappedArrayDestroy(CUmipmappedArray);
    cuMemAddressReserve(*mut CUdeviceptr, usize, usize, CUdeviceptr, u64);
    cuMemAddressFree(CUdeviceptr, usize);
    cuMemCreate(*mut CUmemGenericAllocationHandle, usize, *const CUmemAllocationProp, u64);
    cuMemRelease(CUmemGenericAllocationHandle);
    cuMemMap(CUdeviceptr, usize, usize, CUmemGenericAllocationHandle, u64);
    cuMemMapArrayAsync(*mut CUarrayMapInfo, u32, CUstream);
    cuMemUnmap(CUdeviceptr, usize);
    cuMemSetAccess(CUdeviceptr, usize, *const CUmemAccessDesc, usize);
    cuMemGetAccess(*mut u64, *const CUmemLocation, CUdeviceptr);
    cuMemExportToShareableHandle(
        *mut c_void, CUmemGenericAllocationHandle, CUmemAllocationHandleType, u64
    );
    cuMemImportFromShareableHandle(
        *mut CUmemGenericAllocationHandle, *mut c_void, CUmemAllocationHandleType
    );
    cuMemGetAllocationGranularity(
        *mut usize, *const CUmemAllocationProp, CUmemAllocationGranularity_flags
    );
    cuMemGetAllocationPropertiesFromHandle(*mut CUmemAllocationProp, CUmemGenericAllocationHandle);
    cuMemRetainAllocationHandle(*mut CUmemGenericAllocationHandle, *mut c_void);
    cuMemFreeAsync(CUdeviceptr, CUstream);
    cuMemAllocAsync(*mut CUdeviceptr, usize, CUstream);
    cuMemPoolTrimTo(CUmemoryPool, usize);
    cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, *mut c_void);
    cuMemPoolGetAttribute(CUmemoryPool, CUmemPool_attribute, *mut c_void);
    cuMemPoolSetAccess(CUmemoryPool, *const CUmemAccessDesc, usize);
    cuMemPoolGetAccess(*mut CUmemAccess_flags, CUmemoryPool, *mut CUmemLocation);
    cuMemPoolCreate(*mut CUmemoryPool, *const CUmemPoolProps);
    cuMemPoolDestroy(CUmemoryPool);
    cuMemAllocFromPoolAsync(*mut CUdeviceptr, usize, CUmemoryPool, CUstream);
    cuMemPoolExportToShareableHandle(*mut c_void, CUmemoryPool, CUmemAllocationHandleType, u64);
    cuMemPoolImportFromShareableHandle(
        *mut CUmemoryPool, *mut c_void, CUmemAllocationHandleType, u64
    );
    cuMemPoolExportPointer(*mut CUmemPoolPtrExportData, CUdeviceptr);
    cuMemPoolImportPointer(*mut CUdeviceptr, CUmemoryPool, *mut CUmemPoolPtrExportData);
    cuPointerGetAttribute(*mut c_void, CUpointer_attribute, CUdeviceptr);
    cuMemPrefetchAsync(CUdeviceptr, usize, CUdevice, CUstream);
    cuMemAdvise(CUdeviceptr, usize, CUmem_advise, CUdevice);
    cuMemRangeGetAttribute(*mut c_void, usize, CUmem_range_attribute, CUdeviceptr, usize);
    cuMemRangeGetAttributes(
        *mut *mut c_void, *mut usize, *mut CUmem_range_attribute, usize, CUdeviceptr, usize
    );
    cuPointerSetAttribute(*const c_void, CUpointer_attribute, CUdeviceptr);
    cuPointerGetAttributes(u32, *mut CUpointer_attribute, *mut *mut c_void, CUdeviceptr);
    cuStreamCreate(*mut CUstream, u32);
    cuStreamCreateWithPriority(*mut CUstream, u32, i32);
    cuStreamGetPriority(CUstream, *mut i32);
    cuStreamGetFlags(CUstream, *mut u32);
    cuStreamGetCtx(CUstream, *mut CUcontext);
    cuStreamWaitEvent(CUstream, CUevent, u32);
    cuStreamAddCallback(CUstream, CUstreamCallback, *mut c_void, u32);
    cuStreamBeginCapture_v2(CUstream, CUstreamCaptureMode);
    cuThreadExchangeStreamCaptureMode(*mut CUstreamCaptureMode);
    cuStreamEndCapture(CUstream, *mut CUgraph);
    cuStreamIsCapturing(CUstream, *mut CUstreamCaptureStatus);
    cuStreamGetCaptureInfo(CUstream, *mut CUstreamCaptureStatus, *mut cuuint64_t);
    cuStreamGetCaptureInfo_v2(
        CUstream, *mut CUstreamCaptureStatus, *mut cuuint64_t, *mut CUgraph,
        *mut *const CUgraphNode, *mut usize
    );
    cuStreamUpdateCaptureDependencies(CUstream, *mut CUgraphNode, usize, u32);
    cuStreamAttachMemAsync(CUstream, CUdeviceptr, usize, u32);
    cuStreamQuery(CUstream);
    cuStreamSynchronize(CUstream);
    cuStreamDestroy_v2(CUstream);
    cuStreamCopyAttributes(CUstream, CUstream);
    cuStreamGetAttribute(CUstream, CUstreamAttrID, *mut CUstreamAttrValue);
    cuStreamSetAttribute(CUstream, CUstreamAttrID, *const CUstreamAttrValue);
    cuEventCreate(*mut CUevent, u32);
    cuEventRecord(CUevent, CUstream);
    cuEventRecordWithFlags(CUevent, CUstream, u32);
    cuEventQuery(CUevent);
    cuEventSynchronize(CUevent);
    cuEventDestroy_v2(CUevent);
    cuEventElapsedTime(*mut f32, CUevent, CUevent);
    cuImportExternalMemory(*mut CUexternalMemory, *const CUDA_EXTERNAL_MEMORY_HANDLE_DESC);
    cuExternalMemoryGetMappedBuffer(
        *mut CUdeviceptr, CUexternalMemory, *const CUDA_EXTERNAL_MEMORY_BUFFER_DESC
    );
    cuExternalMemoryGetMappedMipmappedArray(
        *mut CUmipmappedArray, CUexternalMemory, *const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC
    );
    cuDestroyExternalMemory(CUexternalMemory);
    cuImportExternalSemaphore(*mut CUexternalSemaphore, *const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC);
    cuSignalExternalSemaphoresAsync(
        *const CUexternalSemaphore, *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, u32, CUstream
    );
    cuWaitExternalSemaphoresAsync(
        *const CUexternalSemaphore, *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, u32, CUstream
    );
    cuDestroyExternalSemaphore(CUexternalSemaphore);
    cuStreamWaitValue32(CUstream, CUdeviceptr, cuuint32_t, u32);
    cuStreamWaitValue64(CUstream, CUdeviceptr, cuuint64_t, u32);
    cuStreamWriteValue32(CUstream, CUdeviceptr, cuuint32_t, u32);
    cuStreamWriteValue64(CUstream, CUdeviceptr, cuuint64_t, u32);
    cuStreamBatchMemOp(CUstream, u32, *mut CUstreamBatchMemOpParams, u32);
    cuFuncGetAttribute(*mut i32, CUfunction_attribute, CUfunction);
    cuFuncSetAttribute(CUfunction, CUfunction_attribute, i32);
    cuFuncSetCacheConfig(CUfunction, CUfunc_cache);
    cuFuncSetSharedMemConfig(CUfunction, CUsharedconfig);
    cuFuncGetModule(*mut CUmodule, CUfunction);
    cuLaunchKernel(
        CUfunction, u32, u32, u32, u32, u32, u32, u32, CUstream, *mut *mut c_void, *mut *mut c_void
    );
    cuLaunchCooperativeKernel(
        CUfunction, u32, u32, u32, u32, u32, u32, u32, CUstream, *mut *mut c_void
    );
    cuLaunchCooperativeKernelMultiDevice(*mut CUDA_LAUNCH_PARAMS, u32, u32);
    cuLaunchHostFunc(CUstream, CUhostFn, *mut c_void);
    cuFuncSetBlockShape(CUfunction, i32, i32, i32);
    cuFuncSetSharedSize(CUfunction, u32);
    cuParamSetSize(CUfunction, u32);
    cuParamSeti(CUfunction, i32, u32);
    cuParamSetf(CUfunction, i32, f32);
    cuParamSetv(CUfunction, i32, *mut c_void, u32);
    cuLaunch(CUfunction);
    cuLaunchGrid(CUfunction, i32, i32);
    cuLaunchGridAsync(CUfunction, i32, i32, CUstream);
    cuParamSetTexRef(CUfunction, i32, CUtexref);
    cuGraphCreate(*mut CUgraph, u32);
    cuGraphAddKernelNode(
        *mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_KERNEL_NODE_PARAMS
    );
    cuGraphKernelNodeGetParams(CUgraphNode, *mut CUDA_KERNEL_NODE_PARAMS);
    cuGraphKernelNodeSetParams(CUgraphNode, *const CUDA_KERNEL_NODE_PARAMS);
    cuGraphAddMemcpyNode(
        *mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_MEMCPY3D, CUcontext
    );
    cuGraphMemcpyNodeGetParams(CUgraphNode, *mut CUDA_MEMCPY3D);
    cuGraphMemcpyNodeSetParams(CUgraphNode, *const CUDA_MEMCPY3D);
    cuGraphAddMemsetNode(
        *mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_MEMSET_NODE_PARAMS,
        CUcontext
    );
    cuGraphMemsetNodeGetParams(CUgraphNode, *mut CUDA_MEMSET_NODE_PARAMS);
    cuGraphMemsetNodeSetParams(CUgraphNode, *const CUDA_MEMSET_NODE_PARAMS);
    cuGraphAddHostNode(
        *mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_HOST_NODE_PARAMS
    );
    cuGraphHostNodeGetParams(CUgraphNode, *mut CUDA_HOST_NODE_PARAMS);
    cuGraphHostNodeSetParams(CUgraphNode, *const CUDA_HOST_NODE_PARAMS);
    cuGraphAddChildGraphNode(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, CUgraph);
    cuGraphChildGraphNodeGetGraph(CUgraphNode, *mut CUgraph);
    cuGraphAddEmptyNode(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize);
    cuGraphAddEventRecordNode(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, CUevent);
    cuGraphEventRecordNodeGetEvent(CUgraphNode, *mut CUevent);
    cuGraphEventRecordNodeSetEvent(CUgraphNode, CUevent);
    cuGraphAddEventWaitNode(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, CUevent);
    cuGraphEventWaitNodeGetEvent(CUgraphNode, *mut CUevent);
    cuGraphEventWaitNodeSetEvent(CUgraphNode, CUevent);
    cuGraphAddExternalSemaphoresSignalNode(
        *mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS
    );
    cuGraphExternalSemaphoresSignalNodeGetParams(CUgraphNode, *mut CUDA_EXT_SEM_SIGNAL_NODE_PARAMS);
    cuGraphExternalSemaphoresSignalNodeSetParams(
        CUgraphNode, *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS
    );
    cuGraphAddExternalSemaphoresWaitNode(
        *mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_EXT_SEM_WAIT_NODE_PARAMS
    );
    cuGraphExternalSemaphoresWaitNodeGetParams(CUgraphNode, *mut CUDA_EXT_SEM_WAIT_NODE_PARAMS);
    cuGraphExternalSemaphoresWaitNodeSetParams(CUgraphNode, *const CUDA_EXT_SEM_WAIT_NODE_PARAMS);
    cuGraphAddMemAllocNode(
        *mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *mut CUDA_MEM_ALLOC_NODE_PARAMS
    );
    cuGraphMemAllocNodeGetParams(CUgraphNode, *mut CUDA_MEM_ALLOC_NODE_PARAMS);
    cuGraphAddMemFreeNode(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, CUdeviceptr);
    cuGraphMemFreeNodeGetParams(CUgraphNode, *mut CUdeviceptr);
    cuDeviceGraphMemTrim(CUdevice);
    cuDeviceGetGraphMemAttribute(CUdevice, CUgraphMem_attribute, *mut c_void);
    cuDeviceSetGraphMemAttribute(CUdevice, CUgraphMem_attribute, *mut c_void);
    cuGraphClone(*mut CUgraph, CUgraph);
    cuGraphNodeFindInClone(*mut CUgraphNode, CUgraphNode, CUgraph);
    cuGraphNodeGetType(CUgraphNode, *mut CUgraphNodeType);
    cuGraphGetNodes(CUgraph, *mut CUgraphNode, *mut usize);
    cuGraphGetRootNodes(CUgraph, *mut CUgraphNode, *mut usize);
    cuGraphGetEdges(CUgraph, *mut CUgraphNode, *mut CUgraphNode, *mut usize);
    cuGraphNodeGetDependencies(CUgraphNode, *mut CUgraphNode, *mut usize);
    cuGraphNodeGetDependentNodes(CUgraphNode, *mut CUgraphNode, *mut usize);
    cuGraphAddDependencies(CUgraph, *const CUgraphNode, *const CUgraphNode, usize);
    cuGraphRemoveDependencies(CUgraph, *const CUgraphNode, *const CUgraphNode, usize);
    cuGraphDestroyNode(CUgraphNode);
    cuGraphInstantiate_v2(*mut CUgraphExec, CUgraph, *mut CUgraphNode, *mut c_char, usize);
    cuGraphInstantiateWithFlags(*mut CUgraphExec, CUgraph, u64);
    cuGraphExecKernelNodeSetParams(CUgraphExec, CUgraphNode, *const CUDA_KERNEL_NODE_PARAMS);
    cuGraphExecMemcpyNodeSetParams(CUgraphExec, CUgraphNode, *const CUDA_MEMCPY3D, CUcontext);
    cuGraphExecMemsetNodeSetParams(
        CUgraphExec, CUgraphNode, *const CUDA_MEMSET_NODE_PARAMS, CUcontext
    );
    cuGraphExecHostNodeSetParams(CUgraphExec, CUgraphNode, *const CUDA_HOST_NODE_PARAMS);
    cuGraphExecChildGraphNodeSetParams(CUgraphExec, CUgraphNode, CUgraph);
    cuGraphExecEventRecordNodeSetEvent(CUgraphExec, CUgraphNode, CUevent);
    cuGraphExecEventWaitNodeSetEvent(CUgraphExec, CUgraphNode, CUevent);
    cuGraphExecExternalSemaphoresSignalNodeSetParams(
        CUgraphExec, CUgraphNode, *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS
    );
    cuGraphExecExternalSemaphoresWaitNodeSetParams(
        CUgraphExec, CUgraphNode, *const CUDA_EXT_SEM_WAIT_NODE_PARAMS
    );
    cuGraphUpload(CUgraphExec, CUstream);
    cuGraphLaunch(CUgraphExec, CUstream);
    cuGraphExecDestroy(CUgraphExec);
    cuGraphDestroy(CUgraph);
    cuGraphExecUpdate(CUgraphExec, CUgraph, *mut CUgraphNode, *mut CUgraphExecUpdateResult);
    cuGraphKernelNodeCopyAttributes(CUgraphNode, CUgraphNode);
    cuGraphKernelNodeGetAttribute(CUgraphNode, CUkernelNodeAttrID, *mut CUkernelNodeAttrValue);
    cuGraphKernelNodeSetAttribute(CUgraphNode, CUkernelNodeAttrID, *const CUkernelNodeAttrValue);
    cuGraphDebugDotPrint(CUgraph, *const c_char, u32);
    cuUserObjectCreate(*mut CUuserObject, *mut c_void, CUhostFn, u32, u32);
    cuUserObjectRetain(CUuserObject, u32);
    cuUserObjectRelease(CUuserObject, u32);
    cuGraphRetainUserObject(CUgraph, CUuserObject, u32, u32);
    cuGraphReleaseUserObject(CUgraph, CUuserObject, u32);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut i32, CUfunction, i32, usize);
    cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(*mut i32, CUfunction, i32, usize, u32);
    cuOccupancyMaxPotentialBlockSize(
        *mut i32, *mut i32, CUfunction, CUoccupancyB2DSize, usize, i32
    );
    cuOccupancyMaxPotentialBlockSizeWithFlags(
        *mut i32, *mut i32, CUfunction, CUoccupancyB2DSize, usize, i32, u32
    );
    cuOccupancyAvailableDynamicSMemPerBlock(*mut usize, CUfunction, i32, i32);
    cuTexRefSetArray(CUtexref, CUarray, u32);
    cuTexRefSetMipmappedArray(CUtexref, CUmipmappedArray, u32);
    cuTexRefSetAddress_v2(*mut usize, CUtexref, CUdeviceptr, usize);
    cuTexRefSetAddress2D_v3(CUtexref, *const CUDA_ARRAY_DESCRIPTOR, CUdeviceptr, usize);
    cuTexRefSetFormat(CUtexref, CUarray_format, i32);
    cuTexRefSetAddressMode(CUtexref, i32, CUaddress_mode);
    cuTexRefSetFilterMode(CUtexref, CUfilter_mode);
    cuTexRefSetMipmapFilterMode(CUtexref, CUfilter_mode);
    cuTexRefSetMipmapLevelBias(CUtexref, f32);
    cuTexRefSetMipmapLevelClamp(CUtexref, f32, f32);
    cuTexRefSetMaxAnisotropy(CUtexref, u32);
    cuTexRefSetBorderColor(CUtexref, *mut f32);
    cuTexRefSetFlags(CUtexref, u32);
    cuTexRefGetAddress_v2(*mut CUdeviceptr, CUtexref);
    cuTexRefGetArray(*mut CUarray, CUtexref);
    cuTexRefGetMipmappedArray(*mut CUmipmappedArray, CUtexref);
    cuTexRefGetAddressMode(*mut CUaddress_mode, CUtexref, i32);
    cuTexRefGetFilterMode(*mut CUfilter_mode, CUtexref);
    cuTexRefGetFormat(*mut CUarray_format, *mut i32, CUtexref);
    cuTexRefGetMipmapFilterMode(*mut CUfilter_mode, CUtexref);
    cuTexRefGetMipmapLevelBias(*mut f32, CUtexref);
    cuTexRefGetMipmapLevelClamp(*mut f32, *mut f32, CUtexref);
    cuTexRefGetMaxAnisotropy(*mut i32, CUtexref);
    cuTexRefGetBorderColor(*mut f32, CUtexref);
    cuTexRefGetFlags(*mut u32, CUtexref);
    cuTexRefCreate(*mut CUtexref);
    cuTexRefDestroy(CUtexref);
    cuSurfRefSetArray(CUsurfref, CUarray, u32);
    cuSurfRefGetArray(*mut CUarray, CUsurfref);
    cuTexObjectCreate(
        *mut CUtexObject, *const CUDA_RESOURCE_DESC, *const CUDA_TEXTURE_DESC,
        *const CUDA_RESOURCE_VIEW_DESC
    );
    cuTexObjectDestroy(CUtexObject);
    cuTexObjectGetResourceDesc(*mut CUDA_RESOURCE_DESC, CUtexObject);
    cuTexObjectGetTextureDesc(*mut CUDA_TEXTURE_DESC, CUtexObject);
    cuTexObjectGetResourceViewDesc(*mut CUDA_RESOURCE_VIEW_DESC, CUtexObject);
    cuSurfObjectCreate(*mut CUsurfObject, *const CUDA_RESOURCE_DESC);
    cuSurfObjectDestroy(CUsurfObject);
    cuSurfObjectGetResourceDesc(*mut CUDA_RESOURCE_DESC, CUsurfObject);
    cuDeviceCanAccessPeer(*mut i32, CUdevice, CUdevice);
    cuCtxEnablePeerAccess(CUcontext, u32);
    cuCtxDisablePeerAccess(CUcontext);
    cuDeviceGetP2PAttribute(*mut i32, CUdevice_P2PAttribute, CUdevice, CUdevice);
    cuGraphicsUnregisterResource(CUgraphicsResource);
    cuGraphicsSubResourceGetMappedArray(*mut CUarray, CUgraphicsResource, u32, u32);
    cuGraphicsResourceGetMappedMipmappedArray(*mut CUmipmappedArray, CUgraphicsResource);
    cuGraphicsResourceGetMappedPointer_v2(*mut CUdeviceptr, *mut usize, CUgraphicsResource);
    cuGraphicsResourceSetMapFlags_v2(CUgraphicsResource, u32);
    cuGraphicsMapResources(u32, *mut CUgraphicsResource, CUstream);
    cuGraphicsUnmapResources(u32, *mut CUgraphicsResource, CUstream);
    cuGetProcAddress(*const c_char, *mut *mut c_void, i32, cuuint64_t);
    cuGetExportTable(*mut *const c_void, *const CUuuid);
    cuProfilerInitialize(*const c_char, *const c_char, CUoutput_mode);
    cuProfilerStart();
    cuProfilerStop();
}
