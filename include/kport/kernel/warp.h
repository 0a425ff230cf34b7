/* Warp operations. Every lane of the warp that has not ended must reach each of them, in the same iteration
 * of any loop. A `_masked` form needs only the lanes of its mask, which all give the same mask, and leaves
 * the others out. */
#ifndef KPORT_KERNEL_WARP_H
#define KPORT_KERNEL_WARP_H

#include <kport/kernel/atomic.h>

/* kportcc replaces each call, once it is inlined, with a number of its own that is like no mask. */
uint64_t kp_detail_site(void);

/** How many lanes a warp has. On a CPU that is 1, unless KP_WARP_SIZE asks for more. */
KP_INLINE int kp_warp_size(kp_acc __acc) {
    kp_detail_uses_warp();
    return __acc->__warp_size;
}

/** This thread's number in its warp. */
KP_INLINE int kp_warp_lane(kp_acc __acc) {
    kp_detail_uses_warp();
    return kp_detail_lane(__acc);
}

KP_INLINE uint64_t kp_detail_every_lane(kp_acc __acc) {
    kp_detail_uses_warp();
    return UINT64_MAX >> (64 - __acc->__warp_size);
}

KP_INLINE uint64_t kp_detail_named_lanes(kp_acc __acc, uint64_t __mask) {
    kp_detail_uses_masks();
    return __mask & kp_detail_every_lane(__acc);
}

/** A barrier for the lanes of a warp. Each then sees what those that came wrote before it. */
KP_INLINE void kp_warp_sync(kp_acc __acc) {
    kp_detail_sync_warp(__acc, kp_detail_every_lane(__acc));
}

/** kp_warp_sync() among the lanes of the mask. */
KP_INLINE void kp_warp_sync_masked(kp_acc __acc, uint64_t __mask) {
    kp_detail_sync_warp(__acc, kp_detail_named_lanes(__acc, __mask));
}

/** A bit for each lane that passed true. */
KP_INLINE uint64_t kp_warp_ballot(kp_acc __acc, bool __predicate) {
    return kp_detail_ballot(__acc, kp_detail_every_lane(__acc), __predicate);
}

/** kp_warp_ballot() among the lanes of the mask. */
KP_INLINE uint64_t kp_warp_ballot_masked(kp_acc __acc, uint64_t __mask, bool __predicate) {
    return kp_detail_ballot(__acc, kp_detail_named_lanes(__acc, __mask), __predicate);
}

/** A bit for each lane that has not ended. */
KP_INLINE uint64_t kp_warp_active_mask(kp_acc __acc) {
    return kp_warp_ballot(__acc, true);
}

/** Whether every lane passed true. */
KP_INLINE bool kp_warp_all(kp_acc __acc, bool __predicate) {
    return kp_warp_ballot(__acc, !__predicate) == 0;
}

/** Whether any lane passed true. */
KP_INLINE bool kp_warp_any(kp_acc __acc, bool __predicate) {
    return kp_warp_ballot(__acc, __predicate) != 0;
}

/** kp_warp_all() among the lanes of the mask. */
KP_INLINE bool kp_warp_all_masked(kp_acc __acc, uint64_t __mask, bool __predicate) {
    return kp_warp_ballot_masked(__acc, __mask, !__predicate) == 0;
}

/** kp_warp_any() among the lanes of the mask. */
KP_INLINE bool kp_warp_any_masked(kp_acc __acc, uint64_t __mask, bool __predicate) {
    return kp_warp_ballot_masked(__acc, __mask, __predicate) != 0;
}

