// Declarations, indices, types, barriers and atomics.
#include "common.cuh"

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__constant__ int weights[4] = {3, 5, 7, 11};
__device__ int start = 40;
static __device__ const float halves[] = {0.5F, 1.5F};

struct __align__(32) wide {
    int n;
};

__host__ __device__ __forceinline__ int both(const int *__restrict__ p) {
    return p[1];
}

KERNEL __launch_bounds__(64, 2) places(int *x) {
    const dim3 size = blockDim;
    const uint3 at = threadIdx;
    const int gridDim = 9;
    results(x) << at.x << at.y << threadIdx.z << blockIdx.x << size.x << size.z << ::gridDim.x << ::gridDim.y
               << gridDim << warpSize << weights[at.x % 4] + start << halves[at.x % 2] << both(weights)
               << int(alignof(wide));
}

KERNEL for_later_cards(int *x) {
#if __CUDA_ARCH__ >= 750
    results(x) << 1;
#endif
}

template <class... Types> __device__ void layouts(results &out) {
    for (int each : {int(sizeof(Types) * 100 + alignof(Types))...})
        out << each;
}

#define FAMILY(name) name##1, name##2, name##3, name##4

KERNEL types(int *x) {
    results out(x);
    layouts<FAMILY(char), FAMILY(uchar), FAMILY(short), FAMILY(ushort), FAMILY(int), FAMILY(uint),
            FAMILY(long), FAMILY(ulong), FAMILY(longlong), FAMILY(ulonglong), FAMILY(float), FAMILY(double)>(
        out);
    layouts<dim3, __half, __half2, __nv_bfloat16, __nv_bfloat162, cuComplex, cuDoubleComplex>(out);
    out << make_uchar4(1, 2, 3, threadIdx.x) << make_int3(4, 5, 6) << dim3(7).y;
}

template <class T> __device__ T from_neighbour(T v) {
    __shared__ T slots[64];
    slots[threadIdx.x] = v;
    __syncthreads();
    v = slots[threadIdx.x ^ 33];
    __syncthreads();
    return v;
}

struct with_constructor {
    __device__ with_constructor() {}
    int n;
};

__shared__ int outside_functions;

KERNEL shared_memory(int *x) {
    static __shared__ float4 tile[8][8];
    __shared__ alignas(16) with_constructor made[64];
    extern __shared__ int dynamic[];
    extern __shared__ __align__(8) unsigned char same_bytes[];
    const unsigned t = threadIdx.x;
    tile[t / 8][t % 8] = make_float4(0, 0, 0, float(t));
    dynamic[t] = made[t].n = int(t + blockIdx.x);
    if (t == 5)
        outside_functions = 55;
    __syncthreads();
    auto later = [=] { return dynamic[63 - t] + made[63 - t].n; };
    results(x) << tile[t % 8][t / 8].w << later() << int(same_bytes[4 * (t ^ 1)]) << outside_functions
               << from_neighbour(t) << from_neighbour(0.5 * t);
}

KERNEL votes_after_a_return(int *x) {
    if (threadIdx.x >= 32 * (blockIdx.x + 1))
        return;
    results(x) << __syncthreads_count(threadIdx.x % 3) << !!__syncthreads_and(threadIdx.x < 40)
               << !!__syncthreads_or(threadIdx.x == 40);
}

KERNEL atomics(int *x) {
    __shared__ int counts[8];
    __shared__ unsigned wrapped[2];
    __shared__ float real;
    const int t = int(threadIdx.x), own = int(scrambled(x, 1));
    if (t < 8)
        counts[t] = 0, wrapped[t % 2] = 0, real = 0;
    __syncthreads();
    atomicAdd(counts, t), atomicSub_block(counts + 1, 2), atomicMin(counts + 2, own),
        atomicMax_system(counts + 3, own);
    atomicOr(counts + 4, 1 << t % 20), atomicXor(counts + 5, own), atomicCAS(counts + 6, 0, 9),
        atomicExch(counts + 7, 4);
    atomicInc(wrapped, 9), atomicDec(wrapped + 1, 9), atomicAdd(&real, 0.25F);
    int *all = x + 32;
    atomicAdd((unsigned long long *)all, 1ULL << 31), atomicMin((long long *)all + 1, own * 1000LL),
        atomicAdd((double *)all + 2, 0.5);
    atomicAdd((__half *)(all + 6) + t % 2, __half(0.5F)),
        atomicAdd((__half2 *)(all + 7), __floats2half2_rn(1, 2));
    atomicCAS((unsigned short *)(all + 8) + 1, (unsigned short)0, (unsigned short)7), atomicAnd(all + 9, own);
    __threadfence_block(), __threadfence(), __threadfence_system();
    __syncthreads();
    results(x) << counts[t % 8] << wrapped[t % 2] << real;
}

int main() {
    int *x;
    cudaMalloc(&x, 1 << 20);
    places<<<2, 64>>>(x);
    return cudaDeviceSynchronize();
}

// nvcc lets pointers of any two types name the same memory.
KERNEL punned(int *x) {
    int *own = results(x).next;
    const int zero = x[128 * ROOM];
    own[0] = 1;
    reinterpret_cast<float *>(own)[zero] = 2;
    own[1] = own[0];
    own[2] = 3;
    reinterpret_cast<short *>(own)[4 + zero] = 4;
    own[3] = own[2];
}

KERNEL wide_copies(int *x) {
    struct eight {
        int4 low, high;
    };
    __shared__ eight staged[64];
    auto *own = reinterpret_cast<eight *>(results(x).next);
    for (unsigned n = 0; n < 8; n++)
        results(x).next[n] = int(scrambled(x, n));
    staged[threadIdx.x] = own[0];
    __syncthreads();
    own[1] = staged[63 - threadIdx.x];
    own[2].high = staged[threadIdx.x ^ 1].low;
    // Only the source is aligned to 16 bytes.
    __shared__ int words[64 * 6];
    memcpy(&words[6 * threadIdx.x + 1], &own[1].low, sizeof(int4));
    __syncthreads();
    own[2].low.x = words[6 * (threadIdx.x ^ 1) + 1 + threadIdx.x % 4];
}

#pragma clang diagnostic ignored "-Wreturn-type"
#pragma clang diagnostic ignored "-Wsometimes-uninitialized"

__device__ int ends_without_a_value(int *own) {
    *own = 7;
}

__device__ int drawn_by_the_first_lane(int *counter) {
    int ticket;
    if (threadIdx.x % 32 == 0)
        ticket = atomicAdd(counter, 5) + 1;
    return ticket;
}

KERNEL what_cpp_leaves_undefined(int *x) {
    const unsigned bits = scrambled(x, 4), far = threadIdx.x + unsigned(x[128 * ROOM]);
    int *own = results(x).next;
    ends_without_a_value(own + 20);
    results(x) << (bits >> far) << (bits << far) << (int(bits) >> far) << (bits * 77777ULL << 2 * far)
               << __shfl_sync(~0U, drawn_by_the_first_lane(own + 21), 0);
}
