#include <cstdio>

__global__ void fill(int *table) {
  table[threadIdx.x] = threadIdx.x + 1;
}

__global__ void sum(const int *table, int *total) {
  atomicAdd(total, table[threadIdx.x]);
}

int main() {
  int *table, *total;
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMalloc(&table, 64 * sizeof(int));
  cudaMallocManaged(&total, sizeof(int));
  *total = 0;
  fill<<<1, 64, 0, first>>>(table);
  sum<<<1, 64, 0, second>>>(table, total);
  cudaDeviceSynchronize();
  std::printf("%d\n", *total);
}
