// Asynchronous copies, their groups, and the async proxy. sm_90a.

#include "ptx.cuh"

// Two stages; `pending` groups are still open when one is read.
template <int pending, bool syncs_after>
INLINE void double_buffer(int *in, int *out) {
  __shared__ int stages[2][128];
  int t = threadIdx.x, sum = 0;
  copy(&stages[0][t], in + t), commit();
  for (int k = 0; k < 4; ++k) {
    copy(&stages[(k + 1) % 2][t], in + (k + 1) * 128 + t), commit();
    await_copies<pending>();
    __syncthreads();
    sum += stages[k % 2][127 - t];
    if (syncs_after) __syncthreads();
  }
  out[place()] = sum;
}

KERNEL(groups_in_turn) { double_buffer<1, true>(in, out); }
KERNEL(bad_one_group_short) { double_buffer<2, true>(in, out); }
KERNEL(bad_stage_refilled_early) { double_buffer<1, false>(in, out); }

template <bool commits, int distance, bool syncs>
INLINE void fetch(int *in, int *out) {
  __shared__ int tile[128];
  copy(&tile[threadIdx.x], in + place());
  if (commits) commit();
  await_copies<0>();
  if (syncs) __syncwarp();
  out[place()] = load(&tile[threadIdx.x ^ distance]);
}

KERNEL(own_copy_needs_no_barrier) { fetch<true, 0, false>(in, out); }
KERNEL(bad_copy_not_committed) { fetch<false, 0, false>(in, out); }
KERNEL(neighbours_copy_after_barrier) { fetch<true, 1, true>(in, out); }
KERNEL(bad_neighbours_copy) { fetch<true, 1, false>(in, out); }

template <bool waits_first>
INLINE void clear_source(int *in, int *out) {
  __shared__ int tile[128];
  copy(&tile[threadIdx.x], in + place()), commit();
  if (waits_first) await_copies<0>();
  in[place()] = 0;
  await_copies<0>();
  out[place()] = tile[threadIdx.x];
}

KERNEL(source_cleared_after_wait) { clear_source<true>(in, out); }
KERNEL(bad_source_cleared_in_flight) { clear_source<false>(in, out); }

template <bool tracks>
INLINE void copy_by_mbarrier(int *in, int *out) {
  __shared__ int tile[128];
  __shared__ uint64_t landed;
  if (threadIdx.x == 0) init(&landed, 128);
  __syncthreads();
  copy(&tile[threadIdx.x], in + place());
  if (tracks) PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0]", "r"(address(&landed)));
  else arrive(&landed);
  await(&landed, 0);
  out[place()] = tile[127 - threadIdx.x];
}

KERNEL(mbarrier_tracks_copies) { copy_by_mbarrier<true>(in, out); }
KERNEL(bad_arrival_ignores_copies) { copy_by_mbarrier<false>(in, out); }

// Two bulk copies of 256 bytes each.
template <int expected, int offset = 0, bool waits = true>
INLINE void load_halves(int *in, int *out) {
  __shared__ alignas(16) int tile[128];
  __shared__ uint64_t landed;
  if (threadIdx.x == 0) init(&landed, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    expect(&landed, expected);
    bulk_load(tile, in + offset, 256, &landed);
    bulk_load(tile + 64, in + 1000, 256, &landed);
  }
  if (!waits) return;
  await(&landed, 0);
  out[place()] = tile[threadIdx.x];
}

KERNEL(all_bytes_expected) { load_halves<512>(in, out); }
KERNEL(bad_too_few_bytes_expected) { load_halves<256>(in, out); }
KERNEL(bad_too_many_bytes_expected) { load_halves<528>(in, out); }
KERNEL(bad_bulk_source_misaligned) { load_halves<512, 2>(in, out); }
KERNEL(bad_block_ends_during_load) { load_halves<512, 0, false>(in, out); }

enum Fence { kNone, kWriters, kIssuer, kEarly, kGlobal };

template <Fence fence, bool waits_to_reuse = true, bool waits_to_end = true>
INLINE void store_tiles(int *out) {
  __shared__ alignas(16) int tile[128];
  for (int k = 0; k < 2; ++k) {
    if (fence == kEarly) proxy_fence();
    tile[threadIdx.x] = place() + k;
    if (fence == kWriters) proxy_fence();
    if (fence == kGlobal) PTX("fence.proxy.async.global");
    __syncthreads();
    if (threadIdx.x == 0) {
      if (fence == kIssuer) proxy_fence();
      bulk_store(out + (2 * blockIdx.x + k) * 128, tile, 512);
      if (k == 0 ? waits_to_reuse : waits_to_end) await_bulk_reads();
    }
    __syncthreads();
  }
}

