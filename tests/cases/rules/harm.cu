// Mistakes that cannot change the results, each beside one that looks like it and can.

#include "ptx.cuh"

KERNEL(harmless_equal_stores) { out[0] = 5; }
KERNEL(bad_unequal_stores) { out[0] = blockIdx.x; }

// The lanes of a warp usually all read 0, and all store 1.
KERNEL(bad_equal_updates) {
  __shared__ int counts[4];
  if (threadIdx.x < 4) counts[threadIdx.x] = 0;
  __syncthreads();
  counts[threadIdx.x / 32] += 1;
  __syncthreads();
  if (threadIdx.x < 4) out[place()] = counts[threadIdx.x];
}

KERNEL(bad_equal_stores_read_at_once) {
  __shared__ int slot;
  slot = 5;
  out[place()] = load(&slot);
}

// The last to store is ordered before the change, and the others are not.
KERNEL(bad_equal_stores_then_a_change) {
  if (threadIdx.x > 0) return;
  out[0] = 5;
  if (atomicAdd(flags, 1) == gridDim.x - 1) PTX("st.b32 [%0], 6", "l"(out));
}

template <bool is_read>
INLINE void use_dummy_slot(int *out) {
  __shared__ int slots[33];
  slots[min(threadIdx.x, 32)] = place();
  __syncthreads();
  out[place()] = slots[threadIdx.x % (is_read ? 33 : 32)];
}

KERNEL(harmless_dummy_slot) { use_dummy_slot<false>(out); }
KERNEL(bad_dummy_slot_read) { use_dummy_slot<true>(out); }

enum Use { kDropped, kSelectedAway, kParked, kStored, kBranch, kAddress, kShuffled, kThroughShared, kThroughLocal, kVoted };

// The first warp reads what the others write, long before they do or long after.
template <Use use, bool reads_first>
INLINE void race_with_read(int *in, int *out) {
  __shared__ int cell, parked[32];
  int t = threadIdx.x, local[4] = {};
  if (t == 0) cell = 1;
  __syncthreads();
  for (int i = 0; i < 3000 && t / 32 == reads_first; ++i) load(in);
  if (t == 32) cell = 2;
  if (t >= 32) return;
  int x = load(&cell);
  if (use == kSelectedAway) asm("{ .reg .pred p; setp.lt.s32 p, %1, 32; selp.b32 %0, %1, %0, p; }" : "+r"(x) : "r"(t));
  if (use == kParked || use == kThroughShared) PTX("st.b32 [%0], %1", "l"(&parked[t]), "r"(x));
  if (use == kThroughLocal) local[t % 4] = x;
  if (use == kStored || use == kSelectedAway) out[place()] = x + 1;
  if (use == kBranch && x == 77) out[place()] = 1;
  if (use == kAddress) load(in + x);
  if (use == kShuffled) out[place()] = __shfl_xor_sync(~0u, x, 1);
  if (use == kVoted) out[place()] = __reduce_add_sync(~0u, x);
  if (use == kThroughShared) out[place()] = load(&parked[t]);
  if (use == kThroughLocal) out[place()] = local[in[t] % 4];
}

#define EITHER_WAY(name, use) \
  KERNEL(name##_before_write) { race_with_read<use, true>(in, out); } \
  KERNEL(name##_after_write) { race_with_read<use, false>(in, out); }

EITHER_WAY(harmless_dropped, kDropped)
EITHER_WAY(harmless_selected_away, kSelectedAway)
EITHER_WAY(harmless_parked, kParked)
EITHER_WAY(bad_stored, kStored)
EITHER_WAY(bad_branched_on, kBranch)
EITHER_WAY(bad_used_as_address, kAddress)
EITHER_WAY(bad_shuffled, kShuffled)
EITHER_WAY(bad_reduced, kVoted)
EITHER_WAY(bad_through_shared, kThroughShared)
EITHER_WAY(bad_through_local, kThroughLocal)

// The thread's later read, which it drops, must not stand for its earlier one.
KERNEL(bad_used_and_read_again) {
  __shared__ int cell;
  if (threadIdx.x == 0) cell = 1;
  __syncthreads();
  if (threadIdx.x == 0) out[place()] = load(&cell), load(&cell);
  for (int i = 0; i < 3000 && threadIdx.x == 32; ++i) load(in);
  if (threadIdx.x == 32) cell = 2;
}

KERNEL(harmless_used_before_barrier) {
  __shared__ int cell;
  if (threadIdx.x == 0) cell = 1;
  __syncthreads();
#pragma unroll 1
  for (int k = 0; k < 2; ++k) {
    int x = load(&cell);
    if (k == 0) out[place()] = x, __syncthreads();
  }
  if (threadIdx.x == 32) cell = 2;
}

KERNEL(harmless_first_guess) {
  for (int guess = *out, seen; (seen = atomicCAS(out, guess, guess + place())) != guess;) guess = seen;
}

KERNEL(harmless_guess_each_time) {
  if (threadIdx.x % 8) return;
  for (int guess = load(out); atomicCAS(out, guess, guess + place()) != guess;) guess = load(out);
}

KERNEL(bad_guess_never_tried_again) {
  int guess = *out;
  atomicCAS(out, guess, guess + 1);
}

KERNEL(bad_guess_given_up_in_a_loop) {
#pragma unroll 1
  for (int k = 0; k < in[2]; ++k) {
    int guess = load(out + k);
    atomicCAS(out + k, guess, guess + 1);
  }
}

KERNEL(bad_guess_also_stored) {
  int guess = *out;
  out[1 + place()] = guess;
  for (int seen; (seen = atomicCAS(out, guess, guess + 1)) != guess;) guess = seen;
}

template <int written>
INLINE void count_in_bins(int *out) {
  __shared__ int bins[8];
  if (threadIdx.x < written) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 8], 1);
  __syncthreads();
  out[place()] = bins[threadIdx.x % 6];
}

KERNEL(harmless_unwritten_spare_bins) { count_in_bins<6>(out); }
KERNEL(bad_unwritten_bin) { count_in_bins<5>(out); }

enum Absence { kLeavesFirst, kLeavesLater, kGoesRound };

template <Absence absence>
INLINE void miss_barrier(int *out) {
  if (absence == kLeavesLater) __syncthreads();
  if (absence != kGoesRound && threadIdx.x >= 70) return;
  if (threadIdx.x < 70) __syncthreads();
  out[place()] = 1;
}

KERNEL(harmless_leaving_before_first_barrier) { miss_barrier<kLeavesFirst>(out); }
KERNEL(bad_leaving_after_a_barrier) { miss_barrier<kLeavesLater>(out); }
KERNEL(bad_going_round_first_barrier) { miss_barrier<kGoesRound>(out); }
