// The instructions that these kernels use, each under a short name.

#pragma once

#include <cstdint>

// Every kernel runs as 4 blocks of 128 threads. `in` has the numbers from 0, and the others zeros.
#define KERNEL(name) extern "C" __global__ void name(int *in, int *flags, int *out)
#define PAIRED_KERNEL(name) extern "C" __global__ void __cluster_dims__(2) name(int *in, int *flags, int *out)
#define INLINE __device__ __forceinline__
#define PTX(text, ...) asm volatile(text ";" ::__VA_ARGS__ : "memory")

INLINE int place() { return blockIdx.x * blockDim.x + threadIdx.x; }
INLINE unsigned address(const void *shared) { return __cvta_generic_to_shared(shared); }

// A load that the compiler keeps, whatever becomes of its value.
INLINE int load(const int *from) {
  int value;
  asm volatile("ld.b32 %0, [%1];" : "=r"(value) : "l"(from) : "memory");
  return value;
}

INLINE void copy(int *to, const int *from) { PTX("cp.async.ca.shared.global [%0], [%1], 4", "r"(address(to)), "l"(from)); }
INLINE void commit() { PTX("cp.async.commit_group"); }
template <int pending> INLINE void await_copies() { PTX("cp.async.wait_group %0", "n"(pending)); }

INLINE void init(uint64_t *barrier, int count) { PTX("mbarrier.init.shared.b64 [%0], %1", "r"(address(barrier)), "r"(count)); }
INLINE void arrive(uint64_t *barrier) { PTX("mbarrier.arrive.shared.b64 _, [%0]", "r"(address(barrier))); }
INLINE void expect(uint64_t *barrier, int bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1", "r"(address(barrier)), "r"(bytes));
}

#define AWAIT(qualifiers, barrier, parity) \
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity" qualifiers ".shared.b64 p, [%0], %1; @!p bra again; }" \
               ::"r"(address(barrier)), "r"(parity) : "memory")
INLINE void await(uint64_t *barrier, int parity) { AWAIT("", barrier, parity); }

INLINE void proxy_fence() { PTX("fence.proxy.async.shared::cta"); }
INLINE void bulk_load(int *to, const int *from, int bytes, uint64_t *barrier) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3]",
      "r"(address(to)), "l"(from), "r"(bytes), "r"(address(barrier)));
}
INLINE void bulk_store(int *to, const int *from, int bytes) {
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group",
      "l"(to), "r"(address(from)), "r"(bytes));
}
INLINE void await_bulk_reads() { PTX("cp.async.bulk.wait_group.read 0"); }
INLINE void await_bulk() { PTX("cp.async.bulk.wait_group 0"); }

INLINE void sync_cluster() { PTX("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned"); }
INLINE void meet_cluster() { PTX("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned"); }
INLINE unsigned in_block(const void *shared, unsigned rank) {
  unsigned mapped;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(address(shared)), "r"(rank));
  return mapped;
}
