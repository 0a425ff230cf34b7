#include "types.h"

#include <kport/kernel.h>

static int thread_of(kp_acc acc) {
    return (int)kp_index(acc, KP_BLOCK_THREADS).x;
}

static int threads_of(kp_acc acc) {
    return (int)kp_extent(acc, KP_BLOCK_THREADS).x;
}

KP_KERNEL void tree_sum(kp_acc acc, kp_idx n, const int *__restrict x, int *__restrict total) {
    KP_SHARED(int, partial, 1024);
    int own = 0, thread = thread_of(acc);
    kp_for_elements(i, acc, n)
        own += x[i];
    partial[thread] = own;
    for (int stride = 512; stride > 0; stride /= 2) {
        kp_sync_block(acc);
        if (thread < stride && thread + stride < threads_of(acc))
            partial[thread] += partial[thread + stride];
    }
    if (kp_once_per_block(acc))
        kp_atomic_add(acc, total, partial[0]);
}

KP_KERNEL_2D void transpose(kp_acc acc, kp_vec size, const int *__restrict from, int *__restrict to) {
    KP_SHARED(int[16], tile, 16);
    kp_for_groups_y(row, acc, size.y)
        kp_for_groups_x(column, acc, size.x) {
            kp_for_group_elements_y(y, acc, row, size.y)
                kp_for_group_elements_x(x, acc, column, size.x)
                    tile[y.local][x.local] = from[y.global * size.x + x.global];
            kp_sync_block(acc);
            kp_for_group_elements_y(y, acc, column, size.x)
                kp_for_group_elements_x(x, acc, row, size.y)
                    to[y.global * size.y + x.global] = tile[x.local][y.local];
            kp_sync_block(acc);
        }
}

typedef struct page {
    _Alignas(256) unsigned char bytes[256];
} page;

KP_KERNEL void shared_layout(kp_acc acc, int dynamic_bytes, int *wrong) {
    KP_SHARED(unsigned char, byte, 1);
    KP_SHARED(page, aligned, 1);
    unsigned char *dynamic = (unsigned char *)kp_shared_dynamic(acc);
    if (kp_once_per_block(acc))
        *byte = 1;
    kp_for_independent_group_elements(i, acc, 256)
        aligned->bytes[i] = 2;
    kp_for_independent_group_elements(i, acc, dynamic_bytes)
        dynamic[i] = 3;
    kp_sync_block(acc);
    /* Through volatile, or the compiler would answer from the declarations. */
    volatile uintptr_t addresses[] = {(uintptr_t)aligned, (uintptr_t)dynamic};
    int faults = (*byte != 1) + (addresses[0] % 256 != 0) + (addresses[1] % 256 != 0);
    for (int i = 0; i < 256; i++)
        faults += aligned->bytes[i] != 2;
    kp_for_independent_group_elements(i, acc, dynamic_bytes)
        faults += dynamic[dynamic_bytes - 1 - i] != 3;
    kp_atomic_add(acc, &wrong[0], faults);
    kp_atomic_add(acc, &wrong[1], 1);
}

static int pass_on(kp_acc acc, int *__restrict cell, int value) {
    int before = *cell;
    kp_sync_block(acc);
    if (thread_of(acc) == threads_of(acc) - 1)
        *cell = value;
    kp_sync_block(acc);
    return *cell - before;
}

KP_KERNEL void broadcast(kp_acc acc, int *__restrict cells, int *__restrict out) {
    out[kp_index(acc, KP_GRID_THREADS).x] = pass_on(acc, &cells[kp_index(acc, KP_GRID_BLOCKS).x], 77);
}

static int *helper_memory(void) {
    KP_SHARED(int, words, 64);
    return words;
}

__attribute__((noinline)) static int sum_of(const int *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    return total;
}

/* Thread t stays busy for t rounds. */
KP_KERNEL void predicates(kp_acc acc, const int *on_device, int *out) {
    int thread = thread_of(acc), rounds = 0, *own = &out[5 * (kp_idx)thread];
    helper_memory()[thread] = thread;
    while (kp_sync_block_or(acc, rounds < thread))
        rounds++;
    own[0] = rounds;
    own[1] = kp_sync_block_count(acc, thread % 3 == 0);
    own[2] = kp_sync_block_and(acc, thread != 5);
    own[3] = kp_sync_block_and(acc, thread >= 0);
    own[4] = sum_of(helper_memory(), threads_of(acc)) + sum_of(on_device, 2);
}

