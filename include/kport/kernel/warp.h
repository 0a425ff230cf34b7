/* Warp operations. Every lane of the warp that has not ended must reach each of them. */
#ifndef KPORT_KERNEL_WARP_H
#define KPORT_KERNEL_WARP_H

#include <kport/kernel/atomic.h>

KP_INLINE int kp_warp_size(kp_acc acc) {
    kp_detail_uses_warp();
    return acc->warp_size;
}

KP_INLINE int kp_warp_lane(kp_acc acc) {
    kp_detail_uses_warp();
    return kp_detail_lane(acc);
}

KP_INLINE uint64_t kp_warp_ballot(kp_acc acc, bool predicate) {
    kp_detail_uses_warp();
    return kp_detail_ballot(acc, predicate);
}

KP_INLINE uint64_t kp_warp_active_mask(kp_acc acc) {
    return kp_warp_ballot(acc, true);
}

KP_INLINE bool kp_warp_all(kp_acc acc, bool predicate) {
    return kp_warp_ballot(acc, !predicate) == 0;
}

KP_INLINE bool kp_warp_any(kp_acc acc, bool predicate) {
    return kp_warp_ballot(acc, predicate) != 0;
}

enum { KP_DETAIL_FROM_INDEX, KP_DETAIL_FROM_BELOW, KP_DETAIL_FROM_ABOVE, KP_DETAIL_FROM_XOR };

/* The lane to read, which is the caller's own if the one asked for is outside its segment or its block. */
KP_INLINE int kp_detail_source_lane(kp_acc acc, int from, int n, int width) {
    int size = kp_warp_size(acc), lane = kp_warp_lane(acc);
    width = width > 0 && width < size ? width : size;
    unsigned own = (unsigned)(lane & (width - 1)), step = (unsigned)n;
    unsigned other = from == KP_DETAIL_FROM_INDEX   ? step
                     : from == KP_DETAIL_FROM_BELOW ? own - step
                     : from == KP_DETAIL_FROM_ABOVE ? own + step
                                                    : own ^ step;
    int distance = other < (unsigned)width ? (int)other - (int)own : 0;
    return kp_detail_thread_number(acc) + distance < kp_detail_thread_count(acc) ? lane + distance : lane;
}

#ifndef KP_DETAIL_CPU
KP_INLINE uint64_t kp_detail_shuffle64(kp_acc acc, uint64_t value, int lane) {
    uint64_t low = kp_detail_shuffle32(acc, (uint32_t)value, lane);
    return (uint64_t)kp_detail_shuffle32(acc, (uint32_t)(value >> 32), lane) << 32 | low;
}
#endif

#define KP_DETAIL_SHUFFLE_FN(id, T, bits)                                                                    \
    KP_INLINE T kp_detail_shuffle_##id(kp_acc acc, int from, T v, int n, int width) {                        \
        return __builtin_bit_cast(T, kp_detail_shuffle##bits(acc, __builtin_bit_cast(uint##bits##_t, v),     \
                                                             kp_detail_source_lane(acc, from, n, width)));   \
    }

KP_DETAIL_SHUFFLE_FN(i32, int32_t, 32)
KP_DETAIL_SHUFFLE_FN(u32, uint32_t, 32)
KP_DETAIL_SHUFFLE_FN(f32, float, 32)
KP_DETAIL_SHUFFLE_FN(i64, int64_t, 64)
KP_DETAIL_SHUFFLE_FN(u64, uint64_t, 64)
KP_DETAIL_SHUFFLE_FN(f64, double, 64)

#define KP_DETAIL_SHUFFLE(from, acc, v, n, width, ...)                                                       \
    _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_shuffle))(acc, from, v, (int)(n), (int)(width))

/** (acc, value, lane[, width]). A width, which is a power of two, cuts the warp into segments. */
#define kp_warp_shuffle(...) KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_INDEX, __VA_ARGS__, 0, 0)
#define kp_warp_shuffle_up(...) KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_BELOW, __VA_ARGS__, 0, 0)
#define kp_warp_shuffle_down(...) KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_ABOVE, __VA_ARGS__, 0, 0)
#define kp_warp_shuffle_xor(...) KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_XOR, __VA_ARGS__, 0, 0)

#endif
