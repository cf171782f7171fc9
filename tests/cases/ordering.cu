// Fences, scopes and release sequences. A kernel named `bad_` has one fault; the others are correct.

#include <cooperative_groups.h>
#include <cuda/atomic>

#define KERNEL extern "C" __global__ void
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;
constexpr auto kRelaxed = cuda::memory_order_relaxed;
constexpr auto kAcquire = cuda::memory_order_acquire;
constexpr auto kRelease = cuda::memory_order_release;

// Block 0 sends a value to thread 0 of every other block.
template <class Send, class Wait>
__device__ void message(int *data, int *out, Send send, Wait wait) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) {
    *data = 7;
    send();
  } else {
    wait();
    out[blockIdx.x] = *data;
  }
}

KERNEL volatile_flag(int *data, volatile int *flag, int *out) {
  message(data, out, [=] { __threadfence(); *flag = 1; }, [=] { while (!*flag) {} __threadfence(); });
}

KERNEL bad_fence_after_flag(int *data, volatile int *flag, int *out) {
  message(data, out, [=] { *flag = 1; __threadfence(); }, [=] { while (!*flag) {} __threadfence(); });
}

KERNEL bad_block_fence_sends(int *data, volatile int *flag, int *out) {
  message(data, out, [=] { __threadfence_block(); *flag = 1; }, [=] { while (!*flag) {} __threadfence(); });
}

KERNEL bad_block_fence_receives(int *data, volatile int *flag, int *out) {
  message(data, out, [=] { __threadfence(); *flag = 1; }, [=] { while (!*flag) {} __threadfence_block(); });
}

KERNEL bad_relaxed_load(int *data, int *flag, int *out) {
  message(data, out, [=] { Flag(*flag).store(1, kRelease); }, [=] { while (!Flag(*flag).load(kRelaxed)) {} });
}

KERNEL bad_release_of_another_flag(int *data, int *flag, int *out) {
  auto send = [=] { Flag(flag[1]).store(1, kRelease); Flag(*flag).store(1, kRelaxed); };
  message(data, out, send, [=] { while (!Flag(*flag).load(kAcquire)) {} });
}

KERNEL bad_write_after_release(int *data, int *flag, int *out) {
  auto send = [=] { Flag(*flag).store(1, kRelease); *data = 8; };
  message(data, out, send, [=] { while (!Flag(*flag).load(kAcquire)) {} });
}

// Block 1 passes the flag on without acquiring or releasing. The others wait on a second word, so
// that they never read block 0's own release.
template <bool by_update>
__device__ void relay(int *data, int *flag, int *out) {
  Flag state(flag[0]), is_passed(flag[1]);
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) {
    *data = 7;
    state.store(1, kRelease);
  } else if (blockIdx.x == 1) {
    while (state.load(kRelaxed) != 1) {}
    if (by_update) state.fetch_add(1, kRelaxed); else state.store(2, kRelaxed);
    is_passed.store(1, kRelaxed);
  } else {
    while (!is_passed.load(kRelaxed)) {}
    while (state.load(kAcquire) != 2) {}
    out[blockIdx.x] = *data;
  }
}

KERNEL release_sequence(int *data, int *flag, int *out) { relay<true>(data, flag, out); }
KERNEL bad_broken_sequence(int *data, int *flag, int *out) { relay<false>(data, flag, out); }

template <bool gathers_first>
__device__ void meet_grid(int *data, int *count, int *out) {
  int threads = gridDim.x * blockDim.x, g = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 1; round <= 4; ++round) {
    if (round % 2) data[g] = g + round; else out[g] = data[(g + blockDim.x + 33) % threads];
    if (gathers_first) __syncthreads();
    if (threadIdx.x == 0) {
      Flag(*count).fetch_add(1, kRelease);
      while (Flag(*count).load(kAcquire) < round * gridDim.x) {}
    }
    __syncthreads();
  }
}

KERNEL grid_barrier(int *data, int *count, int *out) { meet_grid<true>(data, count, out); }
KERNEL bad_grid_barrier(int *data, int *count, int *out) { meet_grid<false>(data, count, out); }

KERNEL last_block_resets_counter(int *data, int *count, int *out) {
  if (threadIdx.x != 0) return;
  data[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(count, 1) != gridDim.x - 1) return;
  __threadfence();
  for (int b = 0; b < gridDim.x; ++b) *out += data[b];
  *count = 0;
}

