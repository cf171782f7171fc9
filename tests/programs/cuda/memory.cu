// Memory that is freed, too short or unwritten. Each case has one mistake.

#include "common.cuh"

void kernel_after_free() {
  int *a = zeros();
  if (!fixed) OK(cudaFree(a));
  zeros();
  for (int i = 0; i < 3; ++i) fill<<<1, N>>>(a, i);
}

void copy_after_free() {
  int *a = zeros(), host[N];
  if (!fixed) OK(cudaFree(a));
  GIVES(cudaMemcpy(host, a, BYTES, cudaMemcpyDeviceToHost), fixed ? cudaSuccess : cudaErrorInvalidValue);
}

void double_free() {
  int *a = zeros();
  OK(cudaFree(a));
  if (fixed) a = nullptr;
  GIVES(cudaFree(a), fixed ? cudaSuccess : cudaErrorInvalidValue);
}

void host_after_free() {
  int *a;
  OK(cudaMallocManaged(&a, BYTES));
  if (!fixed) OK(cudaFree(a));
  a[1] = 1;
}

void freed_in_another_stream() {
  int *a;
  cudaStream_t owner = new_stream(), user = new_stream();
  OK(cudaMallocAsync(&a, BYTES, owner));
  order(owner, user);
  fill<<<1, N, 0, user>>>(a, 1);
  if (fixed) order(user, owner);
  OK(cudaFreeAsync(a, owner));
}

void used_before_its_allocation() {
  int *a;
  cudaStream_t owner = new_stream(), user = new_stream();
  OK(cudaMallocAsync(&a, BYTES, owner));
  if (fixed) order(owner, user);
  fill<<<1, N, 0, user>>>(a, 1);
}

void graph_outlives_its_buffer() {
  int *a = zeros();
  cudaStream_t stream = new_stream();
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  fill<<<1, N, 0, stream>>>(a, 1);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  if (!fixed) OK(cudaFree(a));
  OK(cudaGraphLaunch(executable, stream));
}

void copy_past_the_end() {
  int *a = zeros(), host[N + 1] = {};
  GIVES(cudaMemcpy(a + !fixed, host, BYTES, cudaMemcpyHostToDevice), fixed ? cudaSuccess : cudaErrorInvalidValue);
}

void set_past_the_end() { cudaMemset2D(zeros(), 64, 0, 64, fixed ? 16 : 17); }

__device__ int table[4];

void symbol_past_the_end() {
  int host[4] = {};
  cudaMemcpyToSymbol(table, host, sizeof host, fixed ? 0 : 4);
}

void kernel_past_managed_end() {
  int *a;
  OK(cudaMallocManaged(&a, BYTES - (fixed ? 0 : 4)));
  fill<<<1, N>>>(a, 1);
}

void kernel_given_host_pointer() {
  static int host[N];
  if (fixed) OK(cudaHostRegister(host, BYTES, cudaHostRegisterDefault));
  fill<<<1, N>>>(host, 1);
  OK(cudaDeviceSynchronize());
  EXPECT(host[N - 1] == N || !fixed);
}

int *half_written() {
  int *a;
  OK(cudaMalloc(&a, BYTES));
  fill<<<1, fixed ? N : N / 2>>>(a, 1);
  return a;
}

void unwritten_through_device_copy() {
  int *b = zeros();
  OK(cudaMemcpy2D(b, 64, half_written(), 64, 64, 16, cudaMemcpyDeviceToDevice));
  add<<<1, N>>>(zeros(), b);
}

// The repair is the host's own.
void round_trip(int *host) {
  int *b = zeros();
  bool repairs = std::exchange(fixed, false);
  OK(cudaMemcpy(host, half_written(), BYTES, cudaMemcpyDeviceToHost));
  for (int i = N / 2; i < N - !repairs; ++i) host[i] = 0;
  OK(cudaMemcpy(b, host, BYTES, cudaMemcpyHostToDevice));
  add<<<1, N>>>(zeros(), b);
}

void unwritten_through_pageable() { round_trip(new int[N]); }

