// What C++ compiles to, beyond arithmetic.

#include <cassert>
#include <cstdio>

#define KERNEL extern "C" __global__ void

struct Line {
  char offset;
  double slope;
  int *out;
};

__constant__ int kPrimes[4] = {2, 3, 5, 7};
__device__ int launches;

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ int square(int n) { return n * n; }
__device__ int (*functions[2])(int) = {fibonacci, square};

__device__ __noinline__ Line steeper(Line line, int by) { return {line.offset, line.slope * by, line.out}; }

// Takes a generic pointer.
__device__ __noinline__ int sum(const int *items, int len) {
  int total = 0;
  for (int i = 0; i < len; ++i) total += items[i];
  return total;
}

KERNEL calls(int *out) { out[threadIdx.x] = functions[threadIdx.x % 2](threadIdx.x % 13); }

KERNEL by_value(Line line) { line.out[threadIdx.x] = steeper(line, threadIdx.x).slope + line.offset; }

KERNEL spaces(int *out) {
  extern __shared__ int dynamic[];
  int t = threadIdx.x, local[8];
  for (int i = 0; i < 8; ++i) local[i] = t + i;
  dynamic[t] = t;
  __syncthreads();
  out[t] = sum(local, t % 8) + sum(dynamic, t) + sum(kPrimes, t % 5) + kPrimes[t % 4] + launches;
  __syncthreads();
  if (t == 0) launches += 1000;
}

KERNEL coordinates(unsigned *out) {
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] = block * 10000 + thread * 100 + lane;
}

template <class T>
__global__ void doubled(T *items) { items[threadIdx.x] *= 2; }
template __global__ void doubled(float *);

KERNEL prints(int limit) {
  printf("%d|%5.2f|%-4s|%#x|%lld|%c|%e|%%\n", -limit, 3.14159f, "ab", 255u, 1LL << 40, 'z', 1e-7);
  assert(limit < 10);
}