KP_KERNEL void last_block_scan(kp_acc acc, int *sums, int *arrived, int *scanned) {
    KP_SHARED(int, is_last, 1);
    kp_idx block = kp_index(acc, KP_GRID_BLOCKS).x, blocks = kp_extent(acc, KP_GRID_BLOCKS).x;
    if (kp_once_per_block(acc)) {
        sums[block] = (int)block + 1;
        kp_fence(acc, KP_SCOPE_DEVICE);
        *is_last = kp_atomic_add(acc, arrived, 1) == blocks - 1;
        kp_fence(acc, KP_SCOPE_DEVICE);
    }
    kp_sync_block(acc);
    if (*is_last)
        kp_block_scan_inclusive(acc, scanned, sums, blocks);
}

KP_KERNEL void rotate_grid(kp_acc acc, int rounds, int *values) {
    kp_idx own = kp_index(acc, KP_GRID_THREADS).x, next = (own + 1) % kp_extent(acc, KP_GRID_THREADS).x;
    for (int round = 0; round < rounds; round++) {
        int value = values[next];
        kp_sync_grid(acc);
        values[own] = value;
        kp_sync_grid(acc);
    }
}

KP_KERNEL void push_nodes(kp_acc acc, kp_idx n, node *nodes, node **head) {
    kp_for_elements(i, acc, n) {
        nodes[i] = (node){NULL, (int)i};
        for (node *seen; (seen = kp_atomic_cas(acc, head, nodes[i].next, &nodes[i])) != nodes[i].next;)
            nodes[i].next = seen;
    }
}

KP_KERNEL void take_list(kp_acc acc, node **head, int *out) {
    for (node *at = kp_atomic_exchange(acc, head, NULL); at; at = at->next) {
        out[0]++;
        out[1] += at->value;
    }
}

#define BLOCK_KERNEL(T)                                                                                      \
    KP_KERNEL void block_##T(kp_acc acc, kp_idx n, T *keys, T *scans, T *results) {                          \
        T value = keys[thread_of(acc)], *own = &results[4 * (kp_idx)thread_of(acc)];                         \
        own[0] = kp_block_sum(acc, value);                                                                   \
        own[1] = kp_block_min(acc, value);                                                                   \
        own[2] = kp_block_max(acc, value);                                                                   \
        own[3] = kp_block_scan_exclusive(acc, scans, keys, n);                                               \
        kp_block_sort(acc, keys, n);                                                                         \
    }
BLOCK_KERNEL(int)
BLOCK_KERNEL(double)

/* Each operation takes over the scratch of one with another type. */
KP_KERNEL void block_mixed(kp_acc acc, int64_t *wide, uint8_t *narrow, int *keys, int64_t *results) {
    const int thread = thread_of(acc), n = threads_of(acc);
    int64_t *own = &results[6 * (kp_idx)thread];
    own[0] = kp_block_sum(acc, ((int64_t)thread << 32) + 1);
    own[1] = kp_block_max(acc, thread);
    own[2] = kp_block_scan_inclusive(acc, wide, wide, n);
    own[3] = kp_block_min(acc, n - thread);
    kp_block_sort_pairs(acc, keys, wide, n);
    own[4] = kp_block_max(acc, (int64_t)thread);
    own[5] = kp_block_scan_exclusive(acc, narrow, narrow, n);
}

KP_KERNEL void block_pairs(kp_acc acc, kp_idx n, float *keys, int64_t *origins) {
    kp_block_sort_pairs(acc, keys, origins, n);
}

KP_KERNEL void block_narrow(kp_acc acc, kp_idx n, int8_t *bytes, uint16_t *shorts, int *totals) {
    int byte_total = (int)kp_block_scan_inclusive(acc, bytes, bytes, n),
        short_total = kp_block_scan_exclusive(acc, shorts, shorts, n);
    if (kp_once_per_block(acc)) {
        totals[0] = byte_total;
        totals[1] = short_total;
    }
}
