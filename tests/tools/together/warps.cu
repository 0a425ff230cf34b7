// What CUDA sources count on in a warp. Each kernel runs as one block of 64 threads, or as `partial`'s 40.
#include <cooperative_groups.h>

#define KERNEL extern "C" __global__ void
#define OWN x[threadIdx.x]

KERNEL outside_the_mask(int *x) {
    const unsigned few = __ballot_sync(~0U, threadIdx.x % 32 < 8);
    double sum = 3;
    if (threadIdx.x % 32 < 8)
        for (int apart = 16; apart; apart /= 2)
            sum += __shfl_down_sync(few, sum, apart);
    OWN = int(sum);
}

KERNEL ended(int *x) {
    if (threadIdx.x >= 40)
        return;
    OWN = __shfl_down_sync(~0U, 1, 4) + 10 * __shfl_sync(~0U, 1, 20) + 100 * __shfl_xor_sync(~0U, 1, 8);
}

KERNEL partial(int *x) {
    OWN = __shfl_down_sync(~0U, 1, 4) + 10 * __shfl_sync(~0U, 1, 20) + 100 * __shfl_xor_sync(~0U, 1, 8);
}

enum small : char { SEVENTY = 70 };

KERNEL narrow_types(int *x) {
    auto votes = __shfl_xor_sync(~0U, threadIdx.x < 99, 1);
    votes += votes;
    auto letter = __shfl_up_sync(~0U, (unsigned char)200, 1);
    letter += letter;
    auto named = __shfl_sync(~0U, SEVENTY, 1);
    named += named;
    OWN = votes + letter + named;
}

__device__ int get(volatile int *s, unsigned i) {
    return s[i];
}

__device__ void put(volatile int *s, unsigned i, int v) {
    s[i] = v;
}

KERNEL volatile_in_helpers(int *x) {
    __shared__ int s[128];
    const unsigned t = threadIdx.x, own = t + (t & 32);
    s[own] = int(t), s[own + 32] = 0;
    __syncthreads();
    for (unsigned apart = 16; apart; apart /= 2)
        put(s, own, get(s, own) + get(s, own + apart));
    OWN = get(s, own & 64);
}

KERNEL volatile_from_the_last_lane(int *x) {
    __shared__ volatile int s[2];
    const int t = int(threadIdx.x);
    for (int pass = 1; pass < 3; pass++) {
        if (t % 32 == 31 && x[64] == 0)
            s[t / 32] = t * pass;
        OWN += s[t / 32];
    }
}

KERNEL volatile_scan_in_branches(int *x) {
    __shared__ volatile int s[64];
    const unsigned t = threadIdx.x;
    s[t] = 1;
    for (unsigned apart = 1; apart < 32; apart *= 2)
        if (t % 32 >= apart)
            s[t] += s[t - apart];
    OWN = s[t];
}

KERNEL volatile_job_for_a_warp(int *x) {
    __shared__ volatile int jobs[2];
    for (;;) {
        if (threadIdx.x % 32 == 0)
            jobs[threadIdx.x / 32] = atomicAdd(x + 64, 1);
        const int job = jobs[threadIdx.x / 32];
        if (job >= 10)
            break;
        atomicAdd(x + job, 1);
    }
}

KERNEL volatile_until_settled(int *x) {
    __shared__ volatile int s[64];
    const unsigned t = threadIdx.x;
    s[t] = int(t % 32);
    while (s[t])
        s[t] = s[t - 1];
    s[t] = int(t);
    OWN = s[t ^ 31];
}

KERNEL volatile_turns_by_a_tag(int *x) {
    __shared__ volatile int tags[2], sums[2];
    const int t = int(threadIdx.x), warp = t / 32;
    sums[warp] = 0;
    for (bool is_pending = true; is_pending;) {
        tags[warp] = t;
        if (tags[warp] == t) {
            sums[warp] += t;
            is_pending = false;
        }
    }
    __syncthreads();
    OWN = sums[warp];
}

