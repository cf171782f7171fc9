// Barriers in shared memory, and those of clusters. sm_90a.

#include "ptx.cuh"

enum Fault { kSound, kUnsynced, kUninitialized, kCountLow, kCountHigh, kRelaxed, kFenced, kStaleParity, kRelaxedWait };

// In each round, all threads write, meet, read and meet again.
template <Fault fault>
INLINE void exchange(int *out) {
  __shared__ int tile[128];
  __shared__ uint64_t written, read;
  if (threadIdx.x == 0 && fault != kUninitialized) {
    init(&written, fault == kCountLow ? 96 : fault == kCountHigh ? 129 : 128), init(&read, 128);
  }
  if (fault != kUnsynced) __syncthreads();
  for (int k = 0; k < 3; ++k) {
    tile[threadIdx.x] = place() * k;
    if (fault == kFenced) __threadfence_block();
    if (fault != kRelaxed && fault != kFenced) arrive(&written);
    else PTX("mbarrier.arrive.relaxed.cta.shared.b64 _, [%0]", "r"(address(&written)));
    if (fault == kRelaxedWait || fault == kFenced) AWAIT(".relaxed.cta", &written, k % 2);
    else await(&written, fault == kStaleParity ? 1 - k % 2 : k % 2);
    if (fault == kFenced) __threadfence_block();
    out[k * 512 + place()] = tile[127 - threadIdx.x];
    arrive(&read), await(&read, k % 2);
  }
}

KERNEL(mbarrier_phases) { exchange<kSound>(out); }
KERNEL(relaxed_mbarrier_with_fences) { exchange<kFenced>(out); }
KERNEL(bad_no_barrier_after_init) { exchange<kUnsynced>(out); }
KERNEL(bad_never_initialized) { exchange<kUninitialized>(out); }
KERNEL(bad_count_too_low) { exchange<kCountLow>(out); }
KERNEL(bad_count_too_high) { exchange<kCountHigh>(out); }
KERNEL(bad_relaxed_arrival) { exchange<kRelaxed>(out); }
KERNEL(bad_relaxed_wait) { exchange<kRelaxedWait>(out); }
KERNEL(bad_stale_parity) { exchange<kStaleParity>(out); }

// One thread counts down a barrier of 10, which it then shrinks.
template <int first>
INLINE void count_down(int *out) {
  __shared__ uint64_t barrier;
  if (threadIdx.x > 0) return;
  init(&barrier, 10);
  uint64_t state;
  asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], %2;" : "=l"(state) : "r"(address(&barrier)), "n"(first) : "memory");
  asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(out[8 * blockIdx.x]) : "l"(state));
  auto is_over = [&](int at) {
    asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(out[8 * blockIdx.x + at]) : "r"(address(&barrier)), "l"(state) : "memory");
  };
  PTX("mbarrier.expect_tx.shared.b64 [%0], 40", "r"(address(&barrier)));
  PTX("mbarrier.arrive_drop.shared.b64 _, [%0], 7", "r"(address(&barrier)));
  is_over(1);
  PTX("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 40", "r"(address(&barrier)));
  is_over(2);
  asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;" : "=l"(state) : "r"(address(&barrier)) : "memory");
  asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(out[8 * blockIdx.x + 3]) : "l"(state));
  is_over(4), arrive(&barrier), is_over(5);
}

KERNEL(mbarrier_counts) { count_down<3>(out); }
KERNEL(bad_arrival_overflows) { count_down<11>(out); }

template <bool syncs>
INLINE void retire(int *out) {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) init(&barrier, 128);
  __syncthreads();
  arrive(&barrier), await(&barrier, 0);
  if (syncs) __syncthreads();
  if (threadIdx.x == 0) PTX("mbarrier.inval.shared.b64 [%0]", "r"(address(&barrier)));
  out[place()] = 1;
}

KERNEL(invalidated_after_barrier) { retire<true>(out); }
KERNEL(bad_invalidated_under_waiters) { retire<false>(out); }

INLINE unsigned peer() { return blockIdx.x % 2 ^ 1; }
INLINE void send(int *to, unsigned rank, int value) { PTX("st.shared::cluster.b32 [%0], %1", "r"(in_block(to, rank)), "r"(value)); }
INLINE int take(int *from) {
  int value;
  asm volatile("ld.shared::cluster.b32 %0, [%1];" : "=r"(value) : "r"(in_block(from, peer())) : "memory");
  return value;
}

template <bool waits_for_start, bool releases, int rank_offset = 0>
INLINE void push(int *out) {
  __shared__ int inbox[128];
  if (waits_for_start) meet_cluster();
  send(&inbox[threadIdx.x], peer() + rank_offset, place());
  if (releases) sync_cluster(); else meet_cluster();
  out[place()] = inbox[127 - threadIdx.x];
}

