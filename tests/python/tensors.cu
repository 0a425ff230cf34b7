#include <cuda_bf16.h>
#include <torch/extension.h>

__global__ void row_sums(const torch::PackedTensorAccessor32<float, 2, torch::RestrictPtrTraits> x,
                         torch::PackedTensorAccessor64<float, 1> sums) {
    float sum = 0;
    for (int column = 0; column < x.size(1); column++)
        sum += x[threadIdx.x][column];
    sums[threadIdx.x] = sum;
}

__global__ void scale(__nv_bfloat16 *x, __nv_bfloat16 by) {
    x[threadIdx.x] = x[threadIdx.x] * by;
}

__global__ void swap_halves(__nv_bfloat162 *x) {
    x[threadIdx.x] = __lowhigh2highlow(x[threadIdx.x]);
}

extern __shared__ int staged[];

__global__ void rotate(int *x) {
    staged[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = staged[(threadIdx.x + 1) % blockDim.x];
}
