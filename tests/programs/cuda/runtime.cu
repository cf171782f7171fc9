// Correct uses of the runtime API. Each case checks its own results.

#include <atomic>
#include <cooperative_groups.h>
#include <thread>
#include <unistd.h>

#include "common.cuh"

namespace cg = cooperative_groups;

void device() {
  cudaDeviceProp properties;
  int count, value;
  OK(cudaGetDeviceCount(&count));
  OK(cudaSetDevice(count - 1));
  GIVES(cudaSetDevice(count), cudaErrorInvalidDevice);
  OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT(properties.major == 9 && properties.minor == 0 && properties.warpSize == 32);
  for (auto [field, attribute] : std::initializer_list<std::pair<size_t, cudaDeviceAttr>>{
         {properties.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock},
         {properties.maxGridSize[2], cudaDevAttrMaxGridDimZ},
         {properties.totalConstMem, cudaDevAttrTotalConstantMemory},
         {properties.multiProcessorCount, cudaDevAttrMultiProcessorCount},
         {properties.canMapHostMemory, cudaDevAttrCanMapHostMemory},
         {properties.surfaceAlignment, cudaDevAttrSurfaceAlignment},
         {properties.l2CacheSize, cudaDevAttrL2CacheSize},
         {properties.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor},
         {properties.cooperativeLaunch, cudaDevAttrCooperativeLaunch},
         {properties.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin},
         {properties.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock},
         {properties.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported},
         {properties.clusterLaunch, cudaDevAttrClusterLaunch}}) {
    OK(cudaDeviceGetAttribute(&value, attribute, 0));
    EXPECT(value > 0 && field == size_t(value));
  }
  size_t before, after, total, limit;
  OK(cudaMemGetInfo(&before, &total));
  void *buffer;
  OK(cudaMalloc(&buffer, 64 << 20));
  OK(cudaMemGetInfo(&after, &total));
  EXPECT(before - after >= 64 << 20 && total == properties.totalGlobalMem);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  OK(cudaRuntimeGetVersion(&value));
  EXPECT(limit == 4096 && value / 1000 == CUDART_VERSION / 1000);
}

__global__ void __launch_bounds__(128) bounded() {}

