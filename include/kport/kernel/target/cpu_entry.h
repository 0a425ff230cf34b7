/* Host entries. Each runs a range of blocks, so that the kernel inlines into the loop over them. */
#ifndef KPORT_KERNEL_TARGET_CPU_ENTRY_H
#define KPORT_KERNEL_TARGET_CPU_ENTRY_H

#include <kport/kernel/entry.h>

KP_INLINE kp_vec kp_detail_ranked(int __rank, kp_idx __rest, kp_vec __v) {
    return KP_DETAIL_RANKED(__rank, __rest, __v.x, __v.y, __v.z);
}

KP_INLINE struct kp_detail_acc kp_detail_cpu_acc(int __rank, bool __is_single, const kp_cpu_grid *__grid,
                                                 kp_cpu_worker *__worker) {
    kp_vec __blocks = kp_detail_ranked(__rank, 1, __grid->__div_.blocks);
    kp_vec __threads = __is_single ? KP_VEC(1) : kp_detail_ranked(__rank, 1, __grid->__div_.threads);
    kp_vec __elems = kp_detail_ranked(__rank, 1, __grid->__div_.elems);
    __builtin_assume(__elems.x > 0);
    __builtin_assume(__is_single || __worker != NULL);
    return (struct kp_detail_acc){.__blocks = __blocks,
                                  .__threads = __threads,
                                  .__elems = __elems,
                                  .__grid_threads = kp_detail_times(__blocks, __threads),
                                  .__dynamic_shared = __worker->__dynamic_shared_,
                                  .__report = __grid->__report_,
                                  .__worker = __is_single ? NULL : __worker,
                                  .__grid_worker = __worker,
                                  .__warp_size = (int)__grid->__warp_size_};
}

KP_INLINE void kp_detail_place(struct kp_detail_acc *__acc, kp_vec __block, kp_vec __thread_id) {
    kp_vec __first = kp_detail_times(__block, __acc->__threads);
    __acc->__block = __block;
    __acc->__thread_id = __thread_id;
    __acc->__grid_thread =
        KP_AT(__first.x + __thread_id.x, __first.y + __thread_id.y, __first.z + __thread_id.z);
}

/* The launches that the first split function takes: one element a thread, rows that are whole warps and worth
 * a vector, indices that fit an int, and threads along no more than `axes` axes. */
enum { KP_DETAIL_SHORTEST_ROW = 4, KP_DETAIL_LAST_BLOCK_START = INT32_MAX - 2047 };

KP_INLINE bool kp_detail_is_usual(kp_acc __acc, kp_idx __row, int __axes, int __warp_size) {
    return (__axes > 1 || __acc->__threads.y == 1) && (__axes > 2 || __acc->__threads.z == 1) &&
           (__acc->__elems.x | __acc->__elems.y | __acc->__elems.z) == 1 && __row >= KP_DETAIL_SHORTEST_ROW &&
           __row % __warp_size == 0 &&
           kp_max(__acc->__grid_threads.x, kp_max(__acc->__grid_threads.y, __acc->__grid_threads.z)) <=
               KP_DETAIL_LAST_BLOCK_START;
}

/* The splitter answers these for a kernel without barriers: along which axis its rows run, and how long a
 * block must be there to run as one with the next. That is 0 if none may, and negative if any may. */
int kp_detail_row_axis(void);
int kp_detail_joined_length(void);
enum { KP_DETAIL_LONGEST_ROW = 1024 };

KP_INLINE kp_idx kp_detail_most_joined(kp_idx __length) {
    const int __wanted = kp_detail_joined_length();
    return __wanted < 0 || (__wanted && __wanted == __length) ? KP_DETAIL_LONGEST_ROW / (uint32_t)__length
                                                              : 1;
}

/* With x and the rows' axis swapped. */
KP_INLINE kp_vec kp_detail_turned(kp_vec __v) {
    const int __axis = kp_detail_row_axis();
    return __axis == KP_Y ? KP_VEC(__v.y, __v.x, __v.z) : __axis == KP_Z ? KP_VEC(__v.z, __v.y, __v.x) : __v;
}

