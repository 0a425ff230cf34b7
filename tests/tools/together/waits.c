/* Each kernel runs as one block of 64 threads, of which some wait for others. */
#include <kport/kernel.h>

#define THREAD (int)kp_index(acc, KP_BLOCK_THREADS).x
#define READ(p) kp_atomic_add(acc, p, 0)

/* Threads that are here at once lose a count. */
static void count_alone(kp_acc acc, int *count) {
    kp_fence(acc, KP_SCOPE_DEVICE);
    *count += 1;
    kp_fence(acc, KP_SCOPE_DEVICE);
}

KP_KERNEL void swapped_lock(kp_acc acc, int *x) {
    while (kp_atomic_cas(acc, &x[64], 0, 1)) {
    }
    count_alone(acc, x);
    kp_atomic_exchange(acc, &x[64], 0);
}

typedef struct lock {
    int *word;
} lock;

static bool try_lock(const lock *l) {
    return !__atomic_exchange_n(l->word, 1, __ATOMIC_RELAXED);
}

__attribute__((noinline)) static void take(const lock *l) {
    while (!try_lock(l))
        while (*(volatile int *)l->word) {
        }
}

KP_KERNEL void lock_in_helpers(kp_acc acc, int *x) {
    const lock l = {&x[64]};
    for (int pass = 0; pass < 1 + THREAD % 3; pass++) {
        take(&l);
        count_alone(acc, x);
        kp_atomic_exchange(acc, l.word, 0);
    }
}

KP_KERNEL void lock_with_a_version(kp_acc acc, int *x) {
    for (int seen = 0, expected = -1; seen != expected;) {
        expected = seen & ~1;
        seen = kp_atomic_cas(acc, &x[1], expected, expected | 1);
    }
    count_alone(acc, x);
    kp_atomic_add(acc, &x[1], 1);
}

KP_KERNEL void lock_that_is_read_first(kp_acc acc, int *x) {
    int seen;
    do
        seen = READ(&x[64]);
    while (seen & 1 || kp_atomic_cas(acc, &x[64], seen, seen + 1) != seen);
    count_alone(acc, x);
    kp_atomic_add(acc, &x[64], -1);
}

KP_KERNEL void lock_by_tickets(kp_acc acc, int *x) {
    const int ticket = kp_atomic_add(acc, &x[1], 1);
    while (READ(&x[2]) != ticket) {
    }
    count_alone(acc, x);
    kp_atomic_add(acc, &x[2], 1);
}

KP_KERNEL void semaphore(kp_acc acc, int *x) {
    while (kp_atomic_add(acc, &x[64], 1))
        kp_atomic_sub(acc, &x[64], 1);
    count_alone(acc, x);
    kp_atomic_sub(acc, &x[64], 1);
}

/* The swap succeeds also where it takes nothing. */
KP_KERNEL void semaphore_by_swaps(kp_acc acc, int *x) {
    int seen = 0, used;
    do {
        used = seen;
        seen = kp_atomic_cas(acc, &x[64], used, used ? used : 1);
    } while (seen != used || used);
    count_alone(acc, x);
    kp_atomic_exchange(acc, &x[64], 0);
}

KP_KERNEL void any_of_three_locks(kp_acc acc, int *x) {
    int own = THREAD % 3;
    while (kp_atomic_cas(acc, &x[64 + own], 0, 1))
        own = (own + 1) % 3;
    kp_atomic_add(acc, x, 1);
    kp_atomic_exchange(acc, &x[64 + own], 0);
}

KP_KERNEL void lock_in_shared_memory(kp_acc acc, int *x) {
    KP_SHARED(int, s, 2);
    if (kp_once_per_block(acc))
        s[0] = s[1] = 0;
    kp_sync_block(acc);
    while (kp_atomic_or(acc, s, 4, KP_SCOPE_BLOCK) & 4) {
    }
    count_alone(acc, &s[1]);
    kp_atomic_and(acc, s, ~4, KP_SCOPE_BLOCK);
    kp_sync_block(acc);
    x[THREAD] = s[1];
}

KP_KERNEL void lock_for_each_element(kp_acc acc, int *x) {
    kp_for_elements(i, acc, 200) {
        while (kp_atomic_exchange(acc, &x[64 + i % 2], 1)) {
        }
        count_alone(acc, &x[i % 2]);
        kp_atomic_exchange(acc, &x[64 + i % 2], 0);
    }
}

