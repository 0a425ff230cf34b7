// Warp operations. CUDA's warp has 32 lanes, which may be half of the device's. HIP's is the device's own,
// unless the source counts on a number.
#ifndef KPORT_CUDA_WARPS_HPP
#define KPORT_CUDA_WARPS_HPP

#include <kport/cuda/declarations.hpp>

#ifdef KP_DETAIL_HIP
using kp_detail_lane_bits = unsigned long long;
#else
using kp_detail_lane_bits = unsigned;
#endif

#ifndef KP_DETAIL_LANES
#define KP_DETAIL_OWN_LANES (~kp_detail_lane_bits())
static constexpr struct kp_detail_warp_size {
    KP_DETAIL_CUDA operator int() const {
        return kp_warp_size(kp_detail_current());
    }
} warpSize{};
KP_INLINE int kp_detail_first_lane() {
    return 0;
}
#else
#define KP_DETAIL_OWN_LANES kp_detail_lane_bits(~0ULL >> (64 - warpSize))
static constexpr int warpSize = KP_DETAIL_LANES;
KP_INLINE int kp_detail_first_lane() {
    return kp_warp_lane(kp_detail_current()) & (32 & warpSize) & (kp_warp_size(kp_detail_current()) - 1);
}
#endif

KP_INLINE int kp_detail_own_lane() {
    return kp_warp_lane(kp_detail_current()) & (warpSize - 1);
}

// A kernel whose masks are all plainly full is spared what other masks cost.
struct kp_detail_mask {
    kp_detail_lane_bits __bits;

    KP_DETAIL_CUDA kp_detail_mask(kp_detail_lane_bits __all)
        __attribute__((__enable_if__(!(~__all & KP_DETAIL_OWN_LANES), "")))
        : __bits(__all & KP_DETAIL_OWN_LANES) {}
    KP_DETAIL_CUDA kp_detail_mask(kp_detail_lane_bits __some) : __bits(__some & KP_DETAIL_OWN_LANES) {
        kp_detail_uses_masks();
    }
    KP_DETAIL_CUDA uint64_t __on_device() const {
        return uint64_t(__bits) << kp_detail_first_lane() & kp_detail_every_lane(kp_detail_current());
    }
};

#define KP_DETAIL_EVERY_LANE kp_detail_mask(~kp_detail_lane_bits())

KP_DETAIL_CUDA void __syncwarp(kp_detail_mask __mask = KP_DETAIL_EVERY_LANE) {
    kp_detail_sync_warp(kp_detail_current(), __mask.__on_device());
}

KP_DETAIL_CUDA kp_detail_lane_bits __ballot_sync(kp_detail_mask __mask, int __predicate) {
    return kp_detail_lane_bits(kp_detail_ballot(kp_detail_current(), __mask.__on_device(), __predicate) >>
                               kp_detail_first_lane()) &
           __mask.__bits;
}

KP_DETAIL_CUDA int __any_sync(kp_detail_mask __mask, int __predicate) {
    return __ballot_sync(__mask, __predicate) != 0;
}
KP_DETAIL_CUDA int __all_sync(kp_detail_mask __mask, int __predicate) {
    return __ballot_sync(__mask, !__predicate) == 0;
}
KP_DETAIL_CUDA int __uni_sync(kp_detail_mask __mask, int __predicate) {
    return __all_sync(__mask, __predicate) | __all_sync(__mask, !__predicate);
}

// The device's lanes that are in the caller's branch, and maybe some that have ended.
uint64_t kp_detail_converged_lanes(kp_acc __acc, uint32_t __waits_for_all);

#define KP_DETAIL_BRANCH(waits_for_all)                                                                      \
    kp_detail_lane_bits(kp_detail_converged_lanes(kp_detail_current(), waits_for_all) >>                     \
                        kp_detail_first_lane())

// It does not wait for lanes that wait for a lock, since the caller may hold that.
KP_DETAIL_CUDA kp_detail_lane_bits __activemask() {
    return __ballot_sync(KP_DETAIL_BRANCH(false), 1);
}

// A bool, a char, a short or an enum takes the overload for its promoted type.
template <class __T, bool = __is_integral(__T) || (__is_enum(__T) && !__is_scoped_enum(__T))>
struct kp_detail_promotion {
    using __type = __T;
};
template <class __T> struct kp_detail_promotion<__T, true> {
    using __type = decltype(+__T());
};
template <class __T> using kp_detail_promoted = typename kp_detail_promotion<__T>::__type;

template <class __T>
KP_DETAIL_CUDA __T kp_detail_exchange(kp_detail_mask __mask, int __from, __T __v, int __n, int __width) {
    const kp_acc __acc = kp_detail_current();
    __from += KP_DETAIL_OR_ZERO;
    if constexpr (__is_same(__T, float) || __is_same(__T, double) || __is_same(__T, int) ||
                  __is_same(__T, unsigned)) {
        return _Generic(__v, KP_DETAIL_NUMBERS(kp_detail_shuffle))(__acc, true, __mask.__on_device(), __from,
                                                                   __v, __n, __width);
    } else {
        uint32_t __words[(sizeof __v + 3) / 4] = {};
        __builtin_memcpy(__words, (const void *)&__v, sizeof __v);
#pragma unroll
        for (uint32_t &__word : __words)
            __word = kp_detail_shuffle_u32(__acc, true, __mask.__on_device(), __from, __word, __n, __width);
        __builtin_memcpy((void *)&__v, __words, sizeof __v);
        return __v;
    }
}

