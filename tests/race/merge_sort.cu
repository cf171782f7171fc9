// The CUB side of the race, with the comparisons of `tests/kernels/src/orders.rs`.
//   nvcc -O3 -arch=sm_90 -shared -Xcompiler -fPIC merge_sort.cu -o merge_sort.so

#include <cstdint>
#include <cub/device/device_merge_sort.cuh>
#include <cub/version.cuh>

// One sort in place. With no scratch, CUB only sets scratch_bytes. `cub.rs` has the same struct.
struct Call {
  void *scratch;
  size_t scratch_bytes;
  void *items;
  cudaStream_t stream;
  const void *comparator;
  int len;  // CUB is fastest with 32-bit counts.
};

struct ByBits {
  uint32_t bits;
  __device__ bool operator()(uint32_t a, uint32_t b) const { return (a & bits) < (b & bits); }
};

struct ByValue {
  __device__ bool operator()(double a, double b) const { return a < b; }
};

// A `uint4` is aligned, so CUB may move it in one access as warpwise does.
struct ByTwoWords {
  __device__ bool operator()(const uint4 &a, const uint4 &b) const {
    return a.x != b.x ? a.x < b.x : a.y < b.y;
  }
};

template <typename T, typename Less>
int sort(Call *c, Less less) {
  return cub::DeviceMergeSort::StableSortKeys(c->scratch, c->scratch_bytes, static_cast<T *>(c->items),
                                              c->len, less, c->stream);
}

extern "C" {

int cub_version() { return CUB_VERSION; }

int by_bits(Call *c) { return sort<uint32_t>(c, *static_cast<const ByBits *>(c->comparator)); }
int by_value(Call *c) { return sort<double>(c, ByValue()); }
int by_two_words(Call *c) { return sort<uint4>(c, ByTwoWords()); }
}
