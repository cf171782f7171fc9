// What the programs with several cases share. The first argument names the case, and a second one,
// `fixed`, repairs its mistake.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <initializer_list>
#include <utility>
#include <vector>

#define EXPECT(condition) \
  ((condition) ? void() : (std::fprintf(stderr, "line %d: not %s\n", __LINE__, #condition), std::exit(3)))
#define GIVES(call, wanted) \
  do { \
    int code = (call); \
    if (code != (wanted)) std::fprintf(stderr, "line %d: code %d, not " #wanted "\n", __LINE__, code), std::exit(3); \
  } while (0)
#define OK(call) GIVES(call, 0)

constexpr int N = 256;
constexpr size_t BYTES = N * sizeof(int);
static bool fixed;

__global__ void fill(int *to, int base) { to[threadIdx.x] = base + threadIdx.x; }
__global__ void add(int *to, const int *from) { to[threadIdx.x] += from[threadIdx.x]; }

inline int *zeros() {
  int *buffer;
  OK(cudaMalloc(&buffer, BYTES));
  OK(cudaMemset(buffer, 0, BYTES));
  OK(cudaDeviceSynchronize());
  return buffer;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

// Makes all later work of `second` wait for what `first` has been given.
inline void order(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t event;
  OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  OK(cudaEventRecord(event, first));
  OK(cudaStreamWaitEvent(second, event));
  OK(cudaEventDestroy(event));
}

inline int item(const int *buffer, int index) {
  int value;
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(&value, buffer + index, sizeof value, cudaMemcpyDefault));
  return value;
}

#define CASE(name) {#name, name}

inline int run_case(int argc, char **argv, std::initializer_list<std::pair<const char *, void (*)()>> cases) {
  fixed = argc > 2 && !std::strcmp(argv[2], "fixed");
  for (auto [name, run] : cases)
    if (argc > 1 && !std::strcmp(argv[1], name)) return run(), 0;
  return std::fprintf(stderr, "no such case\n"), 3;
}
