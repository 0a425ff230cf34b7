/* What a host compiler sees. Kernels in a shared header compile there as unused functions; to call one that
 * uses any of this is a link error that names kp_detail_only_in_kernels. */
#ifndef KPORT_KERNEL_OUTSIDE_H
#define KPORT_KERNEL_OUTSIDE_H

#include <kport/kernel/acc.h>

#define KP_KERNEL KP_INLINE
#define KP_KERNEL_2D KP_INLINE
#define KP_KERNEL_3D KP_INLINE
#define KP_INSTANTIATE(name, ...)
#define KP_MAX_BLOCK(n)
#define KP_WARP_SIZE(...)
#define KP_SCHEDULE(kind, chunk)
#define KP_SHARED_BYTES_FN(f)
#define KP_SCHEDULE_FN(f)
#define KP_DEVICE_GLOBAL static __attribute__((__unused__))
#define KP_DEVICE_CONSTANT KP_DEVICE_GLOBAL
#define KP_SHARED(type, name, count)                                                                         \
    __typeof__(type) *const name = (__typeof__(type) *)(size_t)kp_detail_only_in_kernels(0, count)
#define KP_SINGLE_THREAD_BLOCK 1
#define KP_FP_REASSOCIATE

#define kp_store_streaming(p, v) ((void)(*(p) = (v)))

int kp_detail_only_in_kernels(kp_acc __acc, ...);

#define KP_DETAIL_OUTSIDE(...) kp_detail_only_in_kernels(__VA_ARGS__)
#define KP_DETAIL_OUTSIDE_AS(like, ...)                                                                      \
    __extension__({                                                                                          \
        KP_DETAIL_OUTSIDE(__VA_ARGS__);                                                                      \
        like;                                                                                                \
    })

#define kp_fence(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_sync_block(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_sync_block_count(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_sync_block_and(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_sync_block_or(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_sync_grid(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_size(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_lane(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_all(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_any(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_sync(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_sync_masked(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_all_masked(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_any_masked(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_assert(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_printf(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_block_sort(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_block_sort_pairs(...) KP_DETAIL_OUTSIDE(__VA_ARGS__)
#define kp_warp_ballot(...) ((uint64_t)KP_DETAIL_OUTSIDE(__VA_ARGS__))
#define kp_warp_ballot_masked(...) ((uint64_t)KP_DETAIL_OUTSIDE(__VA_ARGS__))
#define kp_warp_active_mask(...) ((uint64_t)KP_DETAIL_OUTSIDE(__VA_ARGS__))
#define kp_atomic_add(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_sub(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_min(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_max(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_exchange(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_and(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_or(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_xor(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_inc(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_dec(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_atomic_cas(acc, p, ...) KP_DETAIL_OUTSIDE_AS(*(p), acc, __VA_ARGS__)
#define kp_warp_shuffle(acc, v, ...) KP_DETAIL_OUTSIDE_AS(v, acc, __VA_ARGS__)
#define kp_warp_shuffle_up(acc, v, ...) KP_DETAIL_OUTSIDE_AS(v, acc, __VA_ARGS__)
#define kp_warp_shuffle_down(acc, v, ...) KP_DETAIL_OUTSIDE_AS(v, acc, __VA_ARGS__)
#define kp_warp_shuffle_xor(acc, v, ...) KP_DETAIL_OUTSIDE_AS(v, acc, __VA_ARGS__)
#define kp_warp_shuffle_masked(acc, mask, v, ...) KP_DETAIL_OUTSIDE_AS(v, acc, mask, __VA_ARGS__)
#define kp_warp_shuffle_up_masked(acc, mask, v, ...) KP_DETAIL_OUTSIDE_AS(v, acc, mask, __VA_ARGS__)
#define kp_warp_shuffle_down_masked(acc, mask, v, ...) KP_DETAIL_OUTSIDE_AS(v, acc, mask, __VA_ARGS__)
#define kp_warp_shuffle_xor_masked(acc, mask, v, ...) KP_DETAIL_OUTSIDE_AS(v, acc, mask, __VA_ARGS__)
#define kp_block_sum(acc, v) KP_DETAIL_OUTSIDE_AS(v, acc)
#define kp_block_min(acc, v) KP_DETAIL_OUTSIDE_AS(v, acc)
#define kp_block_max(acc, v) KP_DETAIL_OUTSIDE_AS(v, acc)
#define kp_block_scan_inclusive(acc, to, from, n) KP_DETAIL_OUTSIDE_AS(*(to), acc, from, n)
#define kp_block_scan_exclusive(acc, to, from, n) KP_DETAIL_OUTSIDE_AS(*(to), acc, from, n)

#endif
