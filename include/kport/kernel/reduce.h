/* A fused transform and reduction over a type of the user's. <kport/algorithms.h> runs it. */
#ifndef KPORT_KERNEL_REDUCE_H
#define KPORT_KERNEL_REDUCE_H

#include <kport/kernel/loops.h>

/* A tile is a tree of three levels, each of which combines runs of neighbours. */
enum {
    KP_DETAIL_RUN = 16,
    KP_DETAIL_LEAVES = KP_DETAIL_RUN * KP_DETAIL_RUN,
    KP_DETAIL_TILE = KP_DETAIL_LEAVES * KP_DETAIL_RUN,
    KP_DETAIL_BATCH = 4 /* runs that a CPU takes at once. With more, its loads pause for too long */
};

#define KP_DETAIL_UNWRAP(...) __VA_ARGS__

/* A vector of runs would need gathers, which are slower than the runs one by one. kportcc reads the two
 * pragmas as one. */
#ifdef __KPORTCC__
#define KP_DETAIL_NO_VECTORS _Pragma("nounroll") _Pragma("nounroll_and_jam")
#else
#define KP_DETAIL_NO_VECTORS
#endif

#define KP_DETAIL_FOR_NODES(run, acc, first, end)                                                            \
    KP_DETAIL_NO_VECTORS                                                                                     \
    for (kp_idx run = (first) + kp_detail_thread_number(acc); run < (end); run += kp_detail_thread_count(acc))

#define KP_DETAIL_FOLD(into, T, combine, identity, i, first, count, ...)                                     \
    do {                                                                                                     \
        T kp_folded = identity;                                                                              \
        for (kp_idx kp_step = 0; kp_step < (count); kp_step++) {                                             \
            const kp_idx i __attribute__((__unused__)) = (first) + kp_step;                                  \
            kp_folded = combine(kp_folded, (__VA_ARGS__));                                                   \
        }                                                                                                    \
        into = kp_folded;                                                                                    \
    } while (0)

#define KP_DETAIL_HALVE(into, combine, from, count)                                                          \
    for (int kp_pair = 0; kp_pair < (count); kp_pair++)                                                      \
    (into)[kp_pair] = combine((from)[kp_pair + kp_pair], (from)[kp_pair + kp_pair + 1])

/* Combines whole runs in pairs, so that each step is a plain loop, which vectorises. The first loop of a
 * batch stays rolled, or its loads would leave the order that the prefetcher follows. */
#define KP_DETAIL_PAIR_UP(into, runs, pragma, T, combine, i, first, ...)                                     \
    do {                                                                                                     \
        T kp_items[16 * (runs)], kp_twos[8 * (runs)], kp_fours[4 * (runs)], kp_eights[2 * (runs)];           \
        pragma for (int kp_step = 0; kp_step < 16 * (runs); kp_step++) {                                     \
            const kp_idx i __attribute__((__unused__)) = (first) + kp_step;                                  \
            kp_items[kp_step] = (__VA_ARGS__);                                                               \
        }                                                                                                    \
        KP_DETAIL_HALVE(kp_twos, combine, kp_items, 8 * (runs));                                             \
        KP_DETAIL_HALVE(kp_fours, combine, kp_twos, 4 * (runs));                                             \
        KP_DETAIL_HALVE(kp_eights, combine, kp_fours, 2 * (runs));                                           \
        KP_DETAIL_HALVE(into, combine, kp_eights, runs);                                                     \
    } while (0)