/* What this repeats of the above, the optimiser would not know. */
KP_INLINE void kp_detail_place_as_usual(struct kp_detail_acc *__acc, kp_vec __block, kp_vec __threads,
                                        kp_vec __thread_id) {
    __acc->__threads = KP_VEC(__threads.x & -__acc->__warp_size, __threads.y, __threads.z);
    __acc->__elems = KP_VEC(1);
    __acc->__grid_threads = kp_detail_times(__acc->__blocks, __acc->__threads);
    kp_detail_place(__acc, __block, __thread_id);
    __acc->__grid_thread.x = (kp_idx)__builtin_elementwise_min((uint64_t)(__block.x * __acc->__threads.x),
                                                               (uint64_t)KP_DETAIL_LAST_BLOCK_START) +
                             __thread_id.x;
}

KP_INLINE kp_vec kp_detail_position(int __rank, kp_idx __number, kp_vec __extent) {
    if (__rank == 1)
        return KP_AT(__number);
    kp_idx __row = __number / __extent.x;
    return __rank == 2 ? KP_AT(__number % __extent.x, __row)
                       : KP_AT(__number % __extent.x, __row % __extent.y, __row / __extent.y);
}

KP_INLINE kp_vec kp_detail_after(int __rank, kp_vec __at, kp_vec __extent) {
    if (__rank == 1 || __at.x + 1 < __extent.x)
        return KP_AT(__at.x + 1, __at.y, __at.z);
    return __rank == 2 || __at.y + 1 < __extent.y ? KP_AT(0, __at.y + 1, __at.z) : KP_AT(0, 0, __at.z + 1);
}

/* An entry has these parameters, starts with KP_DETAIL_ENTER_GRID, and then loops over its blocks. */
#define KP_DETAIL_ENTRY_PARAMETERS                                                                           \
    const kp_cpu_grid *kp_grid, kp_cpu_worker *kp_worker, kp_idx kp_first, kp_idx kp_end

#define KP_DETAIL_ENTER_GRID(name, rank, is_single)                                                          \
    kp_detail_bind(kp_grid->__globals_, kp_worker->__static_shared_, is_single);                             \
    const kp_detail_args_##name kp_args = *(const kp_detail_args_##name *)kp_grid->__args_;                  \
    struct kp_detail_acc kp_here = kp_detail_cpu_acc(rank, is_single, kp_grid, kp_worker);                   \
    kp_vec kp_block = kp_detail_position(rank, kp_first, kp_here.__blocks)

#define KP_DETAIL_FOR_BLOCKS(rank)                                                                           \
    KP_DETAIL_NO_UNROLL                                                                                      \
    for (; kp_first < kp_end; kp_first++, kp_block = kp_detail_after(rank, kp_block, kp_here.__blocks))

#define KP_DETAIL_RUN_SINGLE(name, rank, acc)                                                                \
    KP_DETAIL_FOR_BLOCKS(rank) {                                                                             \
        kp_detail_place(&acc, kp_block, KP_AT(0));                                                           \
        kp_detail_call_##name(&acc, &kp_args);                                                               \
    }

/* For a kernel with a box whose memory may run along y or z. */
KP_INLINE bool kp_detail_turn_box(struct kp_detail_acc *__acc) {
    const int __axis = kp_detail_row_axis();
    if (__axis == KP_X || __acc->__elems.x != 1 || (__axis == KP_Z && __acc->__elems.y != 1))
        return false;
    __acc->__box_axis = __axis;
    __acc->__elems = KP_VEC(1, __axis == KP_Z ? 1 : __acc->__elems.y, __acc->__elems.z);
    return true;
}

#define KP_DETAIL_BOX_ENTRY(name, rank)                                                                      \
    void kp_simple_##name(KP_DETAIL_ENTRY_PARAMETERS) {                                                      \
        KP_DETAIL_ENTER_GRID(name, rank, 1);                                                                 \
        struct kp_detail_acc kp_turned = kp_here;                                                            \
        if (kp_detail_turn_box(&kp_turned)) {                                                                \
            KP_DETAIL_RUN_SINGLE(name, rank, kp_turned)                                                      \
        } else {                                                                                             \
            KP_DETAIL_RUN_SINGLE(name, rank, kp_here)                                                        \
        }                                                                                                    \
    }