KP_KERNEL void last_thread_first(kp_acc acc, int *x) {
    const int t = THREAD;
    while (kp_atomic_cas(acc, &x[64], 63 - t, 64 - t) != 63 - t) {
    }
    x[t] = t + 1;
}

KP_KERNEL void chain_of_flags(kp_acc acc, int *x) {
    const int t = THREAD;
    int after = 0;
    while (t < 63 && !(after = READ(&x[t + 1]))) {
    }
    kp_atomic_exchange(acc, &x[t], after + 1);
}

/* As a solver of triangular systems does. */
KP_KERNEL void goes_on_where_ready(kp_acc acc, int *x) {
    const int t = THREAD;
    int sum = 1;
    for (int other = kp_min(t + 2, 63); other > t;) {
        const int value = READ(&x[other]);
        sum = (sum + value) % 1000;
        other -= value != 0;
    }
    kp_atomic_exchange(acc, &x[t], sum | 1);
}

KP_KERNEL void waits_with_a_limit(kp_acc acc, int *x) {
    if (THREAD == 63)
        kp_atomic_exchange(acc, &x[64], 7);
    int seen = 0;
    for (int tries = 0; tries < 100000 && !seen; tries++)
        seen = READ(&x[64]);
    x[THREAD] = seen;
}

KP_KERNEL void waits_by_goto(kp_acc acc, int *x) {
    const int t = THREAD;
    if (t == 63)
        kp_atomic_exchange(acc, &x[64], 1);
    if (t % 2)
        goto look;
rest:
    x[t] = 5;
look:
    if (!READ(&x[64]))
        goto rest;
    x[t] = 9;
}

KP_KERNEL void waits_through_an_array(kp_acc acc, int *x) {
    int seen[8] = {0};
    if (THREAD == 40)
        kp_atomic_exchange(acc, &x[64], 3);
    while (!seen[x[65] & 7])
        seen[x[66] & 7] = READ(&x[64]);
    x[THREAD] = seen[0];
}

KP_KERNEL void waits_with_a_fence(kp_acc acc, int *x) {
    if (THREAD == 33)
        kp_atomic_exchange(acc, &x[64], 4);
    while (!x[64])
        kp_fence(acc, KP_SCOPE_DEVICE);
    x[THREAD] = x[64];
}

/* The barrier must stay shut while the first thread waits. */
KP_KERNEL void waits_before_a_barrier(kp_acc acc, int *x) {
    KP_SHARED(int, got, 1);
    const int t = THREAD;
    for (int pass = 1; pass < 4; pass++) {
        if (t == 0) {
            while (READ(&x[64]) < pass) {
            }
            *got = pass;
        } else if (t == 63) {
            kp_atomic_add(acc, &x[64], 1);
        }
        kp_sync_block(acc);
        x[t] += *got;
        kp_sync_block(acc);
    }
}

/* So must the shuffle. */
KP_KERNEL void lane_waits_for_another_warp(kp_acc acc, int *x) {
    const int t = THREAD;
    int got = 0;
    if (t == 63)
        kp_atomic_exchange(acc, &x[64], 8);
    while (t % 32 == 0 && !got)
        got = READ(&x[64]);
    x[t] = kp_warp_shuffle(acc, got, 0, 32);
}

KP_KERNEL KP_WARP_SIZE(32, 64) void warp_works_under_a_lock(kp_acc acc, int *x) {
    const bool leads = kp_warp_lane(acc) == 0;
    while (leads && kp_atomic_cas(acc, &x[64], 0, 1)) {
    }
    kp_warp_sync(acc);
    kp_fence(acc, KP_SCOPE_DEVICE);
    const int before = *x, lanes = __builtin_popcountll(kp_warp_ballot(acc, before >= 0));
    if (leads) {
        *x = before + lanes;
        kp_fence(acc, KP_SCOPE_DEVICE);
        kp_atomic_exchange(acc, &x[64], 0);
    }
}

KP_KERNEL KP_WARP_SIZE(32, 64) void warp_polls_by_votes(kp_acc acc, int *x) {
    if (THREAD == 63)
        kp_atomic_exchange(acc, &x[64], 1);
    while (!kp_warp_all(acc, READ(&x[64]))) {
    }
    x[THREAD] = 2;
}

