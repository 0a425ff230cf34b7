/* Host entries. Each runs a range of blocks, so that the kernel inlines into the loop over them. */
#ifndef KPORT_KERNEL_TARGET_CPU_ENTRY_H
#define KPORT_KERNEL_TARGET_CPU_ENTRY_H

#include <kport/kernel/entry.h>

KP_INLINE kp_vec kp_detail_ranked(int rank, kp_idx rest, kp_vec v) {
    return KP_DETAIL_RANKED(rank, rest, v.x, v.y, v.z);
}

KP_INLINE struct kp_detail_acc kp_detail_cpu_acc(int rank, bool is_single, const kp_cpu_grid *grid,
                                                 kp_cpu_worker *worker) {
    kp_vec blocks = kp_detail_ranked(rank, 1, grid->div.blocks);
    kp_vec threads = is_single ? KP_VEC(1) : kp_detail_ranked(rank, 1, grid->div.threads);
    kp_vec elems = kp_detail_ranked(rank, 1, grid->div.elems);
    __builtin_assume(elems.x > 0);
    __builtin_assume(is_single || worker != NULL);
    return (struct kp_detail_acc){.blocks = blocks,
                                  .threads = threads,
                                  .elems = elems,
                                  .grid_threads = kp_detail_times(blocks, threads),
                                  .dynamic_shared = worker->dynamic_shared,
                                  .report = grid->report,
                                  .worker = is_single ? NULL : worker,
                                  .grid_worker = worker,
                                  .warp_size = (int)grid->warp_size};
}

KP_INLINE void kp_detail_place(struct kp_detail_acc *acc, kp_vec block, kp_vec thread) {
    kp_vec first = kp_detail_times(block, acc->threads);
    acc->block = block;
    acc->thread = thread;
    acc->grid_thread = KP_AT(first.x + thread.x, first.y + thread.y, first.z + thread.z);
}

/* The launches that the first split function takes: one element a thread, rows that are whole warps and worth
 * a vector, indices that fit an int, and threads along no more than `axes` axes. */
enum { KP_DETAIL_SHORTEST_ROW = 4, KP_DETAIL_LAST_BLOCK_START = INT32_MAX - 2047 };

KP_INLINE bool kp_detail_is_usual(kp_acc acc, int axes, int warp_size) {
    return (axes > 1 || acc->threads.y == 1) && (axes > 2 || acc->threads.z == 1) &&
           (acc->elems.x | acc->elems.y | acc->elems.z) == 1 && acc->threads.x >= KP_DETAIL_SHORTEST_ROW &&
           acc->threads.x % warp_size == 0 && acc->grid_threads.x <= KP_DETAIL_LAST_BLOCK_START;
}

/* What this repeats of the above, the optimiser would not know. */
KP_INLINE void kp_detail_place_as_usual(struct kp_detail_acc *acc, kp_vec block, kp_vec threads,
                                        kp_vec thread) {
    acc->threads = KP_VEC(threads.x & -acc->warp_size, threads.y, threads.z);
    acc->elems = KP_VEC(1);
    acc->grid_threads = kp_detail_times(acc->blocks, acc->threads);
    kp_detail_place(acc, block, thread);
    acc->grid_thread.x = (kp_idx)__builtin_elementwise_min((uint64_t)(block.x * acc->threads.x),
                                                           (uint64_t)KP_DETAIL_LAST_BLOCK_START) +
                         thread.x;
}

KP_INLINE kp_vec kp_detail_position(int rank, kp_idx number, kp_vec extent) {
    if (rank == 1)
        return KP_AT(number);
    kp_idx row = number / extent.x;
    return rank == 2 ? KP_AT(number % extent.x, row)
                     : KP_AT(number % extent.x, row % extent.y, row / extent.y);
}

KP_INLINE kp_vec kp_detail_after(int rank, kp_vec at, kp_vec extent) {
    if (rank == 1 || at.x + 1 < extent.x)
        return KP_AT(at.x + 1, at.y, at.z);
    return rank == 2 || at.y + 1 < extent.y ? KP_AT(0, at.y + 1, at.z) : KP_AT(0, 0, at.z + 1);
}