/* CUDA has the mask first in every form. */
/** @cond */
#define KP_DETAIL_TAKES_NO_MASK(name)                                                                        \
    __attribute__((__overloadable__, __unavailable__("with a mask it is " #name "_masked")))
KP_DETAIL_TAKES_NO_MASK(kp_warp_sync) void kp_warp_sync(kp_acc, uint64_t);
KP_DETAIL_TAKES_NO_MASK(kp_warp_ballot) uint64_t kp_warp_ballot(kp_acc, uint64_t, bool);
KP_DETAIL_TAKES_NO_MASK(kp_warp_all) bool kp_warp_all(kp_acc, uint64_t, bool);
KP_DETAIL_TAKES_NO_MASK(kp_warp_any) bool kp_warp_any(kp_acc, uint64_t, bool);
/** @endcond */

/* With KP_DETAIL_OR_ZERO, a lane that is in range but takes no part gives 0, as in CUDA. */
enum {
    KP_DETAIL_FROM_INDEX,
    KP_DETAIL_FROM_BELOW,
    KP_DETAIL_FROM_ABOVE,
    KP_DETAIL_FROM_XOR,
    KP_DETAIL_OR_ZERO
};

/* How far away the lane to read is. That is 0 if it lies outside the caller's segment. */
KP_INLINE int kp_detail_distance(kp_acc __acc, int __from, int __n, int __width) {
    const int __size = __acc->__warp_size;
#ifdef KP_DETAIL_CPU
    /* To ask for a neighbour assumes nothing. */
    if (__acc->__is_split && __size == 1)
        kp_detail_lanes_assumed(
            __from == KP_DETAIL_FROM_INDEX || __from == KP_DETAIL_FROM_XOR ? 2 * (__n > 0) : __n, __width);
#endif
    __width = __width > 0 && __width < __size ? __width : __size;
    unsigned __own = (unsigned)(kp_warp_lane(__acc) & (__width - 1)), __step = (unsigned)__n;
    unsigned __other = __from == KP_DETAIL_FROM_INDEX   ? __step
                       : __from == KP_DETAIL_FROM_BELOW ? __own - __step
                       : __from == KP_DETAIL_FROM_ABOVE ? __own + __step
                                                        : __own ^ __step;
    return __other < (unsigned)__width ? (int)__other - (int)__own : 0;
}

/* Whether that lane is in the mask and in the block. It may still have ended. */
KP_INLINE bool kp_detail_takes_part(kp_acc __acc, uint64_t __mask, int __distance) {
    bool __is_named = true;
    if (__acc->__has_masks && __mask != kp_detail_every_lane(__acc))
        __is_named = __mask >> (kp_warp_lane(__acc) + __distance) & 1;
#ifndef KP_DETAIL_CPU
    if (!__acc->__has_whole_warps)
        __is_named &= kp_detail_thread_number(__acc) + __distance < kp_detail_thread_count(__acc);
#endif
    return __is_named;
}

#ifdef __NVPTX__
/* The instruction can find the lane itself. */
KP_INLINE uint32_t kp_detail_move_word(kp_acc __acc, uint64_t __mask, int __from, uint32_t __value, int __n,
                                       int __width, int __lane, uint32_t __absent) {
    __width = __width > 0 && __width < 32 ? __width : 32;
    __mask = kp_detail_members(__acc, __mask);
    bool __is_plain = __acc->__has_whole_warps & (__mask == UINT32_MAX) & ((unsigned)__n < (unsigned)__width);
    if (!__builtin_constant_p(__is_plain) || !__is_plain)
        return kp_detail_shuffle32(__acc, __mask, __value, __lane, __absent);
    int __segments = (32 - __width) << 8, __v = (int)__value;
    kp_detail_meet_lanes(__acc, __mask, KP_DETAIL_AT_SHUFFLE, __value);
    int __moved = __from == KP_DETAIL_FROM_INDEX   ? __nvvm_shfl_sync_idx_i32(~0U, __v, __n, __segments | 31)
                  : __from == KP_DETAIL_FROM_BELOW ? __nvvm_shfl_sync_up_i32(~0U, __v, __n, __segments)
                  : __from == KP_DETAIL_FROM_ABOVE
                      ? __nvvm_shfl_sync_down_i32(~0U, __v, __n, __segments | 31)
                      : __nvvm_shfl_sync_bfly_i32(~0U, __v, __n, __segments | 31);
    bool __has_ended =
        kp_detail_lanes_may_end() && !((uint32_t)kp_detail_native_ballot(__acc, __mask, true) >> __lane & 1);
    return __has_ended ? __absent : (uint32_t)__moved;
}
#define KP_DETAIL_MOVE(bits, ...) kp_detail_move_word(__VA_ARGS__)
#else
#define KP_DETAIL_MOVE(bits, acc, mask, from, value, n, width, lane, absent)                                 \
    kp_detail_shuffle##bits(acc, mask, value, lane, absent)
#endif

#define KP_DETAIL_PASS_FN(bits)                                                                              \
    KP_INLINE uint##bits##_t kp_detail_pass##bits(kp_acc __acc, uint64_t __mask, int __how,                  \
                                                  uint##bits##_t __value, int __n, int __width) {            \
        const int __from = __how % KP_DETAIL_OR_ZERO,                                                        \
                  __distance = kp_detail_distance(__acc, __from, __n, __width);                              \
        const bool __takes_part = kp_detail_takes_part(__acc, __mask, __distance),                           \
                   __gives_zero = __how >= KP_DETAIL_OR_ZERO;                                                \
        const uint##bits##_t __moved = KP_DETAIL_MOVE(bits, __acc, __mask, __from, __value, __n, __width,    \
                                                      kp_warp_lane(__acc) + (__takes_part ? __distance : 0), \
                                                      __gives_zero ? 0 : __value);                           \
        return __gives_zero && !__takes_part ? 0 : __moved;                                                  \
    }

KP_DETAIL_PASS_FN(32)
#ifdef KP_DETAIL_CPU
KP_DETAIL_PASS_FN(64)
#else
KP_INLINE uint64_t kp_detail_pass64(kp_acc __acc, uint64_t __mask, int __how, uint64_t __value, int __n,
                                    int __width) {
    uint64_t __low = kp_detail_pass32(__acc, __mask, __how, (uint32_t)__value, __n, __width);
    return (uint64_t)kp_detail_pass32(__acc, __mask, __how, (uint32_t)(__value >> 32), __n, __width) << 32 |
           __low;
}
#endif

#define KP_DETAIL_SHUFFLE_FN(id, T, bits)                                                                    \
    KP_INLINE T kp_detail_shuffle_##id(kp_acc __acc, bool __is_masked, uint64_t __mask, int __from, T __v,   \
                                       int __n, int __width) {                                               \
        __mask = __is_masked ? __mask & kp_detail_every_lane(__acc) : kp_detail_every_lane(__acc);           \
        return __builtin_bit_cast(T, kp_detail_pass##bits(__acc, __mask, __from,                             \
                                                          __builtin_bit_cast(uint##bits##_t, __v), __n,      \
                                                          __width));                                         \
    }

