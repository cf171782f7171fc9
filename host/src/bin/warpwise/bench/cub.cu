// The CUB side of `warpwise bench`, which compiles this file and loads it into its own process.
//
// To race another release of CUB, build it yourself and pass `--cub cub.so`:
//   nvcc -O3 -arch=native -shared -Xcompiler -fPIC -I CCCL/include cub.cu -o cub.so

#include <cstdint>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <cuda/std/functional>
#include <cuda_bf16.h>
#if __has_include(<cub/device/device_segmented_scan.cuh>)
#include <cub/device/device_segmented_scan.cuh>
#define HAS_SEGMENTED_SCAN
#endif
#if __has_include(<cub/device/device_topk.cuh>)
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>
#define HAS_TOP_K
#endif
#if __has_include(<cub/device/device_find.cuh>)
#include <cub/device/device_find.cuh>
#define HAS_FIND
#endif

// One call. With no scratch, CUB only sets scratch_bytes. `cub.rs` has the same struct.
// New fields go last, so that older builds keep working.
struct Call {
  void *scratch;
  size_t scratch_bytes;
  const void *input;
  void *output;
  const uint32_t *second_input;
  uint32_t *second_output;
  const uint8_t *flags;
  int *count;
  uint64_t extent;
  cudaStream_t stream;
  int len;  // CUB is fastest with 32-bit counts.
  int end_bit;  // Only the functions with `bits` in their names read it.

  const uint32_t *words() const { return static_cast<const uint32_t *>(input); }
  uint32_t *words_out() const { return static_cast<uint32_t *>(output); }
  const int *offsets() const { return reinterpret_cast<const int *>(second_input); }
  const float *floats() const { return static_cast<const float *>(input); }
  float *floats_out() const { return static_cast<float *>(output); }
  // Where rows start, for calls whose second input is taken.
  const int *rows() const { return reinterpret_cast<const int *>(flags); }
};