KERNEL(writers_fence_the_proxy) { store_tiles<kWriters>(out); }
KERNEL(issuer_fences_the_proxy) { store_tiles<kIssuer>(out); }
KERNEL(bad_no_proxy_fence) { store_tiles<kNone>(out); }
KERNEL(bad_proxy_fence_before_write) { store_tiles<kEarly>(out); }
KERNEL(bad_proxy_fence_of_global) { store_tiles<kGlobal>(out); }
KERNEL(bad_tile_reused_during_store) { store_tiles<kWriters, false>(out); }
KERNEL(bad_block_ends_during_store) { store_tiles<kWriters, true, false>(out); }

template <bool waits_for_writes>
INLINE void read_back(int *out) {
  __shared__ alignas(16) int tile[4];
  if (threadIdx.x > 0) return;
  for (int i = 0; i < 4; ++i) tile[i] = i + 5;
  proxy_fence();
  bulk_store(out + 4 * blockIdx.x, tile, 16);
  if (waits_for_writes) await_bulk(); else await_bulk_reads();
  out[100 + blockIdx.x] = load(out + 4 * blockIdx.x + 3);
}

KERNEL(stored_tile_read_back) { read_back<true>(out); }
KERNEL(bad_read_wait_taken_for_all) { read_back<false>(out); }

enum Release { kAfterUse, kAfterFence, kAfterLoad };

// The first warp refills one stage for the others.
template <Release release>
INLINE void refill(int *in, int *out) {
  __shared__ alignas(16) int stage[96];
  __shared__ uint64_t full, empty;
  if (threadIdx.x == 0) init(&full, 1), init(&empty, 96);
  __syncthreads();
  for (int k = 0; k < 3; ++k) {
    if (threadIdx.x == 0) {
      await(&empty, (k + 1) % 2);
      expect(&full, 384), bulk_load(stage, in + 96 * k, 384, &full);
    } else if (threadIdx.x >= 32) {
      await(&full, k % 2);
      int x = load(&stage[threadIdx.x - 32]);
      if (release == kAfterFence) proxy_fence();
      if (release != kAfterUse) arrive(&empty);
      out[k * 512 + place()] = x;
      if (release == kAfterUse) arrive(&empty);
    }
  }
}

KERNEL(stage_released_after_use) { refill<kAfterUse>(in, out); }
KERNEL(stage_released_after_fence) { refill<kAfterFence>(in, out); }
KERNEL(bad_stage_released_during_load) { refill<kAfterLoad>(in, out); }

template <bool reduces>
INLINE void gather_blocks(int *out) {
  __shared__ alignas(16) int tile[128];
  tile[threadIdx.x] = place();
  proxy_fence(), __syncthreads();
  if (threadIdx.x > 0) return;
  if (!reduces) bulk_store(out, tile, 512);
  else PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 512; cp.async.bulk.commit_group", "l"(out), "r"(address(tile)));
  await_bulk_reads();
}

KERNEL(bulk_reductions_are_atomic) { gather_blocks<true>(out); }
KERNEL(bad_bulk_stores_collide) { gather_blocks<false>(out); }

#define REPLACE(field, type, value, ...) \
  PTX("tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " value, "r"(address(map)), ##__VA_ARGS__)

// Each block makes a map of 100 integers, and loads 128.
template <bool acquires, int offset = 0>
INLINE void load_by_own_map(int *in, int *maps, int *out) {
  __shared__ alignas(128) int map[32], tile[256];
  __shared__ uint64_t landed;
  int *published = maps + 32 * blockIdx.x;
  if (threadIdx.x < 32) {
    map[threadIdx.x] = 0, __syncwarp();
    if (threadIdx.x == 0) {
      REPLACE("global_address", "b64", "%1", "l"(in));
      REPLACE("elemtype", "b32", "3");
      REPLACE("global_dim", "b32", "0, 100");
      REPLACE("box_dim", "b32", "0, 128");
      REPLACE("element_stride", "b32", "0, 1");
      init(&landed, 1);
    }
    __syncwarp();
    PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128",
        "l"(published), "r"(address(map)));
    if (acquires) PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128", "l"(published));
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    expect(&landed, 512);
    PTX("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3}], [%2]",
        "r"(address(tile + offset)), "l"(published), "r"(address(&landed)), "r"(0));
  }
  await(&landed, 0);
  out[place()] = tile[threadIdx.x];
}

KERNEL(own_tensor_map) { load_by_own_map<true>(in, flags, out); }
KERNEL(bad_tensor_map_not_acquired) { load_by_own_map<false>(in, flags, out); }
KERNEL(bad_tile_misaligned) { load_by_own_map<true, 4>(in, flags, out); }