#define KP_DETAIL_SIMPLE_ENTRY(name, rank)                                                                   \
    void kp_simple_##name(KP_DETAIL_ENTRY_PARAMETERS) {                                                      \
        KP_DETAIL_ENTER_GRID(name, rank, 1);                                                                 \
        KP_DETAIL_RUN_SINGLE(name, rank, kp_here)                                                            \
    }

/* The parameter's type tells the optimiser that all of it may be read. */
#ifdef __cplusplus
#define KP_DETAIL_ARGS_PARAMETER(name) const kp_detail_args_##name(&kp_from)[1]
#define KP_DETAIL_ARGS(name) *(const kp_detail_args_##name(*)[1])kp_grid->__args_
#else
#define KP_DETAIL_ARGS_PARAMETER(name) const kp_detail_args_##name kp_from[static 1]
#define KP_DETAIL_ARGS(name) kp_grid->__args_
#endif

/* A function with these parameters is one thread's code, and starts with KP_DETAIL_ENTER_THREAD. kportcc's
 * splitter turns it into the whole block's, or else into `return false`. */
#define KP_DETAIL_PARAMETERS_WITH(name, ...)                                                                 \
    KP_DETAIL_ARGS_PARAMETER(name), const kp_cpu_grid *kp_grid, kp_cpu_worker *kp_worker, __VA_ARGS__,       \
        kp_idx kp_nx, kp_idx kp_ny, kp_idx kp_nz, kp_idx kp_x, kp_idx kp_y, kp_idx kp_z
#define KP_DETAIL_THREAD_PARAMETERS(name)                                                                    \
    KP_DETAIL_PARAMETERS_WITH(name, const kp_vec *kp_at, uint32_t *kp_paused)

#define KP_DETAIL_ENTER_THREAD(name, rank, warp, traits)                                                     \
    kp_detail_bind(kp_grid->__globals_, kp_worker->__static_shared_, 0);                                     \
    const kp_detail_args_##name kp_args = *kp_from;                                                          \
    const kp_vec kp_block = kp_detail_ranked(rank, 0, *kp_at);                                               \
    struct kp_detail_acc kp_here = kp_detail_cpu_acc(rank, 0, kp_grid, kp_worker);                           \
    struct kp_detail_turn kp_turn = {0, kp_paused, 0};                                                       \
    kp_here.__turn = &kp_turn;                                                                               \
    kp_here.__is_split = 1;                                                                                  \
    kp_detail_set_traits(&kp_here, traits);                                                                  \
    kp_here.__warp_size = warp;                                                                              \
    kp_here.__split_lane = (int)kp_x

#define KP_DETAIL_USUAL_BLOCK(name, rank, axes, warp, traits)                                                \
    kp_detail_bool kp_split_##name(KP_DETAIL_THREAD_PARAMETERS(name)) {                                      \
        KP_DETAIL_ENTER_THREAD(name, rank, warp, traits);                                                    \
        kp_detail_place_as_usual(&kp_here, kp_block, KP_DETAIL_RANKED(axes, 1, kp_nx, kp_ny, kp_nz),         \
                                 KP_DETAIL_RANKED(axes, 0, kp_x, kp_y, kp_z));                               \
        kp_detail_call_##name(&kp_here, &kp_args);                                                           \
        return 1;                                                                                            \
    }

/* Any other block is one row of threads. */
#define KP_DETAIL_FLAT_BLOCK(name, rank, warp, traits)                                                       \
    __attribute__((__noinline__)) kp_detail_bool kp_flat_##name(KP_DETAIL_THREAD_PARAMETERS(name)) {         \
        KP_DETAIL_ENTER_THREAD(name, rank, warp, traits);                                                    \
        kp_detail_place(&kp_here, kp_block, kp_detail_position(rank, kp_x, kp_here.__threads));              \
        kp_detail_call_##name(&kp_here, &kp_args);                                                           \
        return 1;                                                                                            \
    }

/* The block's index and size are apart from the extent of the threads to run, since its rows may go on
 * through the blocks after it. */
