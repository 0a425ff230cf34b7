/* kp_acc: where a thread is in its launch. */
#ifndef KPORT_KERNEL_ACC_H
#define KPORT_KERNEL_ACC_H

#include <kport/types.h>

#ifdef __KPORTCC__
/** Declares a helper that is always inlined, and that host code may share. */
#define KP_INLINE static inline __attribute__((__always_inline__, __nodebug__, __unused__))
#else
#define KP_INLINE static inline __attribute__((__unused__))
#endif

/* Each entry fills this in, and all that reads it is inlined there, so it never exists in memory. */
struct kp_detail_acc {
    kp_vec __blocks, __threads, __elems, __grid_threads;
    /* The plain names are for a debugger. */
    union {
        kp_vec __block;
#if !defined(block)
        kp_vec block;
#endif
    };
    union {
        kp_vec __thread_id;
#if !defined(thread)
        kp_vec thread;
#endif
    };
    kp_vec __grid_thread;
    void *__dynamic_shared;
    struct kp_report *__report;
    struct kp_cpu_worker *__worker; /* NULL where a block has one thread */
    struct kp_cpu_worker *__grid_worker;
    struct kp_detail_turn *__turn; /* on a GPU, if threads meet; on a CPU, in a split block */
    bool __is_split, __has_masks;  /* the block is split into loops; the kernel has a masked warp operation */
    bool __has_whole_warps;        /* in a lean entry */
    bool __may_wait;               /* the kernel has a loop that may wait for another thread */
    bool __halves_wait;            /* and to it 64 lanes are two warps */
    bool __meets_apart;            /* the lanes of a mask may meet in two places */
    int __warp_size, __split_lane;
    int __box_axis; /* of a box's innermost loop. The thread has one element along each axis before it */
};

/** A kernel's first parameter, which tells where the thread is in its launch. */
typedef const struct kp_detail_acc *kp_acc;

/** Which threads an atomic or a fence concerns: the block's, the device's, or the host's too. */
typedef enum kp_scope { KP_SCOPE_BLOCK = 0, KP_SCOPE_DEVICE = 1, KP_SCOPE_SYSTEM = 2 } kp_scope;

/* kportcc learns what a kernel uses from which of these it reaches. */
KP_INLINE void kp_detail_uses_rank1(void) {}
KP_INLINE void kp_detail_uses_box(void) {}
KP_INLINE void kp_detail_uses_barrier(void) {}
KP_INLINE void kp_detail_uses_fence(void) {}
KP_INLINE void kp_detail_uses_grid(void) {}
KP_INLINE void kp_detail_uses_warp(void) {}
KP_INLINE void kp_detail_uses_masks(void) {}
KP_INLINE void kp_detail_uses_atomic64(void) {}
KP_INLINE void kp_detail_uses_report(void) {}

KP_INLINE kp_idx kp_detail_along(kp_vec __v, int __axis) {
    return __axis == KP_X ? __v.x : __axis == KP_Y ? __v.y : __v.z;
}

KP_INLINE kp_vec kp_detail_times(kp_vec __a, kp_vec __b) {
    return KP_VEC(__a.x * __b.x, __a.y * __b.y, __a.z * __b.z);
}

/** How many there are at a level, along each axis. */
KP_INLINE kp_vec kp_extent(kp_acc __acc, kp_level __level) {
    return __level == KP_GRID_BLOCKS     ? __acc->__blocks
           : __level == KP_GRID_THREADS  ? __acc->__grid_threads
           : __level == KP_GRID_ELEMS    ? kp_detail_times(__acc->__grid_threads, __acc->__elems)
           : __level == KP_BLOCK_THREADS ? __acc->__threads
           : __level == KP_BLOCK_ELEMS   ? kp_detail_times(__acc->__threads, __acc->__elems)
                                         : __acc->__elems;
}

