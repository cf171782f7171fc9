// The fat binaries beside this file are `nvcc -fatbin kernel.cu`, of nvcc 13.0 unless named, with:
//   zstd          -gencode arch=compute_90,code=compute_90 -gencode arch=compute_90a,code=compute_90a
//   lz4           -compress-mode=speed -gencode arch=compute_75,code=compute_75 -gencode arch=compute_80,code=compute_80 -gencode arch=compute_100,code=compute_100
//   plain         -no-compress -gencode arch=compute_120,code=compute_120 -gencode arch=compute_100,code=compute_100
//   machine_code  -gencode arch=compute_80,code=sm_80
//   nvcc12        -arch=sm_75, of nvcc 12.6
// The cubin is `nvcc -cubin -lineinfo -arch=sm_90 kernel.cu`.
#line 1 "/kernel.cu"
extern "C" __global__ void one(int *to) { *to = 1; }
