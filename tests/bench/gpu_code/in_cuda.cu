// kernels.h, in CUDA. Both nvcc and kportcc compile it.
#include <cuda_fp16.h>

#define KERNEL(name, ...) extern "C" __global__ void name(__VA_ARGS__)
#define KERNEL_2D KERNEL
#define CONSTANT __constant__
#define TABLE static __constant__ const
#define SHARED(type, name, count) __shared__ type name[count]
#define HALF __half
#define restrict __restrict__

#define THREAD(axis) ((int)threadIdx.axis)
#define THREADS(axis) ((int)blockDim.axis)
#define BLOCK(axis) ((int)blockIdx.axis)
#define GRID_THREAD(axis) ((int)(blockIdx.axis * blockDim.axis + threadIdx.axis))
#define EACH(i, n)                                                                                           \
    for (long i = blockIdx.x * (long)blockDim.x + threadIdx.x; i < (n); i += (long)gridDim.x * blockDim.x)

#define SYNC() __syncthreads()
#define ATOMIC_ADD atomicAdd
#define ATOMIC_MAX atomicMax
#define ATOMIC_INC atomicInc
#define BALLOT(predicate) __ballot_sync(~0U, predicate)
#define SHUFFLE(v, lane) __shfl_sync(~0U, v, lane)
#define SHUFFLE_UP(v, n) __shfl_up_sync(~0U, v, n)
#define SHUFFLE_DOWN(v, n) __shfl_down_sync(~0U, v, n)
#define SHUFFLE_XOR(v, n) __shfl_xor_sync(~0U, v, n)
#define COUNT_BITS __popc

#include "kernels.h"
