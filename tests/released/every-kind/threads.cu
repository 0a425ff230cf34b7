#include <cuda_bf16.h>

extern "C" __global__ void mirror(int *x, __nv_bfloat16 factor) {
    __shared__ int all[64];
    all[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = all[63 - threadIdx.x] * (int)__bfloat162float(factor);
}