struct BelowMedian {
  __device__ bool operator()(uint32_t item) const { return item < 1u << 31; }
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
int sort(Call &c, int end_bit = 8 * sizeof(T)) {
  return cub::DeviceRadixSort::SortKeys(c.scratch, c.scratch_bytes, static_cast<const T *>(c.input),
                                        static_cast<T *>(c.output), c.len, 0, end_bit, c.stream);
}

template <typename T>
int pairs(Call &c, int end_bit = 8 * sizeof(T)) {
  return cub::DeviceRadixSort::SortPairs(c.scratch, c.scratch_bytes, static_cast<const T *>(c.input),
                                         static_cast<T *>(c.output), c.second_input, c.second_output,
                                         c.len, 0, end_bit, c.stream);
}

template <typename T>
int histogram(Call &c, T end) {
  return cub::DeviceHistogram::HistogramEven(c.scratch, c.scratch_bytes,
                                             static_cast<const T *>(c.input), c.second_output,
                                             int(c.extent) + 1, T(0), end, c.len, c.stream);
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
int pairs_u32(Call *c) { return pairs<uint32_t>(*c); }
int histogram_u32(Call *c) { return histogram<int>(*c, c->extent); }
int histogram_f32(Call *c) { return histogram<float>(*c, 1); }

int sort_bits_u32(Call *c) { return sort<uint32_t>(*c, c->end_bit); }
int sort_bits_i32(Call *c) { return sort<int32_t>(*c, c->end_bit); }
int sort_bits_f32(Call *c) { return sort<float>(*c, c->end_bit); }
int sort_bits_u64(Call *c) { return sort<uint64_t>(*c, c->end_bit); }
int sort_bits_i64(Call *c) { return sort<int64_t>(*c, c->end_bit); }
int sort_bits_f64(Call *c) { return sort<double>(*c, c->end_bit); }
int pairs_bits_u32(Call *c) { return pairs<uint32_t>(*c, c->end_bit); }
int pairs_bits_i32(Call *c) { return pairs<int32_t>(*c, c->end_bit); }
int pairs_bits_f32(Call *c) { return pairs<float>(*c, c->end_bit); }
int pairs_bits_u64(Call *c) { return pairs<uint64_t>(*c, c->end_bit); }
int pairs_bits_i64(Call *c) { return pairs<int64_t>(*c, c->end_bit); }
int pairs_bits_f64(Call *c) { return pairs<double>(*c, c->end_bit); }

int select_below(Call *c) {
  return cub::DeviceSelect::If(c->scratch, c->scratch_bytes, c->words(), c->words_out(), c->count,
                               c->len, BelowMedian(), c->stream);
}

int select_flagged(Call *c) {
  return cub::DeviceSelect::Flagged(c->scratch, c->scratch_bytes, c->words(), c->flags,
                                    c->words_out(), c->count, c->len, c->stream);
}

int partition(Call *c) {
  return cub::DevicePartition::If(c->scratch, c->scratch_bytes, c->words(), c->words_out(), c->count,
                                  c->len, BelowMedian(), c->stream);
}

int unique(Call *c) {
  return cub::DeviceSelect::Unique(c->scratch, c->scratch_bytes, c->words(), c->words_out(), c->count,
                                   c->len, c->stream);
}

int run_lengths(Call *c) {
  return cub::DeviceRunLengthEncode::Encode(c->scratch, c->scratch_bytes, c->words(), c->words_out(),
                                            c->second_output, c->count, c->len, c->stream);
}

int reduce_by_key(Call *c) {
  return cub::DeviceReduce::ReduceByKey(c->scratch, c->scratch_bytes, c->words(), c->words_out(),
                                        c->second_input, c->second_output, c->count,
                                        cuda::std::plus<>(), c->len, c->stream);
}

int segmented_reduce(Call *c) {
  return cub::DeviceSegmentedReduce::Sum(c->scratch, c->scratch_bytes, c->words(), c->words_out(),
                                         c->extent, c->offsets(), c->offsets() + 1, c->stream);
}

#ifdef HAS_SEGMENTED_SCAN
int segmented_scan(Call *c) {
  return cub::DeviceSegmentedScan::InclusiveSegmentedSum(c->scratch, c->scratch_bytes, c->words(),
                                                         c->words_out(), c->offsets(),
                                                         c->offsets() + 1, c->extent, c->stream);
}

int row_scans(Call *c) {
  return cub::DeviceSegmentedScan::InclusiveSegmentedSum(c->scratch, c->scratch_bytes, c->floats(),
                                                         c->floats_out(), c->rows(), c->rows() + 1,
                                                         c->extent, c->stream);
}
#endif

int row_sums(Call *c) {
  return cub::DeviceSegmentedReduce::Sum(c->scratch, c->scratch_bytes, c->floats(), c->floats_out(),
                                         c->extent, c->rows(), c->rows() + 1, c->stream);
}

int row_pairs(Call *c) {
  return cub::DeviceSegmentedSort::StableSortPairs(c->scratch, c->scratch_bytes, c->floats(),
                                                   c->floats_out(), c->second_input, c->second_output,
                                                   c->len, c->extent, c->rows(), c->rows() + 1, c->stream);
}

// A function that ends in `_alternative` is another way to do a work. The faster counts.
int row_pairs_alternative(Call *c) {
  return cub::DeviceSegmentedRadixSort::SortPairs(c->scratch, c->scratch_bytes, c->floats(),
                                                  c->floats_out(), c->second_input, c->second_output,
                                                  c->len, c->extent, c->rows(), c->rows() + 1, 0, 32,
                                                  c->stream);
}

int pairs_f32(Call *c) { return pairs<float>(*c); }
int pairs_bf16(Call *c) { return pairs<__nv_bfloat16>(*c); }

int merge_halves(Call *c) {
  const int half = c->len / 2;
  return cub::DeviceMerge::MergeKeys(c->scratch, c->scratch_bytes, c->floats(), half, c->floats() + half,
                                     c->len - half, c->floats_out(), cuda::std::less<>(), c->stream);
}

#ifdef HAS_TOP_K
int top_k(Call *c) {
  namespace execution = cuda::execution;
  const auto loosest = execution::require(execution::determinism::not_guaranteed,
                                          execution::output_ordering::unsorted);
  const cuda::std::execution::env environment{cuda::stream_ref{c->stream}, loosest};
  return cub::DeviceTopK::MaxPairs(c->scratch, c->scratch_bytes, c->floats(), c->floats_out(),
                                   cuda::counting_iterator<uint32_t>(0), c->second_output, c->len,
                                   int(c->extent), environment);
}
#endif

#ifdef HAS_FIND
int lower_bounds(Call *c) {
  return cub::DeviceFind::LowerBound(c->scratch, c->scratch_bytes, c->words(), c->len, c->second_input,
                                     c->len, c->second_output, cuda::std::less<>(),
                                     cuda::stream_ref{c->stream});
}
#endif
}
