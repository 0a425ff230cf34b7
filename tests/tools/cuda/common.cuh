// Each kernel runs on 2 blocks of 64 threads, and each thread has ROOM words for its results.
#include <cstdint>
#include <cstring>

enum { ROOM = 64 };

struct results {
    int *next;

    __device__ explicit results(int *x) : next(x + (blockIdx.x * blockDim.x + threadIdx.x) * ROOM) {}

    template <class T> __device__ results &operator<<(T v) {
        int words[(sizeof v + 3) / 4] = {};
        memcpy(words, &v, sizeof v);
        for (int word : words)
            *next++ = word;
        return *this;
    }

    // The bits of a NaN differ between processors.
    __device__ results &operator<<(float v) {
        return *this << (v != v ? -1 : __float_as_int(v));
    }
    __device__ results &operator<<(double v) {
        return *this << (v != v ? -1LL : __double_as_longlong(v));
    }
};

// Bits that no compiler can foresee.
__device__ inline unsigned scrambled(const int *x, unsigned salt) {
    unsigned n = (blockIdx.x * 64 + threadIdx.x + salt * 131 + unsigned(x[128 * ROOM])) * 2654435761U;
    n = (n ^ n >> 15) * 2246822519U;
    return n ^ n >> 13;
}

#define KERNEL extern "C" __global__ void