/* Opens an entry, and ends in the head of its loop over blocks. */
#define KP_DETAIL_ENTRY(symbol, name, rank, is_single)                                                       \
    void symbol(const kp_cpu_grid *kp_grid, kp_cpu_worker *kp_worker, kp_idx kp_first, kp_idx kp_end) {      \
        kp_detail_bind(kp_grid->globals, kp_worker->static_shared, is_single);                               \
        const kp_detail_args_##name kp_args = *(const kp_detail_args_##name *)kp_grid->args;                 \
        struct kp_detail_acc kp_here = kp_detail_cpu_acc(rank, is_single, kp_grid, kp_worker);               \
        kp_vec kp_block = kp_detail_position(rank, kp_first, kp_here.blocks);                                \
        KP_DETAIL_NO_UNROLL                                                                                  \
        for (; kp_first < kp_end; kp_first++, kp_block = kp_detail_after(rank, kp_block, kp_here.blocks))

#define KP_DETAIL_SIMPLE_ENTRY(name, rank)                                                                   \
    KP_DETAIL_ENTRY(kp_simple_##name, name, rank, true) {                                                    \
        kp_detail_place(&kp_here, kp_block, KP_AT(0));                                                       \
        kp_detail_call_##name(&kp_here, &kp_args);                                                           \
    }                                                                                                        \
    }

/* The parameter's type tells the optimiser that all of it may be read. */
#ifdef __cplusplus
#define KP_DETAIL_ARGS_PARAMETER(name) const kp_detail_args_##name(&kp_from)[1]
#define KP_DETAIL_ARGS(name) *(const kp_detail_args_##name(*)[1])kp_grid->args
#else
#define KP_DETAIL_ARGS_PARAMETER(name) const kp_detail_args_##name kp_from[static 1]
#define KP_DETAIL_ARGS(name) kp_grid->args
#endif

/* Opens one thread's code, which kportcc turns into the whole block's, or else into `return false`. */
#define KP_DETAIL_SPLIT(symbol, name, rank, warp, masks)                                                     \
    bool symbol(KP_DETAIL_ARGS_PARAMETER(name), const kp_cpu_grid *kp_grid, kp_cpu_worker *kp_worker,        \
                const kp_vec *kp_at, kp_idx kp_nx, kp_idx kp_ny, kp_idx kp_nz, kp_idx kp_x, kp_idx kp_y,     \
                kp_idx kp_z) {                                                                               \
        kp_detail_bind(kp_grid->globals, kp_worker->static_shared, false);                                   \
        const kp_detail_args_##name kp_args = *kp_from;                                                      \
        const kp_vec kp_block = kp_detail_ranked(rank, 0, *kp_at);                                           \
        struct kp_detail_acc kp_here = kp_detail_cpu_acc(rank, false, kp_grid, kp_worker);                   \
        kp_here.is_split = true;                                                                             \
        kp_here.has_masks = masks;                                                                           \
        kp_here.warp_size = warp;                                                                            \
        kp_here.split_lane = (int)kp_x;

#define KP_DETAIL_USUAL_BLOCK(name, rank, axes, warp, masks)                                                 \
    KP_DETAIL_SPLIT(kp_split_##name, name, rank, warp, masks)                                                \
    kp_detail_place_as_usual(&kp_here, kp_block, KP_DETAIL_RANKED(axes, 1, kp_nx, kp_ny, kp_nz),             \
                             KP_DETAIL_RANKED(axes, 0, kp_x, kp_y, kp_z));                                   \
    kp_detail_call_##name(&kp_here, &kp_args);                                                               \
    return true;                                                                                             \
    }

/* Any other block is one row of threads. */
#define KP_DETAIL_FLAT_BLOCK(name, rank, warp, masks)                                                        \
    __attribute__((noinline)) KP_DETAIL_SPLIT(kp_flat_##name, name, rank, warp, masks)                       \
        kp_detail_place(&kp_here, kp_block, kp_detail_position(rank, kp_x, kp_here.threads));                \
    kp_detail_call_##name(&kp_here, &kp_args);                                                               \
    return true;                                                                                             \
    }

/* For a kernel whose threads never wait for each other. */
#define KP_DETAIL_LOOP_ENTRY(name, rank, axes)                                                               \
    KP_DETAIL_USUAL_BLOCK(name, rank, axes, 1, false)                                                        \
    KP_DETAIL_ENTRY(kp_general_##name, name, rank, false) {                                                  \
        kp_vec kp_size = kp_here.threads;                                                                    \
        if (kp_detail_is_usual(&kp_here, axes, 1) &&                                                         \
            kp_split_##name(KP_DETAIL_ARGS(name), kp_grid, kp_worker, &kp_block, kp_size.x, kp_size.y,       \
                            kp_size.z, 0, 0, 0))                                                             \
            continue;                                                                                        \
        for (kp_idx kp_z = 0; kp_z < kp_size.z; kp_z++)                                                      \
            for (kp_idx kp_y = 0; kp_y < kp_size.y; kp_y++)                                                  \
                KP_DETAIL_NO_VECTORS                                                                         \
        for (kp_idx kp_x = 0; kp_x < kp_size.x; kp_x++) {                                                    \
            kp_detail_place(&kp_here, kp_block, KP_AT(kp_x, kp_y, kp_z));                                    \
            kp_detail_call_##name(&kp_here, &kp_args);                                                       \
        }                                                                                                    \
    }                                                                                                        \
    }