KP_KERNEL KP_WARP_SIZE(32, 64) void masked_vote_under_a_lock(kp_acc acc, int *x) {
    while (kp_atomic_cas(acc, &x[64], 0, 1)) {
    }
    if (kp_warp_any_masked(acc, UINT64_C(1) << kp_warp_lane(acc), true))
        count_alone(acc, x);
    kp_atomic_exchange(acc, &x[64], 0);
}

KP_KERNEL void two_locks_in_either_order(kp_acc acc, int *x) {
    int *first = &x[64 + THREAD % 2], *second = &x[65 - THREAD % 2];
    for (;;) {
        if (kp_atomic_cas(acc, first, 0, 1))
            continue;
        if (!kp_atomic_cas(acc, second, 0, 1))
            break;
        kp_atomic_exchange(acc, first, 0);
    }
    count_alone(acc, x);
    kp_atomic_exchange(acc, second, 0);
    kp_atomic_exchange(acc, first, 0);
}

KP_KERNEL void any_slot_with_no_fence(kp_acc acc, int *x) {
    int own = THREAD % 4;
    while (kp_atomic_cas(acc, &x[64 + own], 0, 1))
        own = (own + 1) % 4;
    kp_atomic_add(acc, x, 1);
    kp_atomic_add(acc, &x[64 + own], -1);
}

KP_KERNEL void any_of_four_flags(kp_acc acc, int *x) {
    if (THREAD == 63)
        kp_atomic_add(acc, &x[66], 7);
    int got;
    for (int at = 0; !(got = ((volatile int *)x)[64 + at]);)
        at = (at + 1) % 4;
    x[THREAD] = got;
}

KP_KERNEL void lock_by_an_add(kp_acc acc, int *x) {
    while (kp_atomic_add(acc, x + 64, 1) >= 1) {
    }
    kp_fence(acc, KP_SCOPE_BLOCK);
    *x += 1;
    kp_fence(acc, KP_SCOPE_BLOCK);
    kp_atomic_exchange(acc, x + 64, 0);
}

KP_KERNEL void lock_by_a_subtraction(kp_acc acc, int *x) {
    while (kp_atomic_sub(acc, x + 64, 1) < 0) {
    }
    kp_atomic_add(acc, x, 1);
    *(volatile int *)(x + 64) = 0;
}

KP_KERNEL void slot_given_back_by_a_swap(kp_acc acc, int *x) {
    const int own = THREAD + 1;
    int slot = own % 4;
    while (kp_atomic_cas(acc, x + 64 + slot, 0, own))
        slot = (slot + 1) % 4;
    kp_atomic_add(acc, x, 1);
    kp_atomic_cas(acc, x + 64 + slot, own, 0);
}

KP_KERNEL void slot_given_back_by_an_add(kp_acc acc, int *x) {
    const int own = THREAD + 1;
    int slot = own % 4;
    while (kp_atomic_cas(acc, x + 64 + slot, 0, own))
        slot = (slot + 1) % 4;
    kp_atomic_add(acc, x, 1);
    kp_atomic_add(acc, x + 64 + slot, -own);
}

KP_KERNEL void any_flag_set_by_a_swap(kp_acc acc, int *x) {
    int flag = 0;
    if (THREAD == 63)
        kp_atomic_cas(acc, x + 64 + 3, 0, 1);
    while (!((volatile int *)x)[64 + flag])
        flag = (flag + 1) % 5;
    x[THREAD] = flag;
}

KP_KERNEL void follows_links_to_come(kp_acc acc, int *x) {
    volatile int *links = x + 64;
    if (THREAD > 60)
        links[63 - THREAD] = 64 - THREAD;
    int at = 0;
    while (at != 3)
        at = links[at];
    x[THREAD] = at;
}

KP_KERNEL void waits_for_a_struct(kp_acc acc, int *x) {
    typedef struct letter {
        int is_sent, words[5];
    } letter;
    volatile letter *box = (volatile letter *)(x + 64);
    letter seen;
    if (THREAD == 63)
        *box = (letter){1, {0}};
    do
        seen = *box;
    while (!seen.is_sent);
    x[THREAD] = seen.is_sent;
}

KP_KERNEL void arrives_and_looks_by_one_add(kp_acc acc, int *x) {
    int count = 0;
    for (int step = 1; count < 64; step = 0)
        count = kp_atomic_add(acc, x + 64, step);
    x[THREAD] = count;
}
