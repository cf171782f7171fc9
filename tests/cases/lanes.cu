// Masks, barriers and unwritten values. A kernel named `bad_` has one fault; the others are correct.

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#define KERNEL extern "C" __global__ void

__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL ended_lanes_in_mask(int *, int *, int *out) {
  if (threadIdx.x >= 40) return;
  out[place()] = __ballot_sync(~0u, threadIdx.x % 2);
}

KERNEL lanes_leave_a_loop(int *data, int *, int *out) {
  for (int i = place(); i < 200; i += 192) {
    data[i] = i;
    out[i] = __shfl_sync(~0u, i, 0) + __ballot_sync(~0u, i % 2);
  }
}

KERNEL bad_vote_in_branch(int *data, int *, int *out) {
  int votes = 0;
  if (threadIdx.x % 32 < 20) votes = __ballot_sync(~0u, data[place()] == 0);
  out[place()] = votes;
}

KERNEL bad_masks_differ(int *, int *, int *out) {
  out[place()] = __shfl_sync(threadIdx.x % 32 < 16 ? ~0u : 0xffff8000u, threadIdx.x, 15);
  __syncthreads();
}

template <bool tests_source>
__device__ void sum_twenty(int *out) {
  int lane = threadIdx.x % 32, x = lane;
  if (lane >= 20) return;
  for (int d = 16; d > 0; d /= 2) {
    int other = __shfl_down_sync(0xfffff, x, d);
    if (!tests_source || lane + d < 20) x += other;
  }
  if (lane == 0) out[place()] = x;
}

KERNEL absent_source_discarded(int *, int *, int *out) { sum_twenty<true>(out); }
KERNEL bad_absent_source(int *, int *, int *out) { sum_twenty<false>(out); }

KERNEL bad_barrier_in_both_arms(int *data, int *, int *out) {
  if (threadIdx.x < 32) {
    data[place()] = 1;
    __syncthreads();
    atomicAdd(out, 1);
  } else {
    __syncthreads();
    data[place()] = 2;
  }
}

KERNEL barrier_in_block_wide_branch(int *data, int *, int *out) {
  if (blockIdx.x == 1) return;
  for (int round = 0; round <= blockIdx.x; ++round) out[place()] += __syncthreads_or(threadIdx.x == round);
}

KERNEL bad_atomic_on_unwritten(int *, int *, int *) {
  __shared__ int bins[4];
  atomicAdd(&bins[threadIdx.x % 4], 1);
}

KERNEL unwritten_value_discarded(int *, int *, int *out) {
  __shared__ int slot[64];
  if (threadIdx.x < 10) slot[threadIdx.x] = 1;
  __syncthreads();
  int x = *static_cast<volatile int *>(&slot[threadIdx.x]);
  out[place()] = threadIdx.x < 10 && x > 0 ? x * 3 : 0;
}

KERNEL bad_branch_on_unwritten(int *, int *, int *out) {
  __shared__ int slot[64];
  if (threadIdx.x < 63) slot[threadIdx.x] = 1;
  __syncthreads();
  if (__shfl_xor_sync(~0u, slot[threadIdx.x], 1) == 5) out[place()] = 1;
}

KERNEL bad_index_before_buffer(int *data, int *, int *out) { out[place()] = data[place() - 1]; }

KERNEL cub_partial_reduce(int *, int *, int *out) {
  using Reduce = cub::BlockReduce<int, 64, cub::BLOCK_REDUCE_RAKING>;
  __shared__ Reduce::TempStorage scratch;
  __shared__ cub::WarpReduce<int>::TempStorage warps[2];
  int x = cub::WarpReduce<int>(warps[threadIdx.x / 32]).Sum(threadIdx.x, 20);
  int total = Reduce(scratch).Sum(x, 37);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

KERNEL cub_radix_sort(int *, int *, int *out) {
  using Sort = cub::BlockRadixSort<int, 64, 2>;
  __shared__ Sort::TempStorage scratch;
  int keys[2] = {place() * 37 % 101, place() * 53 % 103};
  Sort(scratch).Sort(keys, 0, 8);
  out[place()] = keys[0] * 1000 + keys[1];
}
