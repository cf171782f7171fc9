// The driver API, alone and beside the runtime.

#include <cuda.h>
#include <fstream>
#include <string>

#include "common.cuh"

const char PTX[] = R"(
.version 7.0
.target sm_75
.address_size 64
.global .u32 step = 2;
.entry advance(.param .u32 extra, .param .u64 cell) {
  .reg .u64 %cell;
  .reg .u32 %a, %b;
  ld.param.u64 %cell, [cell];
  ld.param.u32 %a, [extra];
  ld.global.u32 %b, [step];
  add.u32 %a, %a, %b;
  ld.global.u32 %b, [%cell];
  add.u32 %a, %a, %b;
  st.global.u32 [%cell], %a;
})";

CUfunction start(CUmodule &module) {
  CUdevice device;
  CUcontext context;
  CUfunction function;
  GIVES(cuDeviceGet(&device, 0), CUDA_ERROR_NOT_INITIALIZED);
  OK(cuInit(0));
  OK(cuDeviceGet(&device, 0));
  GIVES(cuModuleLoadData(&module, PTX), CUDA_ERROR_INVALID_CONTEXT);
  OK(cuDevicePrimaryCtxRetain(&context, device));
  OK(cuCtxPushCurrent(context));
  GIVES(cuModuleLoadData(&module, "no PTX"), CUDA_ERROR_INVALID_IMAGE);
  GIVES(cuModuleLoadData(&module, ".version 7.0\n.target sm_75\n.address_size 64\n.entry ("), CUDA_ERROR_INVALID_PTX);
  OK(cuModuleLoadData(&module, PTX));
  GIVES(cuModuleGetFunction(&function, module, "retreat"), CUDA_ERROR_NOT_FOUND);
  OK(cuModuleGetFunction(&function, module, "advance"));
  return function;
}

void modules_and_launches() {
  CUmodule module;
  CUfunction advance = start(module);
  struct { int extra; CUdeviceptr cell; } packed = {10};
  CUdeviceptr step;
  size_t size = sizeof packed;
  OK(cuMemAlloc(&packed.cell, BYTES));
  OK(cuMemsetD32(packed.cell, 100, N));
  void *arguments[] = {&packed.extra, &packed.cell};
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(advance, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  OK(cuModuleGetGlobal(&step, nullptr, module, "step"));
  OK(cuStreamWriteValue32(nullptr, step, 5, 0));
  OK(cuLaunchKernel(advance, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  int corner[2][2];
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = packed.cell, copy.srcPitch = 64;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = corner, copy.dstPitch = copy.WidthInBytes = 8, copy.Height = 2;
  OK(cuMemcpy2D(&copy));
  EXPECT(corner[0][0] == 127 && corner[1][1] == 100);
  fill<<<1, N>>>(reinterpret_cast<int *>(packed.cell), 4);
  decltype(&cuMemcpyDtoH) download;
  OK(cuGetProcAddress("cuMemcpyDtoH", reinterpret_cast<void **>(&download), CUDA_VERSION, 0, nullptr));
  OK(download(corner, packed.cell, sizeof corner));
  EXPECT(corner[1][1] == 7);
  OK(cuMemFree(packed.cell));
  OK(cuModuleUnload(module));
}

// One mistake, unless it is fixed.
void two_streams() {
  CUmodule module;
  CUfunction advance = start(module);
  int extra = 1, *cell = zeros();
  void *arguments[] = {&extra, &cell};
  for (int i = 0; i < 2; ++i) {
    CUstream stream;
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(cuLaunchKernel(advance, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
    if (fixed) OK(cuStreamSynchronize(stream));
  }
}

// The file has the kernel `one`. It is loaded by its path, and from memory.
void from_file(const char *path) {
  std::ifstream file(path);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  for (bool is_by_path : {true, false}) {
    CUmodule module;
    CUfunction one;
    int *cell = zeros();
    void *arguments[] = {&cell};
    OK(is_by_path ? cuModuleLoad(&module, path) : cuModuleLoadData(&module, bytes.data()));
    OK(cuModuleGetFunction(&one, module, "one"));
    OK(cuLaunchKernel(one, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT(item(cell, 0) == 1);
  }
}

int main(int argc, char **argv) {
  if (argc == 3 && !std::strcmp(argv[1], "from_file")) return from_file(argv[2]), 0;
  return run_case(argc, argv, {CASE(modules_and_launches), CASE(two_streams)});
}
