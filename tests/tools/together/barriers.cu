// Each kernel runs as one block of 64 threads. Only in those named `whole_` do all come to each barrier.
#include <cooperative_groups.h>

#define KERNEL extern "C" __global__ void
#define BEGIN                                                                                                \
    __shared__ int s[64];                                                                                    \
    const int t = threadIdx.x;                                                                               \
    const int zero = x[100]

KERNEL lanes_write_and_end(int *x) {
    BEGIN;
    if (t >= 40 + zero) {
        x[t] = -1;
        return;
    }
    s[t] = t;
    __syncthreads();
    x[t] = s[39 - t];
}

KERNEL a_warp_ends(int *x) {
    BEGIN;
    if (t >= 32 + zero)
        return;
    s[t] = t;
    cooperative_groups::this_thread_block().sync();
    x[t] = s[31 - t];
}

KERNEL lanes_skip_to_the_tail(int *x) {
    BEGIN;
    int v = 1;
    if (t < 40 + zero) {
        s[t] = t;
        __syncthreads();
        v = s[39 - t];
    }
    for (int i = 0; i < 3 + zero; i++)
        v = 2 * v + i;
    x[t] = v;
}

KERNEL lanes_end_one_by_one(int *x) {
    BEGIN;
    for (int left = t % 4 + zero; left; left--)
        x[t] += __syncthreads_count(1);
}

KERNEL the_rest_vote(int *x) {
    BEGIN;
    if (t % 2 != zero)
        return;
    x[t] = __syncthreads_and(t % 2 == 0) + 2 * __syncthreads_or(t == 1);
}

// Each thread reads one address, and finds another value there.
KERNEL ends_by_what_a_lock_guards(int *x) {
    while (atomicCAS(x + 101, 0, 1)) {
    }
    __threadfence();
    const int place = x[102]++;
    __threadfence();
    atomicExch(x + 101, 0);
    if (place >= 40)
        return;
    x[place] = __syncthreads_count(1);
}

KERNEL ends_by_its_own_array(int *x) {
    BEGIN;
    int own[9] = {};
    own[t % 2 + zero] = 1;
    if (own[1 + zero])
        return;
    x[t] = __syncthreads_count(1);
}

KERNEL first_all_and_then_some(int *x) {
    BEGIN;
    s[t] = t;
    __syncthreads();
    if (s[63 - t] < 24 + zero)
        return;
    x[t] = __syncthreads_count(1);
}

KERNEL whole_after_a_branch(int *x) {
    BEGIN;
    s[t] = 0;
    for (int i = 0; i < t % 4 + zero; i++)
        atomicAdd(s + t, 1);
    __syncthreads();
    if (t < 40)
        x[t] = s[63 - t];
}

KERNEL whole_by_a_value_in_memory(int *x) {
    BEGIN;
    if (t == 0)
        *s = atomicAdd(x + 101, 1) + 3;
    __syncthreads();
    if (blockIdx.x > zero)
        return;
    for (int i = 0; i < *s; i++)
        x[t] += __syncthreads_count(t < 5);
}

KERNEL whole_by_a_vote(int *x) {
    BEGIN;
    while (__syncthreads_or(x[t] < t % 4 + zero))
        x[t]++;
}
