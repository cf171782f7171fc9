// launches COUNT BATCH: launches a warp on each of two streams in turn, and waits after each batch.
// It then prints the peak memory in KiB of its parent, which is warpwise, and its own.

#include <fstream>
#include <string>
#include <unistd.h>

#include "common.cuh"

long peak(int pid) {
  std::ifstream status("/proc/" + std::to_string(pid) + "/status");
  for (std::string word; status >> word && word != "VmHWM:";) {}
  long kib = 0;
  status >> kib;
  return kib;
}

int main(int, char **argv) {
  int count = std::atoi(argv[1]), batch = std::atoi(argv[2]), *ones = zeros(), *sums[] = {zeros(), zeros()};
  cudaStream_t streams[] = {new_stream(cudaStreamDefault), new_stream(cudaStreamDefault)};
  fill<<<1, 32>>>(ones, 1);
  for (int i = 1; i < count; ++i) {
    add<<<1, 32, 0, streams[i % 2]>>>(sums[i % 2], ones);
    if (i % batch == 0) OK(cudaDeviceSynchronize());
  }
  EXPECT(item(sums[0], 0) + item(sums[1], 0) == count - 1);
  std::printf("%ld %ld\n", peak(getppid()), peak(getpid()));
}
