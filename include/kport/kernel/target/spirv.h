/* OpenCL. The back end knows these built-ins by OpenCL C's mangled names. */
#ifndef KPORT_KERNEL_TARGET_SPIRV_H
#define KPORT_KERNEL_TARGET_SPIRV_H

#include <kport/kernel/acc.h>

__attribute__((const)) uint64_t kp_detail_local_id(unsigned) __asm__("_Z12get_local_idj");
__attribute__((const)) uint64_t kp_detail_local_size(unsigned) __asm__("_Z14get_local_sizej");
__attribute__((const)) uint64_t kp_detail_group_id(unsigned) __asm__("_Z12get_group_idj");
__attribute__((const)) uint64_t kp_detail_num_groups(unsigned) __asm__("_Z14get_num_groupsj");
__attribute__((const)) uint64_t kp_detail_global_id(unsigned) __asm__("_Z13get_global_idj");
__attribute__((const)) uint64_t kp_detail_global_size(unsigned) __asm__("_Z15get_global_sizej");
void kp_detail_barrier(unsigned) __asm__("_Z7barrierj");
unsigned kp_detail_sub_group_shuffle(unsigned, unsigned) __asm__("_Z17sub_group_shufflejj");

/* kportcc replaces each call with the image's size. */
__attribute__((const)) unsigned kp_detail_sub_group_size(void);

#define KP_DETAIL_THREAD(axis, number) kp_detail_local_id(number)
#define KP_DETAIL_THREADS(axis, number) kp_detail_local_size(number)
#define KP_DETAIL_BLOCK(axis, number) kp_detail_group_id(number)
#define KP_DETAIL_BLOCKS(axis, number) kp_detail_num_groups(number)
#define KP_DETAIL_GRID_THREADS(axis, number) kp_detail_global_size(number)
#define KP_DETAIL_GLOBAL_ID(axis, number) kp_detail_global_id(number)

/* These give the old value alone. From clang's own compare-exchange, the back end would build a pair. */
uint32_t kp_detail_cas32(uint32_t *, int, int, int, uint32_t,
                         uint32_t) __asm__("_Z29__spirv_AtomicCompareExchangePU3AS4jiiijj");
uint64_t kp_detail_cas64(uint64_t *, int, int, int, uint64_t,
                         uint64_t) __asm__("_Z29__spirv_AtomicCompareExchangePU3AS4miiimm");
#define KP_DETAIL_CAS_AT(p, scope, expected, v)                                                              \
    (sizeof *(p) == 4 ? kp_detail_cas32((uint32_t *)(p), scope, 0, 0, v, expected)                           \
                      : kp_detail_cas64((uint64_t *)(p), scope, 0, 0, v, expected))
#define KP_DETAIL_CAS(ptx, constraint, p, expected, v, scope)                                                \
    ((scope) == KP_SCOPE_BLOCK    ? KP_DETAIL_CAS_AT(p, 2, expected, v)                                      \
     : (scope) == KP_SCOPE_DEVICE ? KP_DETAIL_CAS_AT(p, 1, expected, v)                                      \
                                  : KP_DETAIL_CAS_AT(p, 0, expected, v))

KP_INLINE void *kp_detail_align(unsigned char *__p, size_t __alignment) {
    return __p + (-(uintptr_t)__p & (__alignment - 1));
}

KP_INLINE void kp_detail_native_sync(void) {
    kp_detail_barrier(3); /* local and global memory */
}

KP_INLINE int kp_detail_lane(kp_acc __acc) {
    return kp_detail_thread_number(__acc) & (__acc->__warp_size - 1);
}

/* Outside rounds every thread of the block comes to each warp operation, whatever its mask. */
KP_INLINE void kp_detail_native_sync_warp(uint64_t __mask) {
    (void)__mask;
    kp_detail_native_sync();
}

KP_INLINE uint32_t kp_detail_native_shuffle(uint64_t __mask, uint32_t __value, int __lane) {
    (void)__mask;
    return kp_detail_sub_group_shuffle(__value, (unsigned)__lane);
}

/* The bits of 32 lanes, in the first of them. */
KP_INLINE uint32_t kp_detail_gather_bits(kp_acc __acc, uint32_t __bits) {
    int __lane = kp_detail_lane(__acc);
    int __lanes =
        kp_min(__acc->__warp_size, kp_detail_thread_count(__acc) - (kp_detail_thread_number(__acc) - __lane));
#define KP_DETAIL_GATHER(step)                                                                               \
    if (step < __acc->__warp_size)                                                                           \
    __bits |= kp_detail_sub_group_shuffle(                                                                   \
        __bits, (unsigned)(__lane % 32 + step < 32 && __lane + step < __lanes ? __lane + step : __lane))
    KP_DETAIL_GATHER(1);
    KP_DETAIL_GATHER(2);
    KP_DETAIL_GATHER(4);
    KP_DETAIL_GATHER(8);
    KP_DETAIL_GATHER(16);
    return __bits;
}

/* The ballot instruction is an extension, and in a warp that is not full PoCL's sums take in the lanes that
 * are missing. No shuffle here is under a branch that is left at run time: PoCL takes each for a barrier. */
KP_INLINE uint64_t kp_detail_native_ballot(kp_acc __acc, uint64_t __mask, bool __predicate) {
    (void)__mask;
    int __lane = kp_detail_lane(__acc);
    uint32_t __bits = kp_detail_gather_bits(__acc, (uint32_t)__predicate << __lane % 32);
    uint64_t __ballot = kp_detail_sub_group_shuffle(__bits, 0);
    if (__acc->__warp_size == 64) {
        bool __has_upper = kp_detail_thread_number(__acc) - __lane + 32 < kp_detail_thread_count(__acc);
        uint64_t __upper = kp_detail_sub_group_shuffle(__bits, __has_upper ? 32 : 0);
        __ballot |= __has_upper ? __upper << 32 : 0;
    }
    return __ballot;
}

#endif