/* Rows of 16, the usual tile, are one or two vectors: knowing that spares more than the row's own work costs.
 * This is not inlined, so that its arrays are on the stack only while it runs. */
#define KP_DETAIL_WHOLE_BLOCK(name, axes, warp)                                                              \
    __attribute__((noinline)) static bool kp_whole_##name(                                                   \
        const kp_cpu_grid *kp_grid, kp_cpu_worker *kp_worker, const kp_vec *kp_block) {                      \
        kp_vec kp_size = kp_grid->div.threads;                                                               \
        if (axes > 1 && warp <= 16 && kp_size.x == 16)                                                       \
            return kp_split_##name(KP_DETAIL_ARGS(name), kp_grid, kp_worker, kp_block, 16, kp_size.y,        \
                                   kp_size.z, 0, 0, 0);                                                      \
        return kp_split_##name(KP_DETAIL_ARGS(name), kp_grid, kp_worker, kp_block, kp_size.x, kp_size.y,     \
                               kp_size.z, 0, 0, 0);                                                          \
    }

/* It is exported, since a backtrace on a fiber ends here, and should name the kernel. */
#define KP_DETAIL_FIBER(name, rank, masks)                                                                   \
    __attribute__((visibility("protected"))) void kp_fiber_##name(                                           \
        const kp_cpu_grid *kp_grid, kp_cpu_worker *kp_worker, const kp_vec *kp_block,                        \
        const kp_vec *kp_thread) {                                                                           \
        kp_detail_bind(kp_grid->globals, kp_worker->static_shared, false);                                   \
        struct kp_detail_acc kp_here = kp_detail_cpu_acc(rank, false, kp_grid, kp_worker);                   \
        kp_here.has_masks = masks;                                                                           \
        kp_detail_place(&kp_here, kp_detail_ranked(rank, 0, *kp_block),                                      \
                        kp_detail_ranked(rank, 0, *kp_thread));                                              \
        kp_detail_call_##name(&kp_here, KP_DETAIL_ARGS(name));                                               \
    }

/* For a kernel whose threads do wait. Only under KPORT_CHECK may its warps have another size than `warp`. */
#define KP_DETAIL_WAITING_ENTRY(name, rank, axes, has_warps, warp, masks)                                    \
    KP_DETAIL_USUAL_BLOCK(name, rank, axes, warp, masks)                                                     \
    KP_DETAIL_FLAT_BLOCK(name, rank, warp, masks)                                                            \
    KP_DETAIL_WHOLE_BLOCK(name, axes, warp)                                                                  \
    KP_DETAIL_FIBER(name, rank, masks)                                                                       \
    KP_DETAIL_ENTRY(kp_general_##name, name, rank, false) {                                                  \
        bool kp_has_run =                                                                                    \
            (!has_warps || kp_here.warp_size == warp) &&                                                     \
            ((kp_detail_is_usual(&kp_here, axes, warp) && kp_whole_##name(kp_grid, kp_worker, &kp_block)) || \
             kp_flat_##name(KP_DETAIL_ARGS(name), kp_grid, kp_worker, &kp_block,                             \
                            kp_detail_thread_count(&kp_here), 1, 1, 0, 0, 0));                               \
        if (!kp_has_run && !kp_worker->run_fibers(kp_worker, kp_fiber_##name, &kp_block))                    \
            return;                                                                                          \
    }                                                                                                        \
    }

#define KP_DETAIL_CHECKED_ENTRY(name, rank, masks)                                                           \
    KP_DETAIL_FIBER(name, rank, masks)                                                                       \
    KP_DETAIL_ENTRY(kp_general_##name, name, rank, false)                                                    \
    if (!kp_worker->run_fibers(kp_worker, kp_fiber_##name, &kp_block))                                       \
        return;                                                                                              \
    }

#endif
