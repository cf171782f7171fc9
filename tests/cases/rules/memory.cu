// Early readers, the read-only cache, sizes of atomics, and local memory.

#include "ptx.cuh"

// All warps but the second tell the last that they have read. The second reads first.
template <int told>
INLINE void read_then_replace(int *in, int *out) {
  __shared__ int factor;
  int warp = threadIdx.x / 32;
  if (threadIdx.x == 0) factor = 3;
  __syncthreads();
  for (int i = 0; i < 1000 && warp != 1; ++i) load(in);
  out[place()] = load(&factor);
  if (warp != 1 || told == 128) PTX("bar.sync 1, %0", "n"(told));
  if (threadIdx.x == 127) factor = 4;
}

KERNEL(all_readers_ordered) { read_then_replace<128>(in, out); }
KERNEL(bad_early_reader_not_ordered) { read_then_replace<96>(in, out); }

template <int distance, bool replaces_own>
INLINE void update_in_place(int *in, int *out) {
  int x = __ldg(in + (place() ^ distance));
  __syncthreads();
  in[place()] = x + 1;
  if (!replaces_own) asm volatile("ld.global.nc.b32 %0, [%1];" : "=r"(x) : "l"(in + place()) : "memory");
  out[place()] = x;
}

KERNEL(read_only_item_replaced_by_its_reader) { update_in_place<0, true>(in, out); }
KERNEL(bad_read_only_item_replaced_by_another) { update_in_place<32, true>(in, out); }
KERNEL(bad_read_only_load_of_own_store) { update_in_place<0, false>(in, out); }

template <bool mixes>
INLINE void add_to_halves(int *out) {
  if (mixes && blockIdx.x == 0) atomicAdd(out + 1, 1);
  else atomicAdd(reinterpret_cast<unsigned long long *>(out), 1ull << 32 | 1);
}

KERNEL(atomics_of_one_size) { add_to_halves<false>(out); }
KERNEL(bad_atomics_of_two_sizes) { add_to_halves<true>(out); }

template <int written>
INLINE void look_up_own(int *in, int *out) {
  int table[8];
#pragma unroll 1
  for (int i = 0; i < written; ++i) table[i] = in[i + 9];
  out[place()] = table[in[threadIdx.x] % 8];
}

KERNEL(local_table) { look_up_own<8>(in, out); }
KERNEL(bad_local_table_too_short) { look_up_own<7>(in, out); }

struct alignas(8) Padded {
  char tag;
  double value[3];
};

__device__ __noinline__ int total(Padded record, int at) { return record.tag + record.value[at]; }

KERNEL(padding_passed_to_a_call) {
  Padded records[2];
  Padded &own = records[in[threadIdx.x] % 2];
  own.tag = 1;
  for (int i = 0; i < 3; ++i) own.value[i] = i * place();
  out[place()] = total(records[threadIdx.x % 2], in[2]);
}

// The reader sees the release with a relaxed load, overwrites the flag, and then acquires `which`.
template <int which>
INLINE void acquire_later(int *in, int *flags, int *out) {
  int seen;
  if (place() == 0) {
    *in = 7;
    PTX("st.release.gpu.b32 [%0], 1", "l"(flags));
  } else if (place() == 128) {
    do asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(flags) : "memory");
    while (seen != 1);
    PTX("st.relaxed.gpu.b32 [%0], 2", "l"(flags));
    asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(flags + which) : "memory");
    *out = *in;
  }
}

KERNEL(acquire_of_the_same_word) { acquire_later<0>(in, flags, out); }
KERNEL(bad_acquire_of_another_word) { acquire_later<1>(in, flags, out); }