/** This thread's position at a level. An index in elements is that of the thread's first. */
KP_INLINE kp_vec kp_index(kp_acc __acc, kp_level __level) {
    return __level == KP_GRID_BLOCKS     ? __acc->__block
           : __level == KP_GRID_THREADS  ? __acc->__grid_thread
           : __level == KP_GRID_ELEMS    ? kp_detail_times(__acc->__grid_thread, __acc->__elems)
           : __level == KP_BLOCK_THREADS ? __acc->__thread_id
           : __level == KP_BLOCK_ELEMS   ? kp_detail_times(__acc->__thread_id, __acc->__elems)
                                         : KP_AT(0);
}

KP_INLINE int kp_detail_thread_count(kp_acc __acc) {
    return (int)__acc->__threads.x * (int)__acc->__threads.y * (int)__acc->__threads.z;
}

KP_INLINE int kp_detail_thread_number(kp_acc __acc) {
    return ((int)__acc->__thread_id.z * (int)__acc->__threads.y + (int)__acc->__thread_id.y) *
               (int)__acc->__threads.x +
           (int)__acc->__thread_id.x;
}

/** True in one thread of each block. */
KP_INLINE bool kp_once_per_block(kp_acc __acc) {
    return (__acc->__thread_id.x | __acc->__thread_id.y | __acc->__thread_id.z) == 0;
}

/** True in one thread of the launch. */
KP_INLINE bool kp_once_per_grid(kp_acc __acc) {
    return (__acc->__grid_thread.x | __acc->__grid_thread.y | __acc->__grid_thread.z) == 0;
}

/** The launch's `shared_bytes`, aligned to 256. */
KP_INLINE void *kp_shared_dynamic(kp_acc __acc) {
    return __acc->__dynamic_shared;
}

/* kportcc gives a function of this name no guard against 0. */
KP_INLINE kp_idx kp_detail_divide_up(kp_idx __n, kp_idx __divisor) {
    return __n > 0 ? (kp_idx)((uint64_t)(__n - 1) / (uint64_t)__divisor) + 1 : __n / __divisor;
}

/** n / divisor, rounded up, for a positive divisor. Any other gives -1. */
KP_INLINE kp_idx kp_divide_up(kp_idx __n, kp_idx __divisor) {
    return __divisor > 0 ? kp_detail_divide_up(__n, __divisor) : -1;
}

/** The least multiple that is not below n, for a positive `multiple`. */
KP_INLINE kp_idx kp_round_up(kp_idx __n, kp_idx __multiple) {
    return kp_divide_up(__n, __multiple) * __multiple;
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
    KP_INLINE T kp_detail_min_##id(T __a, T __b) {                                                           \
        return __b < __a ? __b : __a;                                                                        \
    }                                                                                                        \
    KP_INLINE T kp_detail_max_##id(T __a, T __b) {                                                           \
        return __b > __a ? __b : __a;                                                                        \
    }

KP_DETAIL_ORDER(i32, int32_t)
KP_DETAIL_ORDER(u32, uint32_t)
KP_DETAIL_ORDER(f32, float)
KP_DETAIL_ORDER(i64, int64_t)
KP_DETAIL_ORDER(u64, uint64_t)
KP_DETAIL_ORDER(f64, double)

#ifdef __cplusplus
/** The lesser of any two numbers, each evaluated once. */
template <class __A, class __B> KP_INLINE auto kp_min(__A __a, __B __b) -> decltype(__a + __b) {
    return __b < __a ? __b : __a;
}
/** The greater of any two numbers, each evaluated once. */
template <class __A, class __B> KP_INLINE auto kp_max(__A __a, __B __b) -> decltype(__a + __b) {
    return __b > __a ? __b : __a;
}
#else
#define kp_min(a, b) _Generic((a) + (b), KP_DETAIL_NUMBERS(kp_detail_min))(a, b)
#define kp_max(a, b) _Generic((a) + (b), KP_DETAIL_NUMBERS(kp_detail_max))(a, b)
#endif

#endif