/* A type that is no lane of a vector is faster folded in registers. */
#define KP_DETAIL_WHOLE_RUNS(leaves, runs, acc, T, combine, identity, i, first, ...)                         \
    do {                                                                                                     \
        bool kp_is_lane = sizeof(uint64_t) % sizeof(T) == 0;                                                 \
        kp_idx kp_batched =                                                                                  \
            kp_is_lane && KP_SINGLE_THREAD_BLOCK ? (runs) / KP_DETAIL_BATCH * KP_DETAIL_BATCH : 0;           \
        KP_DETAIL_NO_VECTORS                                                                                 \
        for (kp_idx kp_run = 0; kp_run < kp_batched; kp_run += KP_DETAIL_BATCH)                              \
            KP_DETAIL_PAIR_UP((leaves) + kp_run, KP_DETAIL_BATCH, KP_DETAIL_NO_UNROLL, T, combine, i,        \
                              (first) + kp_run * KP_DETAIL_RUN, __VA_ARGS__);                                \
        KP_DETAIL_FOR_NODES(kp_run, acc, kp_batched, runs) {                                                 \
            if (kp_is_lane)                                                                                  \
                KP_DETAIL_PAIR_UP((leaves) + kp_run, 1, , T, combine, i, (first) + kp_run * KP_DETAIL_RUN,   \
                                  __VA_ARGS__);                                                              \
            else                                                                                             \
                KP_DETAIL_FOLD((leaves)[kp_run], T, combine, identity, i, (first) + kp_run * KP_DETAIL_RUN,  \
                               KP_DETAIL_RUN, __VA_ARGS__);                                                  \
        }                                                                                                    \
    } while (0)

#define KP_DETAIL_REDUCE_KERNEL(name, T, combine, identity, params, i, ...)                                  \
    KP_KERNEL void name(kp_acc kp_own, T *kp_results, kp_idx kp_count, KP_DETAIL_UNWRAP params) {            \
        KP_SHARED(T, kp_leaves, KP_DETAIL_LEAVES);                                                           \
        KP_SHARED(T, kp_branches, KP_DETAIL_RUN);                                                            \
        kp_idx kp_part = kp_index(kp_own, KP_GRID_BLOCKS).x;                                                 \
        kp_idx kp_size =                                                                                     \
            kp_round_up(kp_detail_divide_up(kp_count, kp_extent(kp_own, KP_GRID_BLOCKS).x), KP_DETAIL_TILE); \
        kp_idx kp_end = kp_min((kp_part + 1) * kp_size, kp_count);                                           \
        T kp_total = identity;                                                                               \
        for (kp_idx kp_tile = kp_part * kp_size; kp_tile < kp_end; kp_tile += KP_DETAIL_TILE) {              \
            kp_idx kp_left = kp_min(kp_end - kp_tile, (kp_idx)KP_DETAIL_TILE);                               \
            kp_idx kp_runs = kp_left / KP_DETAIL_RUN;                                                        \
            KP_DETAIL_WHOLE_RUNS(kp_leaves, kp_runs, kp_own, T, combine, identity, i, kp_tile, __VA_ARGS__); \
            KP_DETAIL_FOR_NODES(kp_leaf, kp_own, kp_runs, KP_DETAIL_LEAVES)                                  \
                KP_DETAIL_FOLD(kp_leaves[kp_leaf], T, combine, identity, i,                                  \
                               kp_tile + kp_leaf * KP_DETAIL_RUN, kp_left - kp_leaf * KP_DETAIL_RUN,         \
                               __VA_ARGS__);                                                                 \
            kp_sync_block(kp_own);                                                                           \
            KP_DETAIL_FOR_NODES(kp_branch, kp_own, 0, KP_DETAIL_RUN)                                         \
                KP_DETAIL_FOLD(kp_branches[kp_branch], T, combine, identity, kp_at,                          \
                               kp_branch * KP_DETAIL_RUN, KP_DETAIL_RUN, kp_leaves[kp_at]);                  \
            kp_sync_block(kp_own);                                                                           \
            if (kp_once_per_block(kp_own))                                                                   \
                KP_DETAIL_FOLD(kp_total, T, combine, kp_total, kp_at, 0, KP_DETAIL_RUN, kp_branches[kp_at]); \
        }                                                                                                    \
        if (kp_once_per_block(kp_own))                                                                       \
            kp_results[kp_part] = kp_total;                                                                  \
    }

/** Defines the kernels `name` and `name_finish`. `T combine(T, T)` is associative, and its first argument
 *  comes from lower indices. `params` is a parameter list, in parentheses. The rest is an expression of them
 *  and of the index `i`, which gives that element's T. */
#define KP_TRANSFORM_REDUCE(name, T, combine, identity, params, i, ...)                                      \
    KP_DETAIL_REDUCE_KERNEL(name, T, combine, identity, params, i, __VA_ARGS__)                              \
    KP_DETAIL_REDUCE_KERNEL(name##_finish, T, combine, identity, (T const *kp_from), kp_item,                \
                            kp_from[kp_item])

#endif
