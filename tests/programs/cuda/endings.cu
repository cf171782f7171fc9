// The ways in which a program ends, and what it prints.

#include <cassert>
#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

#include "common.cuh"

__global__ void greet(int number) { printf("kernel %d\n", number + threadIdx.x); }

// It echoes a line, and exits with a code of its own.
void prints() {
  char line[20];
  std::printf("%s", std::fgets(line, sizeof line, stdin));
  greet<<<1, 1>>>(1);
  std::printf("launched\n");
  OK(cudaDeviceSynchronize());
  std::printf("waited\n");
  greet<<<1, 1>>>(2);
  std::exit(7);
}

void prints_by_lane() {
  for (int i = 0; i < 40; ++i) greet<<<1, 4>>>(0);
}

void no_launch() { zeros(); }

__global__ void insist(int number) { assert(number > 0); }

void assertion() {
  insist<<<1, 1>>>(0);
  OK(cudaGetLastError());
  GIVES(cudaDeviceSynchronize(), cudaErrorAssert);
  void *buffer;
  GIVES(cudaMalloc(&buffer, 4), cudaErrorAssert);
  std::printf("told\n");
}

void crash() {
  int *a = zeros();
  fill<<<1, N + !fixed>>>(a, 0);
  OK(cudaDeviceSynchronize());
  std::printf("%d\n", *a);
}

void sleeps() {
  fill<<<1, N + 1>>>(zeros(), 0);
  OK(cudaDeviceSynchronize());
  std::printf("asleep\n");
  std::fflush(stdout);
  pause();
}

__global__ void spin(int *lock) {
  while (atomicCAS(lock, 1, 2) != 1) {}
}

void deadlock() {
  spin<<<1, 1>>>(zeros());
  if (!fixed) OK(cudaDeviceSynchronize());
}

void lacking_call() {
  cudaIpcMemHandle_t handle;
  std::printf("before\n");
  cudaIpcGetMemHandle(&handle, zeros());
  std::printf("after\n");
}

void texture_object() {
  cudaResourceDesc resource = {};
  cudaTextureDesc description = {};
  cudaTextureObject_t object;
  cudaCreateTextureObject(&object, &resource, &description, nullptr);
}

__global__ void fetch(int *to, cudaTextureObject_t from) { *to = tex1Dfetch<int>(from, 0); }

void lacking_instruction() { fetch<<<1, 1>>>(zeros(), 0); }

__global__ void collide(int *a) { *a = threadIdx.x; }

// The last kernel reads what the first wrote.
void three_kernels() {
  int *a;
  OK(cudaMalloc(&a, BYTES));
  fill<<<1, N>>>(a, 0);
  collide<<<1, N>>>(zeros());
  add<<<1, N>>>(zeros(), a);
}

__device__ int calls = 10;
__global__ void bump() { ++calls; }

void fork_and_reset() {
  int status, value;
  if (fork() != 0) EXPECT(wait(&status) > 0 && status == 0);
  for (int i = 0; i < 2; ++i) {
    bump<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&value, calls, sizeof value));
    EXPECT(value == 11);
    OK(cudaDeviceReset());
  }
}

int main(int argc, char **argv) {
  return run_case(argc, argv, {
    CASE(prints), CASE(prints_by_lane), CASE(no_launch), CASE(assertion), CASE(crash), CASE(sleeps), CASE(deadlock),
    CASE(lacking_call), CASE(texture_object), CASE(lacking_instruction), CASE(three_kernels),
    CASE(fork_and_reset),
  });
}