KERNEL last_thread_adds_up(int *data, int *count, int *out) {
  int threads = gridDim.x * blockDim.x;
  data[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  __threadfence();
  bool is_last = atomicAdd(count, 1) == threads - 1;
  __threadfence();
  for (int i = 0; is_last && i < threads; ++i) *out += data[i];
}

KERNEL many_locks(int *data, int *, int *locks) {
  int cell = (blockIdx.x * 7 + threadIdx.x * 3) % 256;
  while (atomicCAS(&locks[cell], 0, 1)) {}
  __threadfence();
  data[cell] += 1;
  __threadfence();
  atomicExch(&locks[cell], 0);
}

KERNEL bad_plain_read_of_counter(int *data, int *count, int *out) {
  atomicAdd(count, 1);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = *count;
}

KERNEL ticket_lock(int *data, int *tickets, int *out) {
  if (threadIdx.x % 16) return;
  int ticket = Flag(tickets[0]).fetch_add(1, kRelaxed);
  while (Flag(tickets[1]).load(kAcquire) != ticket) __nanosleep(20);
  *data += 1;
  Flag(tickets[1]).store(ticket + 1, kRelease);
}

KERNEL bad_plain_unlock(int *data, int *lock, int *out) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  *data += 1;
  __threadfence();
  *lock = 0;
}

KERNEL bad_lock_taken_twice(int *data, int *lock, int *out) {
  for (int turn = 0; turn < 2; ++turn) while (atomicCAS(lock, 0, 1)) {}
}

KERNEL bad_barrier_under_lock(int *data, int *lock, int *out) {
  while (atomicCAS(lock, 0, 1)) {}
  __syncthreads();
  atomicExch(lock, 0);
}

KERNEL bad_same_value(int *data, int *, int *) { *data = 1; }

KERNEL bad_byte_under_word(int *data, int *, int *out) {
  if (blockIdx.x == 0 && threadIdx.x == 0) reinterpret_cast<char *>(data)[14] = 1;
  if (blockIdx.x == 1 && threadIdx.x == 0) *reinterpret_cast<int4 *>(out) = *reinterpret_cast<int4 *>(data);
}

// Warp 0 makes values and warp 1 takes them, through named barriers.
template <bool waits_for_taker>
__device__ void hand_over(int *out) {
  __shared__ int slot[32];
  int lane = threadIdx.x % 32;
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < 32) {
      slot[lane] = round;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      if (!waits_for_taker) asm volatile("bar.arrive 2, 64;" ::: "memory");
      out[blockIdx.x * 32 + lane] = slot[31 - lane];
      if (waits_for_taker) asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

KERNEL named_barriers(int *, int *, int *out) { hand_over<true>(out); }
KERNEL bad_named_barriers(int *, int *, int *out) { hand_over<false>(out); }

template <int distance>
__device__ void swap_in_tiles(int *out) {
  __shared__ int slot[64];
  auto tile = cooperative_groups::tiled_partition<16>(cooperative_groups::this_thread_block());
  slot[threadIdx.x] = threadIdx.x;
  tile.sync();
  out[blockIdx.x * 64 + threadIdx.x] = slot[threadIdx.x ^ distance];
}

KERNEL half_warp_barrier(int *, int *, int *out) { swap_in_tiles<8>(out); }
KERNEL bad_half_warp_barrier(int *, int *, int *out) { swap_in_tiles<16>(out); }
KERNEL bad_warp_barrier_across_warps(int *, int *, int *out) { swap_in_tiles<32>(out); }

KERNEL chained_warp_barriers(int *data, int *, int *out) {
  int t = threadIdx.x;
  if (t == 0) data[blockIdx.x] = 1;
  if (t < 2) __syncwarp(0b011);
  if (t == 1 || t == 2) __syncwarp(0b110);
  if (t == 2) out[blockIdx.x] = data[blockIdx.x];
}

KERNEL bad_shuffle_as_barrier(int *, int *, int *out) {
  __shared__ int slot[64];
  slot[threadIdx.x] = threadIdx.x;
  int other = __shfl_xor_sync(~0u, threadIdx.x, 1);
  out[blockIdx.x * 64 + threadIdx.x] = slot[other];
}