void errors() {
  int *a = zeros(), host[N];
  void *huge;
  GIVES(cudaMalloc(&huge, size_t(1) << 50), cudaErrorMemoryAllocation);
  OK(cudaMemset(a, 0, BYTES));
  std::thread([] { OK(cudaGetLastError()); }).join();
  GIVES(cudaPeekAtLastError(), cudaErrorMemoryAllocation);
  GIVES(cudaGetLastError(), cudaErrorMemoryAllocation);
  OK(cudaGetLastError());
  fill<<<1, 2048>>>(a, 0);
  GIVES(cudaGetLastError(), CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue);
  fill<<<1, N, 100 << 10>>>(a, 0);
  GIVES(cudaGetLastError(), cudaErrorInvalidValue);
  bounded<<<1, 256>>>();
  GIVES(cudaGetLastError(), cudaErrorInvalidValue);
  GIVES(cudaFree(host), cudaErrorInvalidValue);
  GIVES(cudaFree(a + 1), cudaErrorInvalidValue);
  GIVES(cudaMemcpy(a, host, BYTES, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  GIVES(cudaMemcpy(a, host, BYTES, cudaMemcpyKind(9)), cudaErrorInvalidMemcpyDirection);
  GIVES(cudaMemcpy2D(a, 8, host, 16, 16, 2, cudaMemcpyHostToDevice), cudaErrorInvalidPitchValue);
  GIVES(cudaMemcpyToSymbol(host, host, 4), cudaErrorInvalidSymbol);
  GIVES(cudaHostUnregister(host), cudaErrorHostMemoryNotRegistered);
  GIVES(cudaMalloc(nullptr, 4), cudaErrorInvalidValue);
  OK(cudaFree(nullptr));
  EXPECT(!std::strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady"));
  EXPECT(!std::strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory"));
}

void pitched() {
  char host[3][5][7], back[2][3][4] = {};
  for (size_t i = 0; i < sizeof host; ++i) (&host[0][0][0])[i] = char(i);
  cudaPitchedPtr volume;
  OK(cudaMalloc3D(&volume, make_cudaExtent(7, 5, 3)));
  EXPECT(volume.pitch >= 7 && volume.xsize == 7 && volume.ysize == 5);
  cudaMemcpy3DParms up = {}, down = {};
  up.srcPtr = make_cudaPitchedPtr(host, 7, 7, 5), up.dstPtr = volume;
  up.extent = make_cudaExtent(7, 5, 3), up.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&up));
  OK(cudaMemset3DAsync(volume, 99, make_cudaExtent(4, 3, 2), 0));
  down.srcPtr = volume, down.srcPos = make_cudaPos(3, 2, 1), down.dstPtr = make_cudaPitchedPtr(back, 4, 4, 3);
  down.extent = make_cudaExtent(4, 3, 2), down.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&down));
  EXPECT(back[0][0][0] == 99 && back[0][0][1] == host[1][2][4] && back[1][2][3] == host[2][4][6]);
  char *rows;
  size_t pitch;
  OK(cudaMallocPitch(&rows, &pitch, 7, 5));
  OK(cudaMemcpy2DAsync(rows, pitch, host, 7, 7, 5, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(back, rows + 4 * pitch, 7, cudaMemcpyDeviceToHost));
  EXPECT(!std::memcmp(back, host[0][4], 7));
}

void long_copies() {
  std::vector<int> up(300001), down(up.size());
  for (size_t i = 0; i < up.size(); ++i) up[i] = i;
  size_t bytes = up.size() * sizeof(int), set = 100000;
  int *a, *b;
  OK(cudaMalloc(&a, bytes));
  OK(cudaMalloc(&b, bytes));
  OK(cudaMemcpy(a, up.data(), bytes, cudaMemcpyHostToDevice));
  OK(cudaMemset(a, 0, set * sizeof(int)));
  OK(cudaMemcpy(b, a, bytes, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(down.data(), b, bytes, cudaMemcpyDeviceToHost));
  std::memset(up.data(), 0, set * sizeof(int));
  EXPECT(up == down);
}

struct Link {
  Link *next;
  int value;
};
__managed__ int total = 5;
__global__ void walk(const Link *link) {
  for (; link; link = link->next) total += link->value;
}

void kinds_of_memory() {
  Link *list = nullptr, *link;
  for (int i = 0; i < 500; ++i) {
    OK(cudaMallocManaged(&link, sizeof(Link)));
    *link = {list, i}, list = link;
  }
  walk<<<1, 1>>>(list);
  OK(cudaDeviceSynchronize());
  EXPECT(total == 5 + 499 * 500 / 2 && total == item(&total, 0));
  int *pinned, *mapped, *pooled, pageable[N];
  OK(cudaHostAlloc(&pinned, BYTES, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  cudaStream_t stream = new_stream();
  OK(cudaMallocAsync(&pooled, BYTES, stream));
  for (int &value : pageable) value = 7;
  OK(cudaMemcpyAsync(pooled, pageable, BYTES, cudaMemcpyHostToDevice, stream));
  pageable[9] = 0;
  fill<<<1, N, 0, stream>>>(mapped, 1);
  add<<<1, N, 0, stream>>>(mapped, pooled);
  OK(cudaStreamSynchronize(stream));
  EXPECT(pinned[9] == 17);
  for (auto [pointer, type] : std::initializer_list<std::pair<void *, cudaMemoryType>>{
         {pinned + 1, cudaMemoryTypeHost}, {pooled + 1, cudaMemoryTypeDevice},
         {list, cudaMemoryTypeManaged}, {pageable, cudaMemoryTypeUnregistered}}) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    EXPECT(attributes.type == type);
  }
#if CUDART_VERSION < 13000
  OK(cudaMemPrefetchAsync(list, sizeof(Link), 0, stream));
#else
  OK(cudaMemPrefetchAsync(list, sizeof(Link), {cudaMemLocationTypeDevice, 0}, 0, stream));
#endif
  OK(cudaFreeAsync(pooled, stream));
  OK(cudaFreeHost(pinned));
}

// A copy of one half is under way while a system call fills the other, in the same page.
void halves_of_a_page() {
  int *a = zeros(), *pinned, ends[2];
  OK(cudaMallocHost(&pinned, 2 * BYTES));
  OK(cudaMemcpyAsync(pinned, a, BYTES, cudaMemcpyDeviceToHost, new_stream()));
  EXPECT(pipe(ends) == 0 && write(ends[1], "abc", 4) == 4 && read(ends[0], pinned + N, 4) == 4);
}

__global__ void rotate(int *a) {
  cg::grid_group grid = cg::this_grid();
  int i = grid.thread_rank(), next = a[(i + 1) % N];
  grid.sync();
  a[i] = next;
}

__global__ void swap_with_peer(int *a) {
  extern __shared__ int own[];
  cg::cluster_group cluster = cg::this_cluster();
  own[threadIdx.x] = blockIdx.x;
  cluster.sync();
  a[blockIdx.x * blockDim.x + threadIdx.x] = cluster.map_shared_rank(own, cluster.block_rank() ^ 1)[threadIdx.x];
  cluster.sync();
}

void launches() {
  int *a = zeros(), base = 3, blocks, grid, block;
  void *arguments[] = {&a, &base};
  OK(cudaLaunchKernel(reinterpret_cast<void *>(fill), 1, N, arguments));
  OK(cudaLaunchCooperativeKernel(reinterpret_cast<void *>(rotate), 4, N / 4, arguments));
  EXPECT(item(a, 0) == 4 && item(a, N - 1) == 3);
  GIVES(cudaLaunchCooperativeKernel(reinterpret_cast<void *>(rotate), 5000, 1024, arguments), cudaErrorCooperativeLaunchTooLarge);
  OK(cudaFuncSetAttribute(swap_with_peer, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
  cudaLaunchAttribute pairs = {cudaLaunchAttributeClusterDimension};
  pairs.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t launch = {4, N / 4, 100 << 10, 0, &pairs, 1};
  OK(cudaLaunchKernelEx(&launch, swap_with_peer, a));
  EXPECT(item(a, 0) == 1 && item(a, N - 1) == 2);
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, swap_with_peer));
  EXPECT(attributes.maxDynamicSharedSizeBytes == 100 << 10 && attributes.ptxVersion == 90);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, swap_with_peer, 64, 100 << 10));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
  EXPECT(blocks == 2 && block == 128 && grid % 16 == 0);
}

void events_and_callbacks() {
  static std::atomic<bool> is_open;
  static int *pinned, seen;
  int *a = zeros();
  float milliseconds;
  cudaEvent_t start, end;
  cudaStream_t stream = new_stream();
  OK(cudaMallocHost(&pinned, BYTES));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  GIVES(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
  OK(cudaEventRecord(start, stream));
  fill<<<1, N, 0, stream>>>(a, 1);
  OK(cudaMemcpyAsync(pinned, a, BYTES, cudaMemcpyDeviceToHost, stream));
  OK(cudaLaunchHostFunc(stream, [](void *) {
    while (!is_open) std::this_thread::yield();
    pinned[1] = 100;
  }, nullptr));
  OK(cudaMemcpyAsync(a, pinned, BYTES, cudaMemcpyHostToDevice, stream));
  OK(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void *to) { *static_cast<int *>(to) = pinned[2]; }, &seen, 0));
  OK(cudaEventRecord(end, stream));
  for (int i = 0; i < 3; ++i) GIVES(cudaEventQuery(end), cudaErrorNotReady);
  is_open = true;
  OK(cudaEventSynchronize(end));
  OK(cudaStreamQuery(stream));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT(seen == 3 && item(a, 1) == 100 && milliseconds > 0);
}

