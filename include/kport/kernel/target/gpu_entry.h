/* GPU entries. The kernel's arguments come one by one, so that `restrict` and the address space reach the
 * optimiser, and kp_gpu_tail follows them. */
#ifndef KPORT_KERNEL_TARGET_GPU_ENTRY_H
#define KPORT_KERNEL_TARGET_GPU_ENTRY_H

#include <kport/kernel/entry.h>

#define KP_DETAIL_ENTRY __attribute__((__device_kernel__, __visibility__("protected"))) void

#define KP_DETAIL_GPU_TAIL                                                                                   \
    kp_idx kp_elems_x, kp_idx kp_elems_y, kp_idx kp_elems_z, KP_DETAIL_GLOBAL char *kp_globals,              \
        KP_DETAIL_GLOBAL char *kp_report_at

#ifdef __SPIRV__
#define KP_DETAIL_TAIL KP_DETAIL_GPU_TAIL, KP_DETAIL_LOCAL unsigned char *kp_dynamic_shared
#define KP_DETAIL_WARP_TAIL KP_DETAIL_TAIL, uint32_t kp_threads_x, uint32_t kp_threads_y
#define KP_DETAIL_DYNAMIC_SHARED kp_detail_align((unsigned char *)kp_dynamic_shared, 256)
#define KP_DETAIL_WARP_SIZE 1

/* Runtimes form sub-groups from a block of several rows in different ways, so a kernel with warps gets its
 * block as one row, and this gives it its shape back. */
KP_INLINE void kp_detail_unflatten(struct kp_detail_acc *__acc, int __rank, uint32_t __threads_x,
                                   uint32_t __threads_y) {
    uint32_t __thread_id = (uint32_t)__acc->__thread_id.x, __row = __thread_id / __threads_x;
    __acc->__warp_size = (int)kp_detail_sub_group_size();
    if (__rank == 1)
        return;
    __acc->__threads =
        KP_VEC(__threads_x, __threads_y, (uint32_t)__acc->__threads.x / __threads_x / __threads_y);
    __acc->__thread_id = KP_AT(__thread_id % __threads_x, __row % __threads_y, __row / __threads_y);
    __acc->__grid_threads = kp_detail_times(__acc->__blocks, __acc->__threads);
    kp_vec __first = kp_detail_times(__acc->__block, __acc->__threads);
    __acc->__grid_thread = KP_AT(__first.x + __acc->__thread_id.x, __first.y + __acc->__thread_id.y,
                                 __first.z + __acc->__thread_id.z);
}
#define KP_DETAIL_ENTER_WARPS(rank) kp_detail_unflatten(&kp_here, rank, kp_threads_x, kp_threads_y)

/* Intel's runtime makes faster code from get_global_id than from its parts. */
#define KP_DETAIL_ENTER_UNMET(rank) kp_here.__grid_thread = KP_DETAIL_READ(KP_DETAIL_GLOBAL_ID, rank, 0)
#ifdef KP_DETAIL_WITHOUT_stale_global_ids
#define KP_DETAIL_GRID_THREAD KP_DETAIL_GLOBAL_ID
#endif

/* No thread makes either access. */
KP_INLINE void kp_detail_hide_uniformity(volatile KP_DETAIL_GLOBAL char *__anywhere) {
#ifndef KP_DETAIL_WITHOUT_false_uniformity
    if (kp_detail_local_id(0) == UINT32_MAX)
        *__anywhere = 0;
    else if (kp_detail_local_id(1) == UINT32_MAX)
        (void)*__anywhere;
#endif
}
#define KP_DETAIL_ENTER_MEETING() kp_detail_hide_uniformity(kp_report_at)
#else
extern KP_DETAIL_LOCAL __attribute__((__aligned__(256))) unsigned char kp_dynamic_shared[];
#ifdef __AMDGCN__
#define KP_DETAIL_TAIL kp_gpu_sizes kp_sizes, KP_DETAIL_GPU_TAIL
#else
#define KP_DETAIL_TAIL KP_DETAIL_GPU_TAIL
#endif
#define KP_DETAIL_WARP_TAIL KP_DETAIL_TAIL
#define KP_DETAIL_DYNAMIC_SHARED (void *)kp_dynamic_shared
#define KP_DETAIL_ENTER_WARPS(rank)
#define KP_DETAIL_ENTER_UNMET(rank)
#define KP_DETAIL_ENTER_MEETING()
#endif

#ifdef __NVPTX__
#define KP_DETAIL_SIMPLE_IS_LEAN 1
#else
#define KP_DETAIL_SIMPLE_IS_LEAN 0
#endif

/* `kp_wide` is the type that a thread's place in the grid is worked out in. */
#ifndef KP_DETAIL_GRID_THREAD
#define KP_DETAIL_GRID_THREAD(axis, n)                                                                       \
    ((kp_wide)KP_DETAIL_BLOCK(axis, n) * KP_DETAIL_THREADS(axis, n) + KP_DETAIL_THREAD(axis, n))
#endif
#ifndef KP_DETAIL_GRID_THREADS
#define KP_DETAIL_GRID_THREADS(axis, n) ((kp_wide)KP_DETAIL_BLOCKS(axis, n) * KP_DETAIL_THREADS(axis, n))
#endif

#define KP_DETAIL_READ(what, rank, rest) KP_DETAIL_RANKED(rank, rest, what(x, 0), what(y, 1), what(z, 2))

/* The start of an entry, which makes `kp_here`. */
#define KP_DETAIL_ENTER(rank, wide, elements)                                                                \
    typedef wide kp_wide;                                                                                    \
    kp_detail_bind((void *)kp_globals, 0, 0);                                                                \
    struct kp_detail_acc kp_here;                                                                            \
    kp_here.__blocks = KP_DETAIL_READ(KP_DETAIL_BLOCKS, rank, 1);                                            \
    kp_here.__threads = KP_DETAIL_READ(KP_DETAIL_THREADS, rank, 1);                                          \
    kp_here.__box_axis = KP_X;                                                                               \
    kp_here.__elems = elements;                                                                              \
    kp_here.__grid_threads = KP_DETAIL_READ(KP_DETAIL_GRID_THREADS, rank, 1);                                \
    kp_here.__block = KP_DETAIL_READ(KP_DETAIL_BLOCK, rank, 0);                                              \
    kp_here.__thread_id = KP_DETAIL_READ(KP_DETAIL_THREAD, rank, 0);                                         \
    kp_here.__grid_thread = KP_DETAIL_READ(KP_DETAIL_GRID_THREAD, rank, 0);                                  \
    kp_here.__dynamic_shared = KP_DETAIL_DYNAMIC_SHARED;                                                     \
    kp_here.__report = (kp_report *)kp_report_at;                                                            \
    kp_here.__has_whole_warps = KP_DETAIL_SIMPLE_IS_LEAN && sizeof(kp_wide) == sizeof(uint32_t);             \
    kp_here.__warp_size = KP_DETAIL_WARP_SIZE

#define KP_DETAIL_ENTER_SIMPLE(rank) KP_DETAIL_ENTER(rank, uint32_t, KP_VEC(1))
#define KP_DETAIL_ENTER_GENERAL(rank)                                                                        \
    KP_DETAIL_ENTER(rank, uint64_t, KP_DETAIL_RANKED(rank, 1, kp_elems_x, kp_elems_y, kp_elems_z))

#endif
