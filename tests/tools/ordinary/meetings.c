/* Threads that end early, and warps that go their own ways. Each kernel runs as one block of 64 threads. */
#include <kport/kernel.h>

#define THREAD (int)kp_index(acc, KP_BLOCK_THREADS).x

KP_KERNEL void early_return(kp_acc acc, int *x) {
    KP_SHARED(int, s, 64);
    int t = THREAD, n = x[127] + 37;
    if (t >= n)
        return;
    s[t] = t + 1;
    kp_sync_block(acc);
    x[t] = s[n - 1 - t];
}

KP_KERNEL void writes_on_its_way_out(kp_acc acc, int *x) {
    KP_SHARED(int, s, 64);
    int t = THREAD;
    for (int round = 0; round < x[127] + 3; round++) {
        if (t % 4 == round + 1) {
            s[t] = 100 * t;
            return;
        }
        kp_sync_block(acc);
        if (t % 4 == 0)
            x[t] += s[t + round + 1];
        kp_sync_block(acc);
    }
}

KP_KERNEL void ended_threads_have_no_vote(kp_acc acc, int *x) {
    int t = THREAD;
    if (t < 5 || t > 50)
        return;
    x[t] = kp_sync_block_count(acc, t % 2) * 100 + kp_sync_block_and(acc, t >= 5) * 10 +
           kp_sync_block_or(acc, t == 0);
}

KP_KERNEL KP_WARP_SIZE(32) void first_warp_only(kp_acc acc, int *x) {
    int t = THREAD;
    if (t < 32)
        x[t] = kp_warp_shuffle_xor(acc, t, 1);
}

KP_KERNEL KP_WARP_SIZE(32) void warps_take_their_time(kp_acc acc, int *x) {
    KP_SHARED(int, s, 64);
    int t = THREAD, v = t;
    for (int k = 0; k < 1 + t / 32 * 2; k++)
        v += kp_warp_shuffle_xor(acc, v, 1 << k);
    s[t] = v;
    kp_sync_block(acc);
    x[t] = s[63 - t];
}

KP_KERNEL KP_WARP_SIZE(32, 64) void ended_lanes(kp_acc acc, int *x) {
    int t = THREAD;
    if (t % 4 == 3)
        return;
    x[t] = kp_warp_shuffle_xor(acc, t, 1) * 1000 +
           (int)(kp_warp_active_mask(acc) & 0xff) * kp_warp_all(acc, t % 4 < 3);
}

KP_KERNEL void barrier_under_a_branch_in_a_loop(kp_acc acc, int *x) {
    int a = x[127] + 2, b = x[127] + 1, *o = x + THREAD;
    for (int k = 0; k < a; k++) {
        *o += 1;
        if (b)
            kp_sync_block(acc);
        *o += 100;
    }
}

/* Some threads leave by one exit and some by the other, and only a constant tells which. */
static int way_out(int t, int *steps, int n) {
    int i = 0;
    do {
        steps[t] += i;
        if (i * i > n)
            return 2;
        steps[t] -= steps[-1] + i;
    } while (i++ != t);
    return 1;
}

KP_KERNEL void two_ways_out_of_a_loop(kp_acc acc, int *x) {
    kp_atomic_add(acc, x, way_out(THREAD, x + 64, (int)kp_extent(acc, KP_BLOCK_THREADS).x));
}

KP_KERNEL void return_from_a_loop(kp_acc acc, int *x) {
    KP_SHARED(int, s, 64);
    int t = THREAD;
    s[t] = 0;
    for (int i = 0; i < x[127] + 3; i++) {
        s[t] += t;
        if (t % 4 == i + 1)
            return;
        s[t] += 100;
    }
    kp_sync_block(acc);
    x[t] = s[t + 1] + s[t + 3];
}

KP_KERNEL void return_after_a_barrier_in_a_branch(kp_acc acc, int *x) {
    KP_SHARED(int, s, 64);
    int t = THREAD, mirrored = 1;
    if (!x[127]) {
        s[t] = t;
        kp_sync_block(acc);
        mirrored = s[63 - t];
        if (t >= 40)
            return;
    }
    x[t] = mirrored;
}

KP_KERNEL void value_outlives_a_loop(kp_acc acc, int *x) {
    int t = THREAD, before = x[t], passes = x[127] + 3;
    for (int i = 0; i < passes; i++)
        x[t] = x[t] * x[t] + 1;
    x[t] += before;
}

KP_KERNEL void barrier_on_one_side_and_return_on_the_other(kp_acc acc, int *x) {
    int t = THREAD;
    if (x[127]) {
        kp_sync_block(acc);
    } else {
        x[t] = 1;
        if (t % 2)
            return;
    }
    x[t] += 10;
}

KP_KERNEL void index_after_a_barrier_in_a_branch(kp_acc acc, int *x) {
    x[THREAD] = 1;
    kp_sync_block(acc);
    if (!x[127])
        kp_sync_block(acc);
    x[kp_index(acc, KP_GRID_THREADS).x] += 2;
}

KP_KERNEL void return_in_a_branch_between_barriers(kp_acc acc, int *x) {
    KP_SHARED(int, last, 1);
    int t = THREAD;
    if (t == 0)
        *last = 0;
    kp_sync_block(acc);
    if (t < x[127] + 2) {
        if (t >= x[126] + 2)
            return;
        kp_atomic_max(acc, last, t);
    }
    kp_sync_block(acc);
    x[t] = *last;
}

/* NOLINTBEGIN(clang-analyzer-core.*,clang-diagnostic-sometimes-uninitialized): only some threads set these.
 */
KP_KERNEL KP_WARP_SIZE(32) void set_by_one_lane(kp_acc acc, int *x) {
    int t = THREAD, first;
    if (t % 32 == 0)
        first = kp_atomic_add(acc, x + 64 + t / 32, 1) + t;
    x[t] = kp_warp_shuffle(acc, first, 0);
}

static int drawn_if(kp_acc acc, bool draws, int *counter) {
    int ticket;
    if (draws)
        ticket = kp_atomic_add(acc, counter, 1);
    return ticket;
}

static float root_if(bool is_set, float v) {
    return is_set ? sqrtf(v) : 9;
}

KP_KERNEL void unset_values_cross_calls(kp_acc acc, int *x) {
    int t = THREAD, ticket = drawn_if(acc, t == 5, x + 64);
    float v;
    if (t == 7)
        v = (float)kp_atomic_add(acc, x + 65, 1) + 16;
    const float power = powf(v, 1.5F);
    x[t] = t == 5 ? ticket + 50 : (int)root_if(t == 7, v) + (t == 7 ? (int)(power + 0.5F) : 0);
}
/* NOLINTEND(clang-analyzer-core.*,clang-diagnostic-sometimes-uninitialized) */