__global__ void await_flag(volatile int *flag, int *out) {
  while (*flag == 0) {}
  *out += *flag;
}

void host_releases_a_kernel() {
  int *a = zeros(), *flag;
  OK(cudaMallocHost(&flag, sizeof(int)));
  *flag = 0;
  await_flag<<<1, 1>>>(flag, a);
  *static_cast<volatile int *>(flag) = 6;
  EXPECT(item(a, 0) == 6);
}

__global__ void dawdle(int *out) {
  for (long long start = clock64(); clock64() - start < 2000000000;) {}
  *out = 1;
}

void kernel_waits_a_second() {
  int *a = zeros();
  dawdle<<<1, 1>>>(a);
  EXPECT(item(a, 0) == 1);
}

void threads() {
  std::vector<std::thread> threads;
  for (int t = 0; t < 8; ++t)
    threads.emplace_back([t] {
      int *a = zeros(), *b = zeros();
      cudaStream_t stream = new_stream();
      fill<<<1, N, 0, stream>>>(a, t);
      for (int i = 0; i < 20; ++i) add<<<1, N, 0, stream>>>(b, a);
      EXPECT(item(b, 1) == 20 * (t + 1));
      OK(cudaFree(a));
    });
  for (std::thread &thread : threads) thread.join();
}

int main(int argc, char **argv) {
  return run_case(argc, argv, {
    CASE(device), CASE(errors), CASE(pitched), CASE(long_copies), CASE(kinds_of_memory), CASE(halves_of_a_page),
    CASE(launches), CASE(events_and_callbacks), CASE(host_releases_a_kernel), CASE(kernel_waits_a_second),
    CASE(threads),
  });
}
