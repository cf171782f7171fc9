// The CUB side of `warpwise bench`, which compiles this file and loads it into its own process.
//
// To race another release of CUB, build it yourself and pass `--cub cub.so`:
//   nvcc -O3 -arch=native -shared -Xcompiler -fPIC -I CCCL/include cub.cu -o cub.so

#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

// One call. With no scratch, CUB only sets scratch_bytes. `cub.rs` has the same struct.
struct Call {
  void *scratch;
  size_t scratch_bytes;
  const void *input;
  void *output;
  const uint32_t *values;
  uint32_t *sorted_values;
  cudaStream_t stream;
  int len;  // CUB is fastest with 32-bit counts.
};

template <typename T>
int reduce(Call &c) {
  return cub::DeviceReduce::Sum(c.scratch, c.scratch_bytes, static_cast<const T *>(c.input),
                                static_cast<T *>(c.output), c.len, c.stream);
}

template <typename T>
int scan(Call &c) {
  return cub::DeviceScan::InclusiveSum(c.scratch, c.scratch_bytes, static_cast<const T *>(c.input),
                                       static_cast<T *>(c.output), c.len, c.stream);
}

template <typename T>
int sort(Call &c) {
  return cub::DeviceRadixSort::SortKeys(c.scratch, c.scratch_bytes, static_cast<const T *>(c.input),
                                        static_cast<T *>(c.output), c.len, 0, 8 * sizeof(T), c.stream);
}

extern "C" {

int cub_version() { return CUB_VERSION; }

int reduce_u32(Call *c) { return reduce<uint32_t>(*c); }
int reduce_f32(Call *c) { return reduce<float>(*c); }
int scan_u32(Call *c) { return scan<uint32_t>(*c); }
int scan_f32(Call *c) { return scan<float>(*c); }
int scan_u64(Call *c) { return scan<uint64_t>(*c); }
int sort_u32(Call *c) { return sort<uint32_t>(*c); }
int sort_f32(Call *c) { return sort<float>(*c); }
int sort_u64(Call *c) { return sort<uint64_t>(*c); }

int pairs_u32(Call *c) {
  return cub::DeviceRadixSort::SortPairs(c->scratch, c->scratch_bytes,
                                         static_cast<const uint32_t *>(c->input),
                                         static_cast<uint32_t *>(c->output), c->values,
                                         c->sorted_values, c->len, 0, 32, c->stream);
}
}