KP_DETAIL_SHUFFLE_FN(i32, int32_t, 32)
KP_DETAIL_SHUFFLE_FN(u32, uint32_t, 32)
KP_DETAIL_SHUFFLE_FN(f32, float, 32)
KP_DETAIL_SHUFFLE_FN(i64, int64_t, 64)
KP_DETAIL_SHUFFLE_FN(u64, uint64_t, 64)
KP_DETAIL_SHUFFLE_FN(f64, double, 64)

KP_INLINE void kp_detail_mind_order(bool __has_mask) __attribute__((__diagnose_if__(
    __has_mask,
    "this shuffle seems to start with a mask, as CUDA's do. For that there are kp_warp_shuffle_masked, "
    "kp_warp_shuffle_up_masked, kp_warp_shuffle_down_masked and kp_warp_shuffle_xor_masked",
    "error"))) {
    (void)__has_mask;
}

/* Nobody shuffles a constant, has a real number for a lane, or cuts a warp into threes. A width that was left
 * out is a pointer, and so is what follows one. */
#define KP_DETAIL_IS_GIVEN(argument) _Generic((argument), const void *: 0, default: 1)
#define KP_DETAIL_IS_ODD_WIDTH(v, n, width)                                                                  \
    (__builtin_popcountl(width) != 1 ||                                                                      \
     (width == 1 && !__builtin_constant_p(n) &&                                                              \
      _Generic(+(v), unsigned: 1, unsigned long: 1, unsigned long long: 1, default: 0)))