KERNEL active_after_a_branch(int *x) {
    if (threadIdx.x % 3 == 0)
        OWN = __popc(__activemask());
    OWN += 100 * __popc(__activemask());
}

// Neither may wait for the lanes that want the lock.
KERNEL volatile_and_active_under_a_lock(int *x) {
    __shared__ volatile int count;
    count = 0;
    __syncthreads();
    while (atomicCAS(x + 64, 0, 1)) {
    }
    __threadfence();
    count += int(cooperative_groups::coalesced_threads().size());
    __threadfence();
    atomicExch(x + 64, 0);
    __syncthreads();
    OWN = count;
}

KERNEL lock_of_16_bits(int *x) {
    auto *lock = (unsigned short *)(x + 64) + 1;
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    *x += 1;
    __threadfence();
    atomicCAS(lock, 1, 0);
}

KERNEL volatile_in_device_memory(int *x) {
    const unsigned t = threadIdx.x;
    volatile int *own = x + 64 + t + (t & 32) / 2;
    *own = int(t);
    for (unsigned apart = 16; apart; apart /= 2)
        if (t % 32 < 16)
            *own += own[apart];
    OWN = *(own - t % 32);
}

KERNEL volatile_word_for_a_warp(int *x) {
    volatile int *word = x + 64 + threadIdx.x / 32;
    if (threadIdx.x % 32 == 31)
        *word = int(threadIdx.x);
    OWN = *word;
}

__device__ volatile int solved[2];

// A triangular solve: each warp waits for the rows before its own, and then sums in step.
KERNEL volatile_sum_after_a_wait(int *x) {
    __shared__ volatile int s[64];
    const unsigned t = threadIdx.x, lane = t % 32, row = 1 - t / 32;
    int part = 1;
    if (lane < 3 * row) {
        while (!solved[lane / 3]) {
        }
        part = solved[lane / 3];
    }
    s[t] = part;
    if (lane < 16)
        for (unsigned apart = 16; apart; apart /= 2)
            s[t] += s[t + apart];
    if (lane == 0)
        solved[row] = s[t];
    OWN = s[t - lane];
}

KERNEL volatile_sum_after_a_turn(int *x) {
    __shared__ volatile int s[64];
    volatile int *turn = x + 64;
    const unsigned t = threadIdx.x, lane = t % 32;
    int part = 1;
    if (lane == 0) {
        while (*turn != int(1 - t / 32)) {
        }
        part = 1 + *turn;
    }
    s[t] = part;
    if (lane < 16)
        for (unsigned apart = 16; apart; apart /= 2)
            s[t] += s[t + apart];
    if (lane == 0)
        *turn = 1;
    OWN = s[t - lane];
}

// In these two, a lane waits for one that has gone on.
KERNEL volatile_chain_of_lanes(int *x) {
    __shared__ volatile int s[65];
    int *done = x + 64;
    const unsigned t = threadIdx.x;
    s[t] = 0;
    __syncthreads();
    while (t && !atomicAdd(done + t - 1, 0)) {
    }
    __threadfence();
    s[t + 1] = s[t] + 1;
    OWN = s[t + 1];
    __threadfence();
    atomicExch(done + t, 1);
}

KERNEL volatile_turns_of_lanes(int *x) {
    __shared__ volatile int count;
    int *turn = x + 64;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    while (atomicAdd(turn, 0) != int(threadIdx.x)) {
    }
    __threadfence();
    OWN = count += 1;
    __threadfence();
    atomicAdd(turn, 1);
}

KERNEL two_locks_and_a_vote(int *x) {
    int *first = x + 64 + __shfl_xor_sync(~0U, threadIdx.x % 2, 1), *second = x + 64 + threadIdx.x % 2;
    for (bool is_done = false; !is_done;)
        if (!atomicCAS(first, 0, 1)) {
            if (!atomicCAS(second, 0, 1)) {
                __threadfence();
                *x += 1;
                is_done = true;
                __threadfence();
                atomicExch(second, 0);
            }
            atomicExch(first, 0);
        }
}

