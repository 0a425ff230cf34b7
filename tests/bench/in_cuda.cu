// Some of the kernels in C, as CUDA would have them.
#include "sizes.h"

#define inline __device__ inline
#include "branching.h"
#undef inline

extern "C" __global__ void saxpy_by_threads(long n, float *y, const float *x) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += 0.5F * x[i];
}

extern "C" __global__ void escape_by_threads(long n, int *steps) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        steps[i] = escape_time(i);
}

extern "C" __global__ void tree_sum(long n, float *sums, const float *x) {
    __shared__ float partial[BLOCK];
    const int thread = threadIdx.x, i = blockIdx.x * blockDim.x + thread;
    partial[thread] = i < n ? x[i] : 0;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        __syncthreads();
    }
    if (thread == 0)
        sums[blockIdx.x] = partial[0];
}

extern "C" __global__ void tiled_matmul(long n, float *c, const float *a, const float *b) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[threadIdx.y][threadIdx.x] = a[y * n + start + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + x];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    c[y * n + x] = sum;
}

extern "C" __global__ void sum_by_first_warp(long n, float *sums, const float *x) {
    __shared__ float partial[BLOCK];
    const int thread = threadIdx.x, i = blockIdx.x * blockDim.x + thread;
    partial[thread] = i < n ? x[i] : 0;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride >= warpSize; stride /= 2) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        __syncthreads();
    }
    if (thread < warpSize) {
        float sum = partial[thread];
        for (int distance = warpSize / 2; distance > 0; distance /= 2)
            sum += __shfl_down_sync(0xffffffff, sum, distance);
        if (thread == 0)
            sums[blockIdx.x] = sum;
    }
}
