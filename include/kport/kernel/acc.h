/* kp_acc: where a thread is in its launch. */
#ifndef KPORT_KERNEL_ACC_H
#define KPORT_KERNEL_ACC_H

#include <kport/image.h>

#ifdef __KPORTCC__
/** Declares a helper that is always inlined, and that host code may share. */
#define KP_INLINE static inline __attribute__((always_inline, nodebug, unused))
#else
#define KP_INLINE static inline __attribute__((unused))
#endif

/* Each entry fills this in, and all that reads it is inlined there, so it never exists in memory. */
struct kp_detail_acc {
    kp_vec blocks, threads, elems, grid_threads;
    kp_vec block, thread, grid_thread;
    void *dynamic_shared;
    kp_report *report;
    kp_cpu_worker *worker; /* NULL where a block has one thread */
    kp_cpu_worker *grid_worker;
    struct kp_detail_turn *turn; /* on a GPU, if threads meet */
    bool is_split, has_masks;    /* the block is split into loops; the kernel has a masked warp operation */
    bool has_whole_warps;        /* in a lean entry */
    int warp_size, split_lane;
};

/** A kernel's first parameter, which tells where the thread is in its launch. */
typedef const struct kp_detail_acc *kp_acc;

/** Which threads an atomic or a fence concerns: the block's, the device's, or the host's too. */
typedef enum kp_scope { KP_SCOPE_BLOCK = 0, KP_SCOPE_DEVICE = 1, KP_SCOPE_SYSTEM = 2 } kp_scope;

/* kportcc learns what a kernel uses from which of these it reaches. */
KP_INLINE void kp_detail_uses_rank1(void) {}
KP_INLINE void kp_detail_uses_barrier(void) {}
KP_INLINE void kp_detail_uses_fence(void) {}
KP_INLINE void kp_detail_uses_grid(void) {}
KP_INLINE void kp_detail_uses_warp(void) {}
KP_INLINE void kp_detail_uses_masks(void) {}
KP_INLINE void kp_detail_uses_atomic64(void) {}
KP_INLINE void kp_detail_uses_report(void) {}

KP_INLINE kp_idx kp_detail_along(kp_vec v, int axis) {
    return axis == KP_X ? v.x : axis == KP_Y ? v.y : v.z;
}

KP_INLINE kp_vec kp_detail_times(kp_vec a, kp_vec b) {
    return KP_VEC(a.x * b.x, a.y * b.y, a.z * b.z);
}

/** How many there are at a level, along each axis. */
KP_INLINE kp_vec kp_extent(kp_acc acc, kp_level level) {
    return level == KP_GRID_BLOCKS     ? acc->blocks
           : level == KP_GRID_THREADS  ? acc->grid_threads
           : level == KP_GRID_ELEMS    ? kp_detail_times(acc->grid_threads, acc->elems)
           : level == KP_BLOCK_THREADS ? acc->threads
           : level == KP_BLOCK_ELEMS   ? kp_detail_times(acc->threads, acc->elems)
                                       : acc->elems;
}

/** This thread's position at a level. An index in elements is that of the thread's first. */
KP_INLINE kp_vec kp_index(kp_acc acc, kp_level level) {
    return level == KP_GRID_BLOCKS     ? acc->block
           : level == KP_GRID_THREADS  ? acc->grid_thread
           : level == KP_GRID_ELEMS    ? kp_detail_times(acc->grid_thread, acc->elems)
           : level == KP_BLOCK_THREADS ? acc->thread
           : level == KP_BLOCK_ELEMS   ? kp_detail_times(acc->thread, acc->elems)
                                       : KP_AT(0);
}

KP_INLINE int kp_detail_thread_count(kp_acc acc) {
    return (int)acc->threads.x * (int)acc->threads.y * (int)acc->threads.z;
}

KP_INLINE int kp_detail_thread_number(kp_acc acc) {
    return ((int)acc->thread.z * (int)acc->threads.y + (int)acc->thread.y) * (int)acc->threads.x +
           (int)acc->thread.x;
}

/** True in one thread of each block. */
KP_INLINE bool kp_once_per_block(kp_acc acc) {
    return (acc->thread.x | acc->thread.y | acc->thread.z) == 0;
}

/** True in one thread of the launch. */
KP_INLINE bool kp_once_per_grid(kp_acc acc) {
    return (acc->grid_thread.x | acc->grid_thread.y | acc->grid_thread.z) == 0;
}

/** The launch's `shared_bytes`, aligned to 256. */
KP_INLINE void *kp_shared_dynamic(kp_acc acc) {
    return acc->dynamic_shared;
}

/** n / divisor, rounded up, for a positive divisor. */
KP_INLINE kp_idx kp_divide_up(kp_idx n, kp_idx divisor) {
    return n > 0 ? (kp_idx)((uint64_t)(n - 1) / (uint64_t)divisor) + 1 : n / divisor;
}

/** The least multiple that is not below n, for a positive `multiple`. */
KP_INLINE kp_idx kp_round_up(kp_idx n, kp_idx multiple) {
    return kp_divide_up(n, multiple) * multiple;
}

#define KP_DETAIL_PASTE_(a, b) a##b
#define KP_DETAIL_PASTE(a, b) KP_DETAIL_PASTE_(a, b)
#define KP_DETAIL_FOURTH(a, b, c, d, ...) d

/* The arms of a _Generic that picks NAME_i32, NAME_f64 and so on. */
// clang-format off
#define KP_DETAIL_INTEGERS(name)                                                                             \
    int: name##_i32, unsigned: name##_u32, long: name##_i64, unsigned long: name##_u64,                      \
    long long: name##_i64, unsigned long long: name##_u64
#define KP_DETAIL_NUMBERS(name) KP_DETAIL_INTEGERS(name), float: name##_f32, double: name##_f64
#define KP_DETAIL_SCALARS(name) KP_DETAIL_NUMBERS(name), default: name##_ptr
// clang-format on

#define KP_DETAIL_ORDER(id, T)                                                                               \
    KP_INLINE T kp_detail_min_##id(T a, T b) {                                                               \
        return b < a ? b : a;                                                                                \
    }                                                                                                        \
    KP_INLINE T kp_detail_max_##id(T a, T b) {                                                               \
        return b > a ? b : a;                                                                                \
    }

KP_DETAIL_ORDER(i32, int32_t)
KP_DETAIL_ORDER(u32, uint32_t)
KP_DETAIL_ORDER(f32, float)
KP_DETAIL_ORDER(i64, int64_t)
KP_DETAIL_ORDER(u64, uint64_t)
KP_DETAIL_ORDER(f64, double)

#ifdef __cplusplus
/** The lesser of any two numbers, each evaluated once. */
template <class A, class B> KP_INLINE auto kp_min(A a, B b) -> decltype(a + b) {
    return b < a ? b : a;
}
/** The greater of any two numbers, each evaluated once. */
template <class A, class B> KP_INLINE auto kp_max(A a, B b) -> decltype(a + b) {
    return b > a ? b : a;
}
#else
#define kp_min(a, b) _Generic((a) + (b), KP_DETAIL_NUMBERS(kp_detail_min))(a, b)
#define kp_max(a, b) _Generic((a) + (b), KP_DETAIL_NUMBERS(kp_detail_max))(a, b)
#endif

#endif
