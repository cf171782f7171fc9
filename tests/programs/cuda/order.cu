// Work that nothing orders. Each case has one mistake, unless it says otherwise.

#include <thread>

#include "common.cuh"

void default_stream_and_non_blocking() {
  int *a = zeros(), *b = zeros();
  cudaStream_t stream = new_stream(fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  OK(cudaMemset(a, 1, BYTES));
  add<<<1, N, 0, stream>>>(b, a);
  EXPECT(item(b, 3) == 0x01010101 || !fixed);
}

void two_blocking_streams() {
  int *a = zeros(), *b = zeros(), *other = zeros();
  fill<<<1, N, 0, new_stream(cudaStreamDefault)>>>(a, 1);
  if (fixed) fill<<<1, N>>>(other, 1);
  add<<<1, N, 0, new_stream(cudaStreamDefault)>>>(b, a);
}

void download_from_busy_stream() {
  int *a = zeros(), host[N];
  cudaStream_t stream = new_stream();
  fill<<<1, N, 0, stream>>>(a, 1);
  if (fixed) OK(cudaStreamSynchronize(stream));
  OK(cudaMemcpy(host, a, BYTES, cudaMemcpyDeviceToHost));
}

void device_copy_does_not_wait() {
  int *a = zeros(), *b = zeros(), *c = zeros();
  OK(cudaMemcpy(b, a, BYTES, cudaMemcpyDeviceToDevice));
  if (fixed) OK(cudaStreamSynchronize(0));
  add<<<1, N, 0, new_stream()>>>(c, b);
}

void event_recorded_too_early() {
  int *a = zeros(), *b = zeros();
  cudaStream_t first = new_stream(), second = new_stream();
  if (!fixed) order(first, second);
  fill<<<1, N, 0, first>>>(a, 1);
  if (fixed) order(first, second);
  add<<<1, N, 0, second>>>(b, a);
}

void query_ignored() {
  int *a = zeros(), *b = zeros();
  cudaStream_t first = new_stream();
  fill<<<1, N, 0, first>>>(a, 1);
  while (cudaStreamQuery(first) == cudaErrorNotReady && fixed) {}
  add<<<1, N, 0, new_stream()>>>(b, a);
}

void staging_buffer_shared_by_copies() {
  int *a = zeros(), *b = zeros(), *staging;
  cudaStream_t first = new_stream(), second = new_stream();
  OK(cudaMallocHost(&staging, BYTES));
  OK(cudaMemcpyAsync(staging, a, BYTES, cudaMemcpyDeviceToHost, first));
  if (fixed) order(first, second);
  OK(cudaMemcpyAsync(b, staging, BYTES, cudaMemcpyHostToDevice, second));
}

__global__ void every_other(char *bytes, int first, char value) { bytes[first + 2 * threadIdx.x] = value; }

void interleaved_bytes() {
  char *a = reinterpret_cast<char *>(zeros());
  every_other<<<1, N, 0, new_stream()>>>(a, 0, 1);
  every_other<<<1, N, 0, new_stream()>>>(a, fixed ? 1 : 2, 2);
}

void columns_of_one_matrix() {
  int *a = zeros();
  OK(cudaMemset2DAsync(a, 64, 1, fixed ? 32 : 33, 16, new_stream()));
  OK(cudaMemset2DAsync(a + 8, 64, 2, 32, 16, new_stream()));
}

__global__ void count(int *counter, bool is_atomic) {
  if (is_atomic) atomicAdd(counter, 1);
  else atomicAdd_block(counter, 1);
}

void atomics_of_two_streams() {
  int *a = zeros();
  for (int i = 0; i < 2; ++i) count<<<1, N, 0, new_stream()>>>(a, fixed);
  EXPECT(item(a, 0) == 2 * N || !fixed);
}

__constant__ int factor;
__global__ void scale(int *to) { to[threadIdx.x] = factor; }

void constant_set_for_each_stream() {
  for (int i = 1; i <= 2; ++i) {
    cudaStream_t stream = new_stream();
    static int *buffers[] = {zeros(), zeros()};
    OK(cudaMemcpyToSymbolAsync(factor, &i, sizeof i, 0, cudaMemcpyHostToDevice, stream));
    scale<<<1, N, 0, stream>>>(buffers[i - 1]);
    if (fixed) OK(cudaStreamSynchronize(stream));
  }
}

void streams_of_two_threads() {
  int *a = zeros(), *b = zeros();
  std::thread([&] {
    fill<<<1, N, 0, cudaStreamPerThread>>>(a, 1);
    if (fixed) OK(cudaStreamSynchronize(cudaStreamPerThread));
  }).join();
  add<<<1, N, 0, cudaStreamPerThread>>>(b, a);
}

void host_reads_managed_early() {
  int *a;
  OK(cudaMallocManaged(&a, BYTES));
  fill<<<1, N>>>(a, 1);
  if (fixed) OK(cudaDeviceSynchronize());
  std::printf("%d\n", a[7]);
}

void host_refills_pinned_early() {
  int *a = zeros(), *pinned;
  cudaStream_t stream = new_stream();
  OK(cudaMallocHost(&pinned, BYTES));
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < N; ++i) pinned[i] = round;
    OK(cudaMemcpyAsync(a, pinned, BYTES, cudaMemcpyHostToDevice, stream));
    EXPECT(pinned[0] == round);
    if (fixed) OK(cudaStreamSynchronize(stream));
  }
}

