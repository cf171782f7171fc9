// The C++ side of the race: CUB with the comparisons of `tests/kernels/src/orders.rs`, and the step of
// `examples/kernels/src/n_body.rs`.
//   nvcc -O3 -ftz=true -arch=sm_90 -shared -Xcompiler -fPIC peers.cu -o peers.so

#include <cstdint>
#include <cub/device/device_merge_sort.cuh>
#include <cub/version.cuh>

// One sort in place. With no scratch, CUB only sets scratch_bytes. `peers.rs` has the same struct.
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

constexpr float SOFTENING = 1e-2f;
constexpr unsigned STEP_THREADS = 256;

// A body is its position, and its mass in `w`.
__global__ void step(float time_step, const float4 *__restrict__ all, size_t len,
                     float3 *__restrict__ velocities, float4 *__restrict__ moved) {
  size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index >= len) return;
  float4 body = all[index];
  float3 pull = {};
  for (size_t each = 0; each < len; each++) {
    float4 other = all[each];
    float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
    float inverse = rsqrtf(SOFTENING + x * x + y * y + z * z);
    float scale = other.w * inverse * inverse * inverse;
    pull = {pull.x + x * scale, pull.y + y * scale, pull.z + z * scale};
  }
  float3 v = velocities[index];
  v = {v.x + pull.x * time_step, v.y + pull.y * time_step, v.z + pull.z * time_step};
  velocities[index] = v;
  moved[index] = {body.x + v.x * time_step, body.y + v.y * time_step, body.z + v.z * time_step, body.w};
}

extern "C" {

int n_body_step(cudaStream_t stream, float time_step, const float4 *all, size_t len, float3 *velocities,
                float4 *moved) {
  unsigned blocks = (len + STEP_THREADS - 1) / STEP_THREADS;
  step<<<blocks, STEP_THREADS, 0, stream>>>(time_step, all, len, velocities, moved);
  return cudaGetLastError();
}

int cub_version() { return CUB_VERSION; }

int by_bits(Call *c) { return sort<uint32_t>(c, *static_cast<const ByBits *>(c->comparator)); }
int by_value(Call *c) { return sort<double>(c, ByValue()); }
int by_two_words(Call *c) { return sort<uint4>(c, ByTwoWords()); }
}