template <class __T>
KP_DETAIL_CUDA kp_detail_promoted<__T> __shfl_sync(kp_detail_mask __mask, __T __v, int __lane,
                                                   int __width = warpSize) {
    return kp_detail_exchange<kp_detail_promoted<__T>>(__mask, KP_DETAIL_FROM_INDEX, __v,
                                                       __lane & (__width - 1), __width);
}

template <class __T>
KP_DETAIL_CUDA kp_detail_promoted<__T> __shfl_up_sync(kp_detail_mask __mask, __T __v, unsigned __distance,
                                                      int __width = warpSize) {
    return kp_detail_exchange<kp_detail_promoted<__T>>(__mask, KP_DETAIL_FROM_BELOW, __v,
                                                       int(__distance) & (warpSize - 1), __width);
}

template <class __T>
KP_DETAIL_CUDA kp_detail_promoted<__T> __shfl_down_sync(kp_detail_mask __mask, __T __v, unsigned __distance,
                                                        int __width = warpSize) {
    return kp_detail_exchange<kp_detail_promoted<__T>>(__mask, KP_DETAIL_FROM_ABOVE, __v,
                                                       int(__distance) & (warpSize - 1), __width);
}

// A lane may read from an earlier segment, but not from a later one.
template <class __T>
KP_DETAIL_CUDA kp_detail_promoted<__T> __shfl_xor_sync(kp_detail_mask __mask, __T __v, int __flipped,
                                                       int __width = warpSize) {
    __flipped &= warpSize - 1;
    const bool __is_later = __flipped >= __width && (kp_detail_own_lane() ^ __flipped) > kp_detail_own_lane();
    return kp_detail_exchange<kp_detail_promoted<__T>>(__mask, KP_DETAIL_FROM_XOR, __v,
                                                       __is_later ? 0 : __flipped, warpSize);
}

// Gives `visit` each lane of the mask, and that lane's value.
template <class __T, class __Visit>
KP_DETAIL_CUDA void kp_detail_visit_lanes(kp_detail_mask __mask, __T __v, __Visit __visit) {
    const kp_detail_lane_bits __present = __ballot_sync(__mask, 1);
    for (int __lane = 0; __lane < warpSize; __lane++) {
        const __T __other = __T(__shfl_sync(__mask, __v, __lane));
        if (__present >> __lane & 1)
            __visit(__lane, __other);
    }
}

template <class __T> KP_DETAIL_CUDA kp_detail_lane_bits __match_any_sync(kp_detail_mask __mask, __T __v) {
    using __bits = kp_detail_bits<sizeof __v>;
    __bits __own = 0;
    __builtin_memcpy(&__own, &__v, sizeof __v);
    kp_detail_lane_bits __same = 0;
    kp_detail_visit_lanes(__mask, __own, [&](int __lane, __bits __other) {
        __same |= kp_detail_lane_bits(__other == __own) << __lane;
    });
    return __same;
}

template <class __T>
KP_DETAIL_CUDA kp_detail_lane_bits __match_all_sync(kp_detail_mask __mask, __T __v, int *__are_same) {
    *__are_same = __match_any_sync(__mask, __v) == __ballot_sync(__mask, 1);
    return *__are_same ? __mask.__bits : 0;
}

#define KP_DETAIL_REDUCE(name, T, start, next)                                                               \
    KP_DETAIL_CUDA T __reduce_##name##_sync(kp_detail_mask __mask, T __v) {                                  \
        T __all = start;                                                                                     \
        kp_detail_visit_lanes(__mask, __v, [&](int, T __other) { __all = T(next); });                        \
        return __all;                                                                                        \
    }

KP_DETAIL_REDUCE(add, int, 0, unsigned(__all) + unsigned(__other))
KP_DETAIL_REDUCE(add, unsigned, 0, __all + __other)
KP_DETAIL_REDUCE(min, int, __v, kp_min(__all, __other))
KP_DETAIL_REDUCE(min, unsigned, __v, kp_min(__all, __other))
KP_DETAIL_REDUCE(max, int, __v, kp_max(__all, __other))
KP_DETAIL_REDUCE(max, unsigned, __v, kp_max(__all, __other))
KP_DETAIL_REDUCE(and, unsigned, __v, __all &__other)
KP_DETAIL_REDUCE(or, unsigned, __v, __all | __other)
KP_DETAIL_REDUCE(xor, unsigned, 0, __all ^ __other)

// HIP's forms, which CUDA once had too. They work on the lanes in the branch.
KP_DETAIL_CUDA kp_detail_lane_bits __ballot(int __predicate) {
    return __ballot_sync(KP_DETAIL_BRANCH(true), __predicate);
}
KP_DETAIL_CUDA int __any(int __predicate) {
    return __any_sync(KP_DETAIL_BRANCH(true), __predicate);
}
KP_DETAIL_CUDA int __all(int __predicate) {
    return __all_sync(KP_DETAIL_BRANCH(true), __predicate);
}

#define KP_DETAIL_UNMASKED(name)                                                                             \
    template <class __T>                                                                                     \
    KP_DETAIL_CUDA kp_detail_promoted<__T> name(__T __v, int __n, int __width = warpSize) {                  \
        return name##_sync(KP_DETAIL_BRANCH(true), __v, __n, __width);                                       \
    }

KP_DETAIL_UNMASKED(__shfl)
KP_DETAIL_UNMASKED(__shfl_up)
KP_DETAIL_UNMASKED(__shfl_down)
KP_DETAIL_UNMASKED(__shfl_xor)

#endif