template <class... Arguments> void launch_dependent(cudaStream_t stream, void (*kernel)(Arguments...), Arguments... arguments) {
  cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t launch = {1, N, 0, stream, &overlap, 1};
  OK(cudaLaunchKernelEx(&launch, kernel, arguments...));
}

__global__ void one_waits(int *to, int *from, bool has_barrier) {
  if (threadIdx.x == 0) cudaGridDependencySynchronize();
  if (has_barrier) __syncthreads();
  to[threadIdx.x] = from[threadIdx.x];
}

void dependent_wait_by_one_thread() {
  int *a = zeros(), *b = zeros();
  fill<<<1, N>>>(a, 1);
  launch_dependent(0, one_waits, b, a, fixed);
}

void dependent_launch_in_a_graph() {
  int *a = zeros(), *b = zeros();
  cudaStream_t stream = new_stream();
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  fill<<<1, N, 0, stream>>>(a, 1);
  launch_dependent(stream, one_waits, b, a, fixed);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphLaunch(executable, stream));
}

__global__ void relay(bool waits_first) {
  if (waits_first) cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
}

// The third kernel reads early what the first wrote, which only the second's wait can order.
void dependent_chain() {
  int *a = zeros(), *b = zeros();
  fill<<<1, N>>>(a, 1);
  launch_dependent(0, relay, fixed);
  launch_dependent(0, add, b, static_cast<const int *>(a));
}

// Harmless: both streams store the same bytes.
void equal_stores() {
  int *a = zeros();
  for (int i = 0; i < 2; ++i) fill<<<1, N, 0, new_stream()>>>(a, 5);
}

__global__ void add_by_swapping(int *total) {
  int old = *total, guess;
  do guess = old, old = atomicCAS(total, guess, guess + 1);
  while (old != guess);
}

// Harmless: a plain read is only a first guess.
void first_guesses() {
  int *a = zeros();
  for (int i = 0; i < 2; ++i) add_by_swapping<<<1, 1, 0, new_stream()>>>(a);
  EXPECT(item(a, 0) == 2);
}

int main(int argc, char **argv) {
  return run_case(argc, argv, {
    CASE(default_stream_and_non_blocking), CASE(two_blocking_streams), CASE(download_from_busy_stream),
    CASE(device_copy_does_not_wait), CASE(event_recorded_too_early), CASE(query_ignored),
    CASE(staging_buffer_shared_by_copies), CASE(interleaved_bytes), CASE(columns_of_one_matrix),
    CASE(atomics_of_two_streams), CASE(constant_set_for_each_stream), CASE(streams_of_two_threads),
    CASE(host_reads_managed_early), CASE(host_refills_pinned_early), CASE(dependent_wait_by_one_thread),
    CASE(dependent_launch_in_a_graph), CASE(dependent_chain), CASE(equal_stores), CASE(first_guesses),
  });
}