#define KP_DETAIL_JOINED_BLOCKS(name, rank, axes)                                                            \
    kp_detail_bool kp_split_##name(KP_DETAIL_PARAMETERS_WITH(name, kp_idx kp_bx, kp_idx kp_by, kp_idx kp_bz, \
                                                             kp_idx kp_sx, kp_idx kp_sy, kp_idx kp_sz)) {    \
        const kp_vec kp_at[] = {{kp_bx, kp_by, kp_bz}};                                                      \
        uint32_t *const kp_paused = 0;                                                                       \
        KP_DETAIL_ENTER_THREAD(name, rank, 1, 0);                                                            \
        kp_detail_place_as_usual(&kp_here, kp_block, KP_DETAIL_RANKED(axes, 1, kp_sx, kp_sy, kp_sz),         \
                                 KP_DETAIL_RANKED(axes, 0, kp_x, kp_y, kp_z));                               \
        kp_detail_call_##name(&kp_here, &kp_args);                                                           \
        return 1;                                                                                            \
    }

/* This counts the blocks with the rows' axis fastest. It runs all of them, or none. */
#define KP_DETAIL_RUN_JOINED(name, rank, axes)                                                               \
    const kp_vec kp_size = kp_here.__threads, kp_rows = kp_detail_turned(kp_size),                           \
                 kp_count = kp_detail_turned(kp_here.__blocks);                                              \
    const kp_idx kp_most = kp_detail_most_joined(kp_rows.x);                                                 \
    kp_vec kp_next = kp_detail_position(rank, kp_first, kp_count);                                           \
    KP_DETAIL_NO_UNROLL                                                                                      \
    while (kp_detail_is_usual(&kp_here, kp_most * kp_rows.x, axes, 1) && kp_first < kp_end) {                \
        const kp_idx kp_joined =                                                                             \
            kp_detail_min_i64(kp_most, kp_detail_min_i64(kp_end - kp_first, kp_count.x - kp_next.x));        \
        const kp_vec kp_at = kp_detail_turned(kp_next);                                                      \
        if (!kp_split_##name(KP_DETAIL_ARGS(name), kp_grid, kp_worker, kp_at.x, kp_at.y, kp_at.z, kp_size.x, \
                             kp_size.y, kp_size.z, kp_joined * kp_rows.x, kp_rows.y, kp_rows.z, 0, 0, 0))    \
            break;                                                                                           \
        kp_first += kp_joined;                                                                               \
        kp_next.x += kp_joined - 1;                                                                          \
        kp_next = kp_detail_after(rank, kp_next, kp_count);                                                  \
    }

/* For a kernel whose threads never wait for each other. */
#define KP_DETAIL_LOOP_ENTRY(name, rank, axes)                                                               \
    KP_DETAIL_JOINED_BLOCKS(name, rank, axes)                                                                \
    void kp_general_##name(KP_DETAIL_ENTRY_PARAMETERS) {                                                     \
        KP_DETAIL_ENTER_GRID(name, rank, 0);                                                                 \
        KP_DETAIL_RUN_JOINED(name, rank, axes)                                                               \
        KP_DETAIL_FOR_BLOCKS(rank) {                                                                         \
            for (kp_idx kp_z = 0; kp_z < kp_size.z; kp_z++)                                                  \
                for (kp_idx kp_y = 0; kp_y < kp_size.y; kp_y++) {                                            \
                    KP_DETAIL_NO_VECTORS                                                                     \
                    for (kp_idx kp_x = 0; kp_x < kp_size.x; kp_x++) {                                        \
                        kp_detail_place(&kp_here, kp_block, KP_AT(kp_x, kp_y, kp_z));                        \
                        kp_detail_call_##name(&kp_here, &kp_args);                                           \
                    }                                                                                        \
                }                                                                                            \
        }                                                                                                    \
    }

KP_INLINE kp_vec kp_detail_threads_of(const kp_cpu_grid *__grid) {
    return __grid->__div_.threads;
}

/* Rows of 16, the usual tile, are one or two vectors: knowing that spares more than the row's own work costs.
 * This is not inlined, so that its arrays are on the stack only while it runs. */
