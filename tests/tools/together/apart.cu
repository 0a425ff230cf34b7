// The lanes of a mask that meet in two places. Each kernel runs as one block of 64 threads.
#include <cooperative_groups.h>

#define KERNEL extern "C" __global__ void
#define OWN x[threadIdx.x]

KERNEL shuffles(int *x) {
    const int t = int(threadIdx.x);
    if (t & 1)
        OWN = __shfl_xor_sync(~0U, t, 1);
    else
        OWN = __shfl_xor_sync(~0U, 2 * t, x[64] + 1);
}

KERNEL barriers(int *x) {
    __shared__ int s[64];
    const int t = int(threadIdx.x);
    if (t & 1) {
        s[t] = t;
        __syncwarp();
        OWN = s[t ^ 1];
    } else {
        s[t] = 2 * t;
        __syncwarp();
        OWN = s[t ^ 1];
    }
}

__device__ int swap(int v) {
    return __shfl_sync(~0U, v, int(threadIdx.x ^ 1));
}

KERNEL in_a_helper_by_data(int *x) {
    const int t = int(threadIdx.x);
    OWN = t & 1;
    __syncthreads();
    if (OWN) {
        OWN = swap(t);
        return;
    }
    OWN = swap(2 * t);
}

KERNEL one_after_the_other(int *x) {
    const int t = int(threadIdx.x);
    if (t % 2)
        OWN = swap(t);
    if (x[64 + t] == t % 2)
        OWN = swap(2 * t);
}

KERNEL votes_in_a_switch(int *x) {
    switch (threadIdx.x % 32 / 8) {
    case 0: OWN = __popc(__ballot_sync(~0U, 1)); break;
    case 1: OWN = 100 + __popc(__ballot_sync(~0U, 0)); break;
    case 2: return;
    default: OWN = 200 + __popc(__ballot_sync(~0U, threadIdx.x & 1));
    }
}

KERNEL halves_of_a_mask(int *x) {
    const int t = int(threadIdx.x);
    const unsigned few = __ballot_sync(~0U, t % 32 < 24);
    if (t % 32 >= 24)
        return;
    for (int pass = 0; pass < 2; pass++)
        if (t % 32 / 16)
            OWN += __shfl_sync(few, __shfl_xor_sync(0xff0000, t, 1), 0);
        else
            OWN += __shfl_sync(few, -t, 16);
}

KERNEL in_tiles(int *x) {
    const auto tile = cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block());
    const int t = int(threadIdx.x);
    if (tile.thread_rank() & 1)
        OWN = tile.shfl_xor(t, 1);
    else
        OWN = tile.shfl_xor(2 * t, 1);
}

KERNEL by_a_product(int *x) {
    const int t = int(threadIdx.x);
    if ((t + t % 2 * 64) / 64)
        OWN = swap(t);
    else
        OWN = swap(2 * t);
}

KERNEL by_a_segment(int *x) {
    const int t = int(threadIdx.x);
    if (__shfl_sync(~0U, t, 0, 1) % 2)
        OWN = swap(t);
    else
        OWN = swap(2 * t);
}

// In the rest no mask is parted.
KERNEL whole_by_warps(int *x) {
    const int t = int(blockIdx.x * blockDim.x + threadIdx.x);
    if (x[64 + t / warpSize] + (t >> 5))
        OWN = swap(t);
    else if (threadIdx.x < 32)
        OWN = swap(2 * t);
}

KERNEL whole_by_a_vote(int *x) {
    const int t = int(threadIdx.x);
    if (__any_sync(~0U, t == 40))
        OWN = swap(t);
    else if (!__shfl_sync(~0U, t, 0))
        OWN = swap(2 * t);
}

KERNEL whole_by_own_masks(int *x) {
    const int t = int(threadIdx.x);
    const unsigned odd = __ballot_sync(~0U, t & 1);
    if (t & 1)
        OWN = __shfl_sync(odd, t, 1);
    else
        OWN = __shfl_sync(~odd, t, 2);
}

KERNEL whole_by_words(int *x) {
    OWN = int(__shfl_xor_sync(~0U, (long long)threadIdx.x, 1) + __shfl_xor_sync(~0U, 1LL, 2));
}

KERNEL whole_by_one_test(int *x) {
    const bool is_in = int(threadIdx.x) < x[64] + 62;
    if (is_in)
        OWN = swap(int(threadIdx.x));
    x[64 + 1 + threadIdx.x] = 1;
    if (is_in)
        OWN = swap(OWN);
}

// Unless the block's rows are short.
KERNEL whole_by_rows(int *x) {
    const int t = int(threadIdx.y * blockDim.x + threadIdx.x);
    if (threadIdx.y & 1)
        x[t] = __shfl_xor_sync(~0U, t, 16);
    else
        x[t] = __shfl_xor_sync(~0U, 2 * t, 16);
}

KERNEL whole_by_tiles(int *x) {
    const auto tile = cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block());
    const int t = int(threadIdx.x);
    if (t / 4 % 2)
        OWN = tile.shfl_xor(t, 1);
    else
        OWN = tile.shfl_xor(2 * t, 1);
}
