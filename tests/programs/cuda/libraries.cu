// Correct uses of Thrust, CUB, cooperative groups and libcu++. Each case checks its own results.
// With no case, it misuses Thrust.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/device/device_histogram.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/scatter.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "common.cuh"

namespace cg = cooperative_groups;

constexpr int KEYS = 9001, DISTINCT = 1013;

thrust::device_vector<int> keys() {
  std::vector<int> host(KEYS);
  for (int i = 0; i < KEYS; ++i) host[i] = i * 7919 % DISTINCT;
  return {host.begin(), host.end()};
}

struct Greater {
  __device__ bool operator()(int a, int b) const { return a > b; }
};

// The first has padded pairs, the second dependent launches, and the third compacts in place.
void thrust_algorithms() {
  thrust::device_vector<int> all = keys();
  EXPECT(*thrust::max_element(all.begin(), all.end()) == DISTINCT - 1);
  thrust::sort(all.begin(), all.end(), Greater());
  EXPECT(thrust::unique(all.begin(), all.end()) - all.begin() == DISTINCT && all[1] == DISTINCT - 2);
  EXPECT(thrust::unique(all.begin(), all.begin() + N) == all.begin() + N);
}

void cub_histogram() {
  thrust::device_vector<int> all = keys();
  int *counts = zeros();
  void *scratch = nullptr;
  size_t bytes = 0;
  for (int pass = 0; pass < 2; ++pass) {
    OK(cub::DeviceHistogram::HistogramEven(scratch, bytes, all.data().get(), counts, 3, 0, 2 * DISTINCT, KEYS));
    OK(cudaMalloc(&scratch, bytes));
  }
  EXPECT(item(counts, 0) == KEYS && item(counts, 1) == 0);
}

__global__ void sum(int *total, const int *from) {
  __shared__ alignas(16) int tile[N];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> landed;
  cg::thread_block block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&landed, N);
  block.sync();
  cuda::memcpy_async(block, tile, from, cuda::aligned_size_t<16>(BYTES), landed);
  landed.arrive_and_wait();
  auto half = cg::tiled_partition<N / 2>(block);
  int part = cg::reduce(half, tile[N - 1 - threadIdx.x], cg::plus<int>());
  if (half.thread_rank() == 0) cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += part;
}

void groups_and_barriers() {
  int *a = zeros(), *total = zeros();
  fill<<<1, N>>>(a, 1);
  sum<<<2, N>>>(total, a);
  EXPECT(item(total, 0) == N * (N + 1));
}

// Two keys go to one place, which is the program's mistake in Thrust's kernel.
void scatters_twice() {
  thrust::device_vector<int> places = keys(), out(DISTINCT);
  thrust::scatter(thrust::make_counting_iterator(0), thrust::make_counting_iterator(KEYS), places.begin(), out.begin());
}

int main(int argc, char **argv) {
  if (argc == 1) return scatters_twice(), 0;
  return run_case(argc, argv, {CASE(thrust_algorithms), CASE(cub_histogram), CASE(groups_and_barriers)});
}
