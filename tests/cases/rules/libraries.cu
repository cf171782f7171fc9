// Correct uses of cooperative groups and libcu++. sm_90.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "ptx.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

KERNEL(harmless_tiles_of_two_warps) {
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  int x = cg::inclusive_scan(tile, in[place()]);
  x += tile.shfl(x, 40) + tile.any(x == 3);
  tile.sync();
  out[place()] = x + cg::reduce(tile, x, cg::greater<int>());
}

KERNEL(cooperative_sums) {
  auto grid = cg::this_grid();
  for (int k = 0; k < 3; ++k) {
    int x = in[(place() + 200) % 512];
    grid.sync();
    in[place()] += x;
    grid.sync();
  }
  out[place()] = in[511 - place()];
}

PAIRED_KERNEL(cluster_histogram) {
  __shared__ int bins[16];
  auto cluster = cg::this_cluster();
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  cluster.sync();
  int bin = in[place()] * in[place()] % 32;
  int *there = cluster.map_shared_rank(bins, bin / 16);
  atomicAdd(there + bin % 16, 1 + cluster.query_shared_rank(there) + 2 * __isShared(there) + 4 * __isClusterShared(there));
  cluster.sync();
  if (threadIdx.x < 16) out[place()] = bins[threadIdx.x] + 1000 * cg::this_grid().cluster_rank() + 10000 * cluster.num_blocks();
}

KERNEL(group_copy) {
  __shared__ int tile[300];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile, in + blockIdx.x, sizeof tile);
  cg::wait(block);
  out[place()] = tile[299 - threadIdx.x];
}

KERNEL(barrier_with_bulk_copies) {
  __shared__ alignas(16) int tile[128];
  __shared__ Barrier barrier;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, 128);
  block.sync();
  for (int k = 0; k < 3; ++k) {
    cuda::memcpy_async(block, tile, in + 128 * k, cuda::aligned_size_t<16>(512), barrier);
    barrier.arrive_and_wait();
    out[place()] += tile[127 - threadIdx.x];
    barrier.wait(barrier.arrive());
  }
}

KERNEL(partitioned_pipeline) {
  __shared__ alignas(16) int stages[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cg::this_thread_block();
  bool produces = threadIdx.x < 64;
  auto pipe = cuda::make_pipeline(block, &state, produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
#pragma unroll 1
  for (int k = 0; k < 5; ++k) {
    if (produces) {
      pipe.producer_acquire();
      cuda::memcpy_async(&stages[k % 2][threadIdx.x], in + 64 * k + threadIdx.x, sizeof(int), pipe);
      pipe.producer_commit();
    } else {
      pipe.consumer_wait();
      out[place()] += stages[k % 2][127 - threadIdx.x];
      pipe.consumer_release();
    }
  }
}

KERNEL(dependent_launch) {
  cudaGridDependencySynchronize();
  out[place()] = in[place()];
  cudaTriggerProgrammaticLaunchCompletion();
}
