/* Warp operations. Every lane of the warp that has not ended must reach each of them, in the same pass of any
 * loop. A `_masked` form needs only the lanes of its mask, which all give the same mask, and leaves the
 * others out. */
#ifndef KPORT_KERNEL_WARP_H
#define KPORT_KERNEL_WARP_H

#include <kport/kernel/atomic.h>

/* kportcc replaces each call, once it is inlined, with a number of its own that is like no mask. */
uint64_t kp_detail_site(void);

/** How many lanes a warp has. On a CPU that is 1, unless KP_WARP_SIZE asks for more. */
KP_INLINE int kp_warp_size(kp_acc acc) {
    kp_detail_uses_warp();
    return acc->warp_size;
}

/** This thread's number in its warp. */
KP_INLINE int kp_warp_lane(kp_acc acc) {
    kp_detail_uses_warp();
    return kp_detail_lane(acc);
}

KP_INLINE uint64_t kp_detail_every_lane(kp_acc acc) {
    return UINT64_MAX >> (64 - kp_warp_size(acc));
}

KP_INLINE uint64_t kp_detail_named_lanes(kp_acc acc, uint64_t mask) {
    kp_detail_uses_masks();
    return mask & kp_detail_every_lane(acc);
}

/** A barrier for the lanes of a warp. Each then sees what those that came wrote before it. */
KP_INLINE void kp_warp_sync(kp_acc acc) {
    kp_detail_sync_warp(acc, kp_detail_every_lane(acc));
}

/** kp_warp_sync() among the lanes of the mask. */
KP_INLINE void kp_warp_sync_masked(kp_acc acc, uint64_t mask) {
    kp_detail_sync_warp(acc, kp_detail_named_lanes(acc, mask));
}

/** A bit for each lane that passed true. */
KP_INLINE uint64_t kp_warp_ballot(kp_acc acc, bool predicate) {
    return kp_detail_ballot(acc, kp_detail_every_lane(acc), predicate);
}

/** kp_warp_ballot() among the lanes of the mask. */
KP_INLINE uint64_t kp_warp_ballot_masked(kp_acc acc, uint64_t mask, bool predicate) {
    return kp_detail_ballot(acc, kp_detail_named_lanes(acc, mask), predicate);
}

/** A bit for each lane that has not ended. */
KP_INLINE uint64_t kp_warp_active_mask(kp_acc acc) {
    return kp_warp_ballot(acc, true);
}

/** Whether every lane passed true. */
KP_INLINE bool kp_warp_all(kp_acc acc, bool predicate) {
    return kp_warp_ballot(acc, !predicate) == 0;
}

/** Whether any lane passed true. */
KP_INLINE bool kp_warp_any(kp_acc acc, bool predicate) {
    return kp_warp_ballot(acc, predicate) != 0;
}

/** kp_warp_all() among the lanes of the mask. */
KP_INLINE bool kp_warp_all_masked(kp_acc acc, uint64_t mask, bool predicate) {
    return kp_warp_ballot_masked(acc, mask, !predicate) == 0;
}

/** kp_warp_any() among the lanes of the mask. */
KP_INLINE bool kp_warp_any_masked(kp_acc acc, uint64_t mask, bool predicate) {
    return kp_warp_ballot_masked(acc, mask, predicate) != 0;
}

