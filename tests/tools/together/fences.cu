// Pairs of warps each raise a flag and then read the other's. x[0] counts the passes in which neither saw
// one. A kernel runs as one block of 64 threads.
enum { PASSES = 64 };

template <class Raise> __device__ void race(int *x, Raise raise_and_read) {
    __shared__ int seen[2];
    const int side = threadIdx.x / 32;
    for (int pass = 0; pass < PASSES; pass++) {
        int *flags = x + 16 + 2 * pass;
        if (threadIdx.x % 32 == 0)
            seen[side] = raise_and_read(flags + side, flags + 1 - side);
        __syncthreads();
        if (threadIdx.x == 0)
            x[0] += !seen[0] && !seen[1];
        __syncthreads();
    }
}

#define RACE(name, ...)                                                                                      \
    extern "C" __global__ void name(int *x) {                                                                \
        race(x, [](volatile int *own, volatile int *other) {                                                 \
            *own = 1;                                                                                        \
            __VA_ARGS__;                                                                                     \
            return *other;                                                                                   \
        });                                                                                                  \
    }

RACE(in_block, __threadfence_block())
RACE(on_device, __threadfence())
RACE(in_system, __threadfence_system())
RACE(by_order, __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST))
RACE(too_weak, kp_fence(nullptr, KP_SCOPE_DEVICE))
