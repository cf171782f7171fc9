// Matrix instructions, and the tiles that they read. sm_90a.

#include "ptx.cuh"

// Two f16, each 1 or 2.
INLINE int pair(int seed) { return 0x3c003c00 + (seed % 3 == 0 ? 0x400 : 0) + (seed % 5 == 0 ? 0x4000000 : 0); }

struct Sums {
  float d[4] = {};

  INLINE void add(const int (&a)[4], int b) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %8}, {%0, %1, %2, %3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b));
  }
  INLINE void start(const int *a, const int *b) {
    auto describe = [](const int *tile) { return (address(tile) & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32; };
    asm volatile("wgmma.fence.sync.aligned;\n"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;\n"
                 "wgmma.commit_group.sync.aligned;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(describe(a)), "l"(describe(b)) : "memory");
  }
  template <int pending> INLINE void await() {
    asm volatile("wgmma.wait_group.sync.aligned %4;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "n"(pending) : "memory");
  }
  INLINE void store(int *out, int count = 4) {
    for (int i = 0; i < count; ++i) out[4 * place() + i] = d[i];
  }
};

// Each warp writes the first `rows` of its 16, and stores `results` of the four that each lane holds.
// The last two of those come from the last 8 rows.
template <bool syncs, int rows = 16, int results = 4, int offset = 0>
INLINE void multiply_fragments(int *out) {
  __shared__ alignas(16) int tiles[4][17][8];
  int lane = threadIdx.x % 32, a[4];
  int *row = &tiles[threadIdx.x / 32][lane % 16][lane / 16 * 4];
  for (int i = 0; i < 4 && lane % 16 < rows; ++i) row[i] = pair(place() + i);
  if (syncs) __syncwarp();
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "r"(address(row + offset)) : "memory");
  Sums sums;
  sums.add(a, pair(lane)), sums.store(out, results);
}

KERNEL(ldmatrix_after_warp_barrier) { multiply_fragments<true>(out); }
KERNEL(bad_ldmatrix_in_lockstep) { multiply_fragments<false>(out); }
KERNEL(unwritten_rows_left_out) { multiply_fragments<true, 8, 2>(out); }
KERNEL(bad_unwritten_rows_stored) { multiply_fragments<true, 8, 4>(out); }
KERNEL(bad_ldmatrix_row_misaligned) { multiply_fragments<true, 16, 4, 2>(out); }

template <int lanes, bool meets_later>
INLINE void multiply_in_branch(int *out) {
  Sums sums;
  if (threadIdx.x % 32 < lanes) sums.add({pair(1), pair(2), pair(3), pair(place())}, pair(5));
  if (meets_later) __syncthreads();
  sums.store(out);
}

KERNEL(mma_by_all_lanes) { multiply_in_branch<32, true>(out); }
KERNEL(bad_mma_by_some_lanes) { multiply_in_branch<20, false>(out); }
KERNEL(bad_mma_skipped_for_barrier) { multiply_in_branch<20, true>(out); }

enum Fault { kSound, kNoFence, kNoBarrier, kOneTooFew, kEarlyRead, kThreeWarps, kShortTile };

// A ring of two stages, with one product always under way.
template <Fault fault>
INLINE void multiply_tiles(int *out) {
  __shared__ alignas(128) int a[2][fault == kShortTile ? 384 : 512], b[2][64];
  Sums sums;
#pragma unroll 1
  for (int k = 0; k < 4; ++k) {
    for (int i = threadIdx.x; i < sizeof a[0] / 4; i += 128) a[k % 2][i] = pair(i + k);
    if (threadIdx.x < 64) b[k % 2][threadIdx.x] = pair(threadIdx.x * k);
    if (fault != kNoFence) proxy_fence();
    if (fault != kNoBarrier) __syncthreads();
    if (fault == kThreeWarps && threadIdx.x >= 96) continue;
    sums.start(a[k % 2], b[k % 2]);
    sums.await<fault == kOneTooFew ? 2 : 1>();
  }
  if (fault != kEarlyRead) sums.await<0>();
  sums.store(out);
}

KERNEL(products_in_turn) { multiply_tiles<kSound>(out); }
KERNEL(bad_product_without_proxy_fence) { multiply_tiles<kNoFence>(out); }
KERNEL(bad_product_without_barrier) { multiply_tiles<kNoBarrier>(out); }
KERNEL(bad_product_one_wait_short) { multiply_tiles<kOneTooFew>(out); }
KERNEL(bad_accumulator_read_early) { multiply_tiles<kEarlyRead>(out); }
KERNEL(bad_product_by_three_warps) { multiply_tiles<kThreeWarps>(out); }
KERNEL(bad_tile_past_its_variable) { multiply_tiles<kShortTile>(out); }