// Not allowed, but found in published scans.
KERNEL vote_of_the_lanes_below(int *x) {
    if (threadIdx.x < 60)
        OWN = __popc(__ballot_sync((1U << threadIdx.x % 32) - 1, threadIdx.x % 3 == 0));
    __syncthreads();
}

KERNEL lock_with_orders(int *__restrict__ x) {
    int *lock = x + 64;
    for (int open = 0; !__nv_atomic_compare_exchange_n(lock, &open, 1, true, __NV_ATOMIC_ACQUIRE,
                                                       __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);)
        open = 0;
    x[0] += 1;
    __nv_atomic_store_n(lock, 0, __NV_ATOMIC_RELEASE);
    __nv_atomic_add((float *)x + 65, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
    __nv_atomic_max(x + 2, threadIdx.x, __NV_ATOMIC_RELAXED);
    __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST);
    while (__nv_atomic_load_n((const float *)x + 65, __NV_ATOMIC_ACQUIRE) < 64) {
    }
    __nv_atomic_exchange_n(x + 1, x[0], __NV_ATOMIC_RELAXED);
}

KERNEL volatile_gather(int *x) {
    volatile int *v = x + 64;
    OWN = threadIdx.x ^ 31;
    __syncthreads();
    v[threadIdx.x] = int(threadIdx.x) + 1;
    OWN = v[OWN];
}

KERNEL volatile_word_from_a_voted_lane(int *x) {
    const int lane = threadIdx.x % 32, first = threadIdx.x - lane;
    volatile int *word = x + 64 + first;
    if (lane == 31 - __clz(__ballot_sync(~0U, OWN + lane < 20)))
        *word = first + lane;
    OWN = *word;
}

KERNEL volatile_only_to_read(int *x) {
    __shared__ int s[64];
    s[threadIdx.x] = 0;
    __syncthreads();
    const int before = ((volatile int *)s)[threadIdx.x | 31];
    atomicAdd(s + (threadIdx.x | 31), 1);
    OWN = ((volatile int *)s)[threadIdx.x | 31] - before;
}

KERNEL volatile_only_to_write(int *x) {
    __shared__ int s[64];
    ((volatile int *)s)[threadIdx.x] = int(threadIdx.x);
    OWN = s[threadIdx.x ^ 31];
}

KERNEL volatile_after_a_lock(int *x) {
    __shared__ volatile int s[64];
    __shared__ int lock;
    if (threadIdx.x == 0)
        lock = 0;
    __syncthreads();
    for (int pass = 0; pass < 2; pass++) {
        while (atomicCAS(&lock, 0, 1)) {
        }
        atomicExch(&lock, 0);
        s[threadIdx.x] = int(threadIdx.x) + pass;
        OWN += s[threadIdx.x ^ 31];
    }
}

KERNEL volatile_under_a_lock_for_the_warp(int *x) {
    volatile int *v = x + 96;
    const unsigned lane = threadIdx.x % 32;
    if (lane == 0)
        while (atomicCAS(x + 64, 0, 1)) {
        }
    const int seen = v[lane];
    v[lane ^ 31] = seen + 1;
    __threadfence();
    if (lane == 0)
        atomicExch(x + 64, 0);
    __syncthreads();
    OWN = x[96 + lane];
}

KERNEL lock_for_each_tile(int *x) {
    const auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
    if (tile.thread_rank() == 0)
        while (atomicCAS(x + 64, 0, 1)) {
        }
    tile.sync();
    x[tile.thread_rank()]++;
    __threadfence();
    tile.sync();
    if (tile.thread_rank() == 0)
        atomicExch(x + 64, 0);
}

KERNEL fences_between_steps(int *x) {
    __shared__ int s[64];
    const unsigned t = threadIdx.x;
    s[t] = int(t);
    for (unsigned apart = 16; apart; apart /= 2) {
        __threadfence_block();
        if (t % 32 < apart)
            s[t] += s[t + apart];
    }
    __threadfence_block();
    OWN = s[t & 32];
}
