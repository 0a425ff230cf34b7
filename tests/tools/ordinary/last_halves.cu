// Atomics on 16 bits that fill half of a last word. Each kernel has 64 threads, and counts them.
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void

__device__ void count_in(__half *sum, int *x) {
    if (!threadIdx.x)
        *sum = 0;
    __syncthreads();
    atomicAdd(sum, __half(1));
    __syncthreads();
    x[threadIdx.x] = *sum;
}

KERNEL in_an_array(int *x) {
    __shared__ __half sums[3];
    count_in(sums + 2 + x[64], x);
}

KERNEL in_one_variable(int *x) {
    __shared__ __half sum;
    count_in(&sum, x);
}

// It gets six bytes.
KERNEL in_dynamic_memory(int *x) {
    extern __shared__ __half given[];
    count_in(given + 2, x);
}

__device__ __half totals[3];

KERNEL in_a_device_variable(int *x) {
    count_in(totals + 2, x);
}

// The other half of the word is written meanwhile, which is no race.
KERNEL beside_a_plain_store(int *x) {
    __shared__ unsigned short pair[2];
    if (!threadIdx.x)
        pair[1] = 0;
    __syncthreads();
    if (threadIdx.x == 40)
        pair[0] = 60;
    atomicCAS(pair + 1, (unsigned short)0, (unsigned short)4);
    __syncthreads();
    x[threadIdx.x] = pair[0] + pair[1];
}