#define KP_DETAIL_WHOLE_BLOCK(name, axes, warp)                                                              \
    __attribute__((__noinline__)) static kp_detail_bool kp_whole_##name(                                     \
        const kp_cpu_grid *kp_grid, kp_cpu_worker *kp_worker, const kp_vec *kp_block) {                      \
        kp_vec kp_size = kp_detail_threads_of(kp_grid);                                                      \
        uint32_t kp_paused[2] = {0};                                                                         \
        if (axes > 1 && warp <= 16 && kp_size.x == 16)                                                       \
            return kp_split_##name(KP_DETAIL_ARGS(name), kp_grid, kp_worker, kp_block, kp_paused, 16,        \
                                   kp_size.y, kp_size.z, 0, 0, 0);                                           \
        return kp_split_##name(KP_DETAIL_ARGS(name), kp_grid, kp_worker, kp_block, kp_paused, kp_size.x,     \
                               kp_size.y, kp_size.z, 0, 0, 0);                                               \
    }

/* It is exported, since a backtrace on a fiber ends here, and should name the kernel. */
#define KP_DETAIL_FIBER(name, rank, traits)                                                                  \
    __attribute__((__visibility__("protected"))) void kp_fiber_##name(                                       \
        const kp_cpu_grid *kp_grid, kp_cpu_worker *kp_worker, const kp_vec *kp_block,                        \
        const kp_vec *kp_thread) {                                                                           \
        kp_detail_bind(kp_grid->__globals_, kp_worker->__static_shared_, 0);                                 \
        struct kp_detail_acc kp_here = kp_detail_cpu_acc(rank, 0, kp_grid, kp_worker);                       \
        kp_detail_set_traits(&kp_here, traits);                                                              \
        kp_detail_place(&kp_here, kp_detail_ranked(rank, 0, *kp_block),                                      \
                        kp_detail_ranked(rank, 0, *kp_thread));                                              \
        kp_detail_call_##name(&kp_here, KP_DETAIL_ARGS(name));                                               \
    }

/* For a kernel whose threads do wait. Only under KPORT_CHECK may its warps have another size than `warp`. */
#define KP_DETAIL_WAITING_ENTRY(name, rank, axes, has_warps, warp, traits)                                   \
    KP_DETAIL_USUAL_BLOCK(name, rank, axes, warp, traits)                                                    \
    KP_DETAIL_FLAT_BLOCK(name, rank, warp, traits)                                                           \
    KP_DETAIL_WHOLE_BLOCK(name, axes, warp)                                                                  \
    KP_DETAIL_FIBER(name, rank, traits)                                                                      \
    void kp_general_##name(KP_DETAIL_ENTRY_PARAMETERS) {                                                     \
        KP_DETAIL_ENTER_GRID(name, rank, 0);                                                                 \
        KP_DETAIL_FOR_BLOCKS(rank) {                                                                         \
            uint32_t kp_paused[2] = {0};                                                                     \
            kp_detail_bool kp_has_run =                                                                      \
                (!has_warps || kp_here.__warp_size == warp) &&                                               \
                ((kp_detail_is_usual(&kp_here, kp_here.__threads.x, axes, warp) &&                           \
                  kp_whole_##name(kp_grid, kp_worker, &kp_block)) ||                                         \
                 kp_flat_##name(KP_DETAIL_ARGS(name), kp_grid, kp_worker, &kp_block, kp_paused,              \
                                kp_detail_thread_count(&kp_here), 1, 1, 0, 0, 0));                           \
            if (!kp_has_run && !kp_worker->__run_fibers_(kp_worker, kp_fiber_##name, &kp_block))             \
                return;                                                                                      \
        }                                                                                                    \
    }

#define KP_DETAIL_CHECKED_ENTRY(name, rank, traits)                                                          \
    KP_DETAIL_FIBER(name, rank, traits)                                                                      \
    void kp_general_##name(KP_DETAIL_ENTRY_PARAMETERS) {                                                     \
        KP_DETAIL_ENTER_GRID(name, rank, 0);                                                                 \
        KP_DETAIL_FOR_BLOCKS(rank)                                                                           \
            if (!kp_worker->__run_fibers_(kp_worker, kp_fiber_##name, &kp_block))                            \
                return;                                                                                      \
    }

#endif