/* CUDA has the mask first in every form. */
/** @cond */
#define KP_DETAIL_TAKES_NO_MASK(name)                                                                        \
    __attribute__((overloadable, unavailable("with a mask it is " #name "_masked")))
KP_DETAIL_TAKES_NO_MASK(kp_warp_sync) void kp_warp_sync(kp_acc, uint64_t);
KP_DETAIL_TAKES_NO_MASK(kp_warp_ballot) uint64_t kp_warp_ballot(kp_acc, uint64_t, bool);
KP_DETAIL_TAKES_NO_MASK(kp_warp_all) bool kp_warp_all(kp_acc, uint64_t, bool);
KP_DETAIL_TAKES_NO_MASK(kp_warp_any) bool kp_warp_any(kp_acc, uint64_t, bool);
/** @endcond */

enum { KP_DETAIL_FROM_INDEX, KP_DETAIL_FROM_BELOW, KP_DETAIL_FROM_ABOVE, KP_DETAIL_FROM_XOR };

/* The lane to read, which is the caller's own if the one asked for is outside its segment, its mask or its
 * block. */
KP_INLINE int kp_detail_source_lane(kp_acc acc, uint64_t mask, int from, int n, int width) {
    int size = kp_warp_size(acc), lane = kp_warp_lane(acc);
#ifdef KP_DETAIL_CPU
    /* To ask for a neighbour assumes nothing. */
    if (acc->is_split && size == 1)
        kp_detail_lanes_assumed(from == KP_DETAIL_FROM_INDEX || from == KP_DETAIL_FROM_XOR ? 2 * (n > 0) : n,
                                width);
#endif
    width = width > 0 && width < size ? width : size;
    unsigned own = (unsigned)(lane & (width - 1)), step = (unsigned)n;
    unsigned other = from == KP_DETAIL_FROM_INDEX   ? step
                     : from == KP_DETAIL_FROM_BELOW ? own - step
                     : from == KP_DETAIL_FROM_ABOVE ? own + step
                                                    : own ^ step;
    int distance = other < (unsigned)width ? (int)other - (int)own : 0;
    if (acc->has_masks && mask != kp_detail_every_lane(acc) && !(mask >> (lane + distance) & 1))
        distance = 0;
#ifndef KP_DETAIL_CPU
    if (!acc->has_whole_warps && kp_detail_thread_number(acc) + distance >= kp_detail_thread_count(acc))
        distance = 0;
#endif
    return lane + distance;
}

#ifdef KP_DETAIL_CPU
#define KP_DETAIL_PASS(bits, acc, mask, from, value, n, width)                                               \
    kp_detail_shuffle##bits(acc, mask, value, kp_detail_source_lane(acc, mask, from, n, width))
#else
#define KP_DETAIL_PASS(bits, ...) kp_detail_pass##bits(__VA_ARGS__)

KP_INLINE uint32_t kp_detail_pass32(kp_acc acc, uint64_t mask, int from, uint32_t value, int n, int width) {
    int lane = kp_detail_source_lane(acc, mask, from, n, width);
#ifdef __NVPTX__
    /* The instruction can find the lane itself. */
    width = width > 0 && width < 32 ? width : 32;
    bool is_plain = acc->has_whole_warps & (mask == UINT32_MAX) & ((unsigned)n < (unsigned)width);
    if (__builtin_constant_p(is_plain) && is_plain) {
        int segments = (32 - width) << 8, v = (int)value;
        kp_detail_meet_lanes(acc, mask, KP_DETAIL_AT_SHUFFLE, value);
        int moved = from == KP_DETAIL_FROM_INDEX   ? __nvvm_shfl_sync_idx_i32(~0U, v, n, segments | 31)
                    : from == KP_DETAIL_FROM_BELOW ? __nvvm_shfl_sync_up_i32(~0U, v, n, segments)
                    : from == KP_DETAIL_FROM_ABOVE ? __nvvm_shfl_sync_down_i32(~0U, v, n, segments | 31)
                                                   : __nvvm_shfl_sync_bfly_i32(~0U, v, n, segments | 31);
        bool has_ended =
            kp_detail_lanes_may_end() && !((uint32_t)kp_detail_native_ballot(acc, mask, true) >> lane & 1);
        return has_ended ? value : (uint32_t)moved;
    }
#endif
    return kp_detail_shuffle32(acc, mask, value, lane);
}

KP_INLINE uint64_t kp_detail_pass64(kp_acc acc, uint64_t mask, int from, uint64_t value, int n, int width) {
    uint64_t low = kp_detail_pass32(acc, mask, from, (uint32_t)value, n, width);
    return (uint64_t)kp_detail_pass32(acc, mask, from, (uint32_t)(value >> 32), n, width) << 32 | low;
}
#endif

#define KP_DETAIL_SHUFFLE_FN(id, T, bits)                                                                    \
    KP_INLINE T kp_detail_shuffle_##id(kp_acc acc, bool is_masked, uint64_t mask, int from, T v, int n,      \
                                       int width) {                                                          \
        mask = is_masked ? mask & kp_detail_every_lane(acc) : kp_detail_every_lane(acc);                     \
        return __builtin_bit_cast(                                                                           \
            T, KP_DETAIL_PASS(bits, acc, mask, from, __builtin_bit_cast(uint##bits##_t, v), n, width));      \
    }

KP_DETAIL_SHUFFLE_FN(i32, int32_t, 32)
KP_DETAIL_SHUFFLE_FN(u32, uint32_t, 32)
KP_DETAIL_SHUFFLE_FN(f32, float, 32)
KP_DETAIL_SHUFFLE_FN(i64, int64_t, 64)
KP_DETAIL_SHUFFLE_FN(u64, uint64_t, 64)
KP_DETAIL_SHUFFLE_FN(f64, double, 64)

KP_INLINE void kp_detail_mind_order(bool has_mask) __attribute__((diagnose_if(
    has_mask,
    "this shuffle seems to start with a mask, as CUDA's do. For that there are kp_warp_shuffle_masked, "
    "kp_warp_shuffle_up_masked, kp_warp_shuffle_down_masked and kp_warp_shuffle_xor_masked",
    "warning"))) {
    (void)has_mask;
}

/* Nobody shuffles a constant, or has a real number for a lane. A width that was left out is a pointer. */
#define KP_DETAIL_SEEMS_MASKED(v, n, width)                                                                  \
    (_Generic((n), float: 1, double: 1, default: 0) ||                                                       \
     (_Generic((width), const void *: 0, default: 1) && __builtin_constant_p(v)))

#define KP_DETAIL_SHUFFLE(from, acc, v, n, width, ...)                                                       \
    (kp_detail_mind_order(KP_DETAIL_SEEMS_MASKED(v, n, width)), _Generic(+(v),                               \
         KP_DETAIL_NUMBERS(kp_detail_shuffle))(acc, false, 0, from, v, (int)(n), (int)(uintptr_t)(width)))
#define KP_DETAIL_SHUFFLE_MASKED(from, acc, mask, v, n, width, ...)                                          \
    (kp_detail_uses_masks(),                                                                                 \
     _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_shuffle))(acc, true, mask, from, v, (int)(n), (int)(width)))

/** `(acc, v, lane[, width])` gives that lane's `v`, or the caller's own if the lane is out of range or has
 * ended. A width, which is a power of two, cuts the warp into segments. */
#define kp_warp_shuffle(...) KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_INDEX, __VA_ARGS__, (const void *)0, 0)
/** `(acc, v, distance[, width])` is kp_warp_shuffle() from the lane that far below. */
#define kp_warp_shuffle_up(...) KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_BELOW, __VA_ARGS__, (const void *)0, 0)
/** `(acc, v, distance[, width])` is kp_warp_shuffle() from the lane that far above. */
#define kp_warp_shuffle_down(...) KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_ABOVE, __VA_ARGS__, (const void *)0, 0)
/** `(acc, v, bits[, width])` is kp_warp_shuffle() from the lane whose number differs in those bits. */
#define kp_warp_shuffle_xor(...) KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_XOR, __VA_ARGS__, (const void *)0, 0)

/** `(acc, mask, v, lane[, width])` is kp_warp_shuffle() among the lanes of the mask. */
#define kp_warp_shuffle_masked(...) KP_DETAIL_SHUFFLE_MASKED(KP_DETAIL_FROM_INDEX, __VA_ARGS__, 0, 0)
/** `(acc, mask, v, distance[, width])` is kp_warp_shuffle_up() among the lanes of the mask. */
#define kp_warp_shuffle_up_masked(...) KP_DETAIL_SHUFFLE_MASKED(KP_DETAIL_FROM_BELOW, __VA_ARGS__, 0, 0)
/** `(acc, mask, v, distance[, width])` is kp_warp_shuffle_down() among the lanes of the mask. */
#define kp_warp_shuffle_down_masked(...) KP_DETAIL_SHUFFLE_MASKED(KP_DETAIL_FROM_ABOVE, __VA_ARGS__, 0, 0)
/** `(acc, mask, v, bits[, width])` is kp_warp_shuffle_xor() among the lanes of the mask. */
#define kp_warp_shuffle_xor_masked(...) KP_DETAIL_SHUFFLE_MASKED(KP_DETAIL_FROM_XOR, __VA_ARGS__, 0, 0)

#endif