void unwritten_through_pinned() {
  int *pinned;
  OK(cudaMallocHost(&pinned, BYTES));
  round_trip(pinned);
}

__global__ void count(int *counter) { atomicAdd(counter, 1); }

void unwritten_managed_counter() {
  int *counter;
  OK(cudaMallocManaged(&counter, sizeof(int)));
  if (fixed) *counter = 0;
  count<<<1, N>>>(counter);
}

struct Padded {
  char tag;
  double weight;
  int count;
};
__global__ void make(Padded *to, bool counts) {
  to[threadIdx.x].tag = 1, to[threadIdx.x].weight = 2;
  if (counts) to[threadIdx.x].count = 3;
}
__global__ void reverse(Padded *to, const Padded *from) {
  __shared__ Padded tile[N];
  tile[threadIdx.x] = from[threadIdx.x];
  __syncthreads();
  to[threadIdx.x] = tile[N - 1 - threadIdx.x];
}
__global__ void weigh(int *to, const Padded *from) { to[threadIdx.x] = from[threadIdx.x].count * from[threadIdx.x].tag * 2; }

// Copying the padding is no mistake.
void unwritten_field() {
  Padded *a;
  OK(cudaMalloc(&a, 2 * N * sizeof(Padded)));
  make<<<1, N>>>(a, fixed);
  if (fixed) reverse<<<1, N>>>(a + N, a);
  weigh<<<1, N>>>(zeros(), a);
}

__global__ void mirror(int *to, const int *from) { to[threadIdx.x] = from[N - 1 - threadIdx.x]; }

// Nor is a last item taken for padding.
void unwritten_last_item() {
  int *a;
  OK(cudaMalloc(&a, BYTES));
  fill<<<1, N - !fixed>>>(a, 0);
  mirror<<<1, N>>>(zeros(), a);
}

__global__ void grow(int **cells) { *(cells[threadIdx.x] = new int) = threadIdx.x; }
__global__ void harvest(int *to, int **cells, bool reads_first) {
  if (!reads_first) delete cells[threadIdx.x];
  to[threadIdx.x] = *static_cast<volatile int *>(cells[threadIdx.x]);
  if (reads_first) delete cells[threadIdx.x];
}

void heap_after_delete() {
  int *a = zeros(), **cells;
  OK(cudaMalloc(&cells, N * sizeof(int *)));
  grow<<<1, N>>>(cells);
  harvest<<<1, N>>>(a, cells, fixed);
  EXPECT(item(a, 9) == 9 || !fixed);
}

__global__ void release(int **cells) { delete cells[threadIdx.x]; }

void heap_double_delete() {
  int **cells;
  OK(cudaMalloc(&cells, N * sizeof(int *)));
  grow<<<1, N>>>(cells);
  for (int i = fixed; i < 2; ++i) release<<<1, N>>>(cells);
}

template <int STEP> __global__ void shift(int *a) { a[threadIdx.x + (STEP > 0)] = 0; }

// Two instances of a template, each launched twice.
void one_line_in_many_launches() {
  int *a = zeros();
  for (int i = 0; i < 2; ++i) shift<1><<<1, N - fixed>>>(a), shift<2><<<1, N - fixed>>>(a);
}

int main(int argc, char **argv) {
  return run_case(argc, argv, {
    CASE(kernel_after_free), CASE(copy_after_free), CASE(double_free), CASE(host_after_free),
    CASE(freed_in_another_stream), CASE(used_before_its_allocation), CASE(graph_outlives_its_buffer),
    CASE(copy_past_the_end), CASE(set_past_the_end), CASE(symbol_past_the_end), CASE(kernel_past_managed_end),
    CASE(kernel_given_host_pointer), CASE(unwritten_through_device_copy), CASE(unwritten_through_pageable),
    CASE(unwritten_through_pinned), CASE(unwritten_managed_counter), CASE(unwritten_field),
    CASE(unwritten_last_item), CASE(heap_after_delete), CASE(heap_double_delete), CASE(one_line_in_many_launches),
  });
}