#define KP_DETAIL_SEEMS_MASKED(v, n, width, more)                                                            \
    (_Generic((n), float: 1, double: 1, default: 0) || KP_DETAIL_IS_GIVEN(more) ||                           \
     (KP_DETAIL_IS_GIVEN(width) &&                                                                           \
      (__builtin_constant_p(v) ||                                                                            \
       (__builtin_constant_p(width) && KP_DETAIL_IS_ODD_WIDTH(v, n, (uintptr_t)(width))))))

#define KP_DETAIL_SHUFFLE(from, acc, v, n, width, more, ...)                                                 \
    (kp_detail_mind_order(KP_DETAIL_SEEMS_MASKED(v, n, width, more)), _Generic(+(v),                         \
         KP_DETAIL_NUMBERS(kp_detail_shuffle))(acc, false, 0, from, v, (int)(n), (int)(uintptr_t)(width)))
#define KP_DETAIL_SHUFFLE_MASKED(from, acc, mask, v, n, width, ...)                                          \
    (kp_detail_uses_masks(),                                                                                 \
     _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_shuffle))(acc, true, mask, from, v, (int)(n), (int)(width)))

/** `(acc, v, lane[, width])` gives that lane's `v`, or the caller's own if the lane is out of range or has
 * ended. A width, which is a power of two, cuts the warp into segments. */
#define kp_warp_shuffle(...)                                                                                 \
    KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_INDEX, __VA_ARGS__, (const void *)0, (const void *)0, 0)
/** `(acc, v, distance[, width])` is kp_warp_shuffle() from the lane that far below. */
#define kp_warp_shuffle_up(...)                                                                              \
    KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_BELOW, __VA_ARGS__, (const void *)0, (const void *)0, 0)
/** `(acc, v, distance[, width])` is kp_warp_shuffle() from the lane that far above. */
#define kp_warp_shuffle_down(...)                                                                            \
    KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_ABOVE, __VA_ARGS__, (const void *)0, (const void *)0, 0)
/** `(acc, v, bits[, width])` is kp_warp_shuffle() from the lane whose number differs in those bits. */
#define kp_warp_shuffle_xor(...)                                                                             \
    KP_DETAIL_SHUFFLE(KP_DETAIL_FROM_XOR, __VA_ARGS__, (const void *)0, (const void *)0, 0)

/** `(acc, mask, v, lane[, width])` is kp_warp_shuffle() among the lanes of the mask. */
#define kp_warp_shuffle_masked(...) KP_DETAIL_SHUFFLE_MASKED(KP_DETAIL_FROM_INDEX, __VA_ARGS__, 0, 0)
/** `(acc, mask, v, distance[, width])` is kp_warp_shuffle_up() among the lanes of the mask. */
#define kp_warp_shuffle_up_masked(...) KP_DETAIL_SHUFFLE_MASKED(KP_DETAIL_FROM_BELOW, __VA_ARGS__, 0, 0)
/** `(acc, mask, v, distance[, width])` is kp_warp_shuffle_down() among the lanes of the mask. */
#define kp_warp_shuffle_down_masked(...) KP_DETAIL_SHUFFLE_MASKED(KP_DETAIL_FROM_ABOVE, __VA_ARGS__, 0, 0)
/** `(acc, mask, v, bits[, width])` is kp_warp_shuffle_xor() among the lanes of the mask. */
#define kp_warp_shuffle_xor_masked(...) KP_DETAIL_SHUFFLE_MASKED(KP_DETAIL_FROM_XOR, __VA_ARGS__, 0, 0)

#endif