PAIRED_KERNEL(peer_written) { push<true, true>(out); }
PAIRED_KERNEL(bad_peer_may_not_have_started) { push<false, true>(out); }
PAIRED_KERNEL(bad_relaxed_cluster_barrier) { push<true, false>(out); }
PAIRED_KERNEL(bad_no_such_peer) { push<true, true, 2>(out); }

// The last lanes dawdle, so that the reads are over before any block ends.
template <bool stays>
INLINE void pull(int *in, int *out) {
  __shared__ int outbox[128];
  outbox[threadIdx.x] = place();
  sync_cluster();
  out[place()] = take(&outbox[threadIdx.x]);
  if (stays) meet_cluster();
  for (int i = 0; i < 3000 && threadIdx.x == 127; ++i) load(in);
}

PAIRED_KERNEL(peer_read) { pull<true>(in, out); }
PAIRED_KERNEL(bad_peer_may_have_ended) { pull<false>(in, out); }

template <bool is_wide>
INLINE void push_and_signal(int *out) {
  __shared__ int inbox[128];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) init(&full, 128);
  PTX("fence.mbarrier_init.release.cluster");
  meet_cluster();
  send(&inbox[threadIdx.x], peer(), place());
  if (is_wide) PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0]", "r"(in_block(&full, peer())));
  else PTX("mbarrier.arrive.shared::cluster.b64 _, [%0]", "r"(in_block(&full, peer())));
  AWAIT(".acquire.cluster", &full, 0);
  out[place()] = inbox[127 - threadIdx.x];
}

PAIRED_KERNEL(peer_signalled) { push_and_signal<true>(out); }
PAIRED_KERNEL(bad_peer_signalled_at_block_scope) { push_and_signal<false>(out); }

template <int lanes>
INLINE void send_values(int *out) {
  __shared__ alignas(8) int inbox[256], total;
  __shared__ uint64_t full;
  if (threadIdx.x == 0) total = 0, init(&full, 1), expect(&full, 12 * lanes);
  sync_cluster();
  unsigned signal = in_block(&full, peer());
  PTX("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {%1, %2}, [%3]",
      "r"(in_block(&inbox[2 * threadIdx.x], peer())), "r"(place()), "r"(7), "r"(signal));
  PTX("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2]",
      "r"(in_block(&total, peer())), "r"(place()), "r"(signal));
  sync_cluster();
  AWAIT(".acquire.cluster", &full, 0);
  out[place()] = inbox[threadIdx.x] + total;
}

PAIRED_KERNEL(values_sent) { send_values<128>(out); }
PAIRED_KERNEL(bad_values_not_all_expected) { send_values<32>(out); }

// Each block loads half of every tile for both, as CUTLASS does.
template <bool tells_peer>
INLINE void multicast(int *in, int *out) {
  __shared__ alignas(16) int tile[128];
  __shared__ uint64_t full, empty;
  if (threadIdx.x == 0) init(&full, 1), init(&empty, tells_peer ? 2 : 1);
  sync_cluster();
  for (int k = 0, half = blockIdx.x % 2 * 64; k < 3; ++k) {
    if (threadIdx.x == 0) {
      await(&empty, (k + 1) % 2), expect(&full, 512);
      PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 256, [%2], %3",
          "r"(address(tile + half)), "l"(in + k * 128 + half), "r"(address(&full)), "h"(uint16_t(3)));
    }
    await(&full, k % 2);
    out[k * 512 + place()] = tile[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) arrive(&empty);
    if (threadIdx.x == 0 && tells_peer) PTX("mbarrier.arrive.shared::cluster.b64 _, [%0]", "r"(in_block(&empty, peer())));
  }
  sync_cluster();
}

PAIRED_KERNEL(multicast_pipeline) { multicast<true>(in, out); }
PAIRED_KERNEL(bad_multicast_over_peers_tile) { multicast<false>(in, out); }

template <bool is_one_for_each_cluster>
INLINE void count_in_cluster(int *out) {
  PTX("red.relaxed.cluster.add.s32 [%0], 1", "l"(out + (is_one_for_each_cluster ? blockIdx.x / 2 : 0)));
}

PAIRED_KERNEL(cluster_scope_atomic) { count_in_cluster<true>(out); }
PAIRED_KERNEL(bad_cluster_scope_across_clusters) { count_in_cluster<false>(out); }

PAIRED_KERNEL(bad_cluster_barrier_in_one_warp) {
  if (threadIdx.x < 32) sync_cluster();
  __syncthreads();
}

PAIRED_KERNEL(bad_cluster_arrival_twice) {
  PTX("barrier.cluster.arrive");
  sync_cluster();
}
