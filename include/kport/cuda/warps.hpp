// Warp operations. CUDA's warp has 32 lanes, which may be half of the device's. HIP's is the device's own.
#ifndef KPORT_CUDA_WARPS_HPP
#define KPORT_CUDA_WARPS_HPP

#include <kport/cuda/declarations.hpp>

#ifdef KP_DETAIL_HIP
using kp_detail_lane_bits = unsigned long long;
static constexpr struct kp_detail_warp_size {
    KP_DETAIL_CUDA operator int() const {
        return kp_warp_size(kp_detail_current());
    }
} warpSize{};
KP_INLINE int kp_detail_first_lane() {
    return 0;
}
#else
using kp_detail_lane_bits = unsigned;
static constexpr int warpSize = 32;
KP_INLINE int kp_detail_first_lane() {
    return kp_warp_lane(kp_detail_current()) & (kp_warp_size(kp_detail_current()) - 1) & 32;
}
#endif

KP_INLINE int kp_detail_own_lane() {
    return kp_warp_lane(kp_detail_current()) & (warpSize - 1);
}

// A kernel whose masks are all plainly full is spared what other masks cost.
struct kp_detail_mask {
    kp_detail_lane_bits bits;

    KP_DETAIL_CUDA kp_detail_mask(kp_detail_lane_bits all)
        __attribute__((enable_if(all == ~kp_detail_lane_bits(), "")))
        : bits(all) {}
    KP_DETAIL_CUDA kp_detail_mask(kp_detail_lane_bits some) : bits(some) {
        kp_detail_uses_masks();
    }
    KP_DETAIL_CUDA uint64_t on_device() const {
        return uint64_t(bits) << kp_detail_first_lane() & kp_detail_every_lane(kp_detail_current());
    }
};

#define KP_DETAIL_EVERY_LANE kp_detail_mask(~kp_detail_lane_bits())

KP_DETAIL_CUDA void __syncwarp(kp_detail_mask mask = KP_DETAIL_EVERY_LANE) {
    kp_detail_sync_warp(kp_detail_current(), mask.on_device());
}

KP_DETAIL_CUDA kp_detail_lane_bits __ballot_sync(kp_detail_mask mask, int predicate) {
    return kp_detail_lane_bits(kp_detail_ballot(kp_detail_current(), mask.on_device(), predicate) >>
                               kp_detail_first_lane()) &
           mask.bits;
}

KP_DETAIL_CUDA int __any_sync(kp_detail_mask mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}
KP_DETAIL_CUDA int __all_sync(kp_detail_mask mask, int predicate) {
    return __ballot_sync(mask, !predicate) == 0;
}
KP_DETAIL_CUDA int __uni_sync(kp_detail_mask mask, int predicate) {
    return __all_sync(mask, predicate) | __all_sync(mask, !predicate);
}

KP_DETAIL_CUDA kp_detail_lane_bits __activemask() {
    kp_detail_uses_warp();
    kp_detail_uses_masks();
    return kp_detail_lane_bits(kp_detail_present_lanes(kp_detail_current(), kp_detail_site()) >>
                               kp_detail_first_lane());
}

// Older sources count on a warp to run in step around volatile shared memory. kportcc adds calls of this
// there.
__attribute__((used)) KP_INLINE void kp_detail_keep_in_step() {
    __syncwarp(__activemask());
}

template <class T> KP_DETAIL_CUDA T kp_detail_exchange(kp_detail_mask mask, int from, T v, int n, int width) {
    const kp_acc acc = kp_detail_current();
    if constexpr (__is_same(T, float) || __is_same(T, double) || __is_same(T, int) ||
                  __is_same(T, unsigned)) {
        return _Generic(v, KP_DETAIL_NUMBERS(kp_detail_shuffle))(acc, true, mask.on_device(), from, v, n,
                                                                 width);
    } else {
        uint32_t words[(sizeof v + 3) / 4] = {};
        __builtin_memcpy(words, (const void *)&v, sizeof v);
#pragma unroll
        for (uint32_t &word : words)
            word = kp_detail_shuffle_u32(acc, true, mask.on_device(), from, word, n, width);
        __builtin_memcpy((void *)&v, words, sizeof v);
        return v;
    }
}

template <class T> KP_DETAIL_CUDA T __shfl_sync(kp_detail_mask mask, T v, int lane, int width = warpSize) {
    return kp_detail_exchange(mask, KP_DETAIL_FROM_INDEX, v, lane & (width - 1), width);
}

template <class T>
KP_DETAIL_CUDA T __shfl_up_sync(kp_detail_mask mask, T v, unsigned distance, int width = warpSize) {
    return kp_detail_exchange(mask, KP_DETAIL_FROM_BELOW, v, int(distance) & (warpSize - 1), width);
}

template <class T>
KP_DETAIL_CUDA T __shfl_down_sync(kp_detail_mask mask, T v, unsigned distance, int width = warpSize) {
    return kp_detail_exchange(mask, KP_DETAIL_FROM_ABOVE, v, int(distance) & (warpSize - 1), width);
}

// A lane may read from an earlier segment, but not from a later one.
template <class T>
KP_DETAIL_CUDA T __shfl_xor_sync(kp_detail_mask mask, T v, int flipped, int width = warpSize) {
    flipped &= warpSize - 1;
    const bool is_later = flipped >= width && (kp_detail_own_lane() ^ flipped) > kp_detail_own_lane();
    return kp_detail_exchange(mask, KP_DETAIL_FROM_XOR, v, is_later ? 0 : flipped, warpSize);
}

// Gives `visit` each lane of the mask, and that lane's value.
template <class T, class Visit>
KP_DETAIL_CUDA void kp_detail_visit_lanes(kp_detail_mask mask, T v, Visit visit) {
    const kp_detail_lane_bits present = __ballot_sync(mask, 1);
    for (int lane = 0; lane < warpSize; lane++) {
        const T other = __shfl_sync(mask, v, lane);
        if (present >> lane & 1)
            visit(lane, other);
    }
}

template <class T> KP_DETAIL_CUDA kp_detail_lane_bits __match_any_sync(kp_detail_mask mask, T v) {
    using bits = kp_detail_bits<sizeof v>;
    bits own = 0;
    __builtin_memcpy(&own, &v, sizeof v);
    kp_detail_lane_bits same = 0;
    kp_detail_visit_lanes(mask, own,
                          [&](int lane, bits other) { same |= kp_detail_lane_bits(other == own) << lane; });
    return same;
}

template <class T>
KP_DETAIL_CUDA kp_detail_lane_bits __match_all_sync(kp_detail_mask mask, T v, int *are_same) {
    *are_same = __match_any_sync(mask, v) == __ballot_sync(mask, 1);
    return *are_same ? mask.bits : 0;
}

#define KP_DETAIL_REDUCE(name, T, start, next)                                                               \
    KP_DETAIL_CUDA T __reduce_##name##_sync(kp_detail_mask mask, T v) {                                      \
        T all = start;                                                                                       \
        kp_detail_visit_lanes(mask, v, [&](int, T other) { all = T(next); });                                \
        return all;                                                                                          \
    }

KP_DETAIL_REDUCE(add, int, 0, unsigned(all) + unsigned(other))
KP_DETAIL_REDUCE(add, unsigned, 0, all + other)
KP_DETAIL_REDUCE(min, int, v, kp_min(all, other))
KP_DETAIL_REDUCE(min, unsigned, v, kp_min(all, other))
KP_DETAIL_REDUCE(max, int, v, kp_max(all, other))
KP_DETAIL_REDUCE(max, unsigned, v, kp_max(all, other))
KP_DETAIL_REDUCE(and, unsigned, v, all &other)
KP_DETAIL_REDUCE(or, unsigned, v, all | other)
KP_DETAIL_REDUCE(xor, unsigned, 0, all ^ other)

// HIP's forms, which CUDA once had too. They need every lane that has not ended.
KP_DETAIL_CUDA kp_detail_lane_bits __ballot(int predicate) {
    return __ballot_sync(KP_DETAIL_EVERY_LANE, predicate);
}
KP_DETAIL_CUDA int __any(int predicate) {
    return __any_sync(KP_DETAIL_EVERY_LANE, predicate);
}
KP_DETAIL_CUDA int __all(int predicate) {
    return __all_sync(KP_DETAIL_EVERY_LANE, predicate);
}

#define KP_DETAIL_UNMASKED(name)                                                                             \
    template <class T> KP_DETAIL_CUDA T name(T v, int n, int width = warpSize) {                             \
        return name##_sync(KP_DETAIL_EVERY_LANE, v, n, width);                                               \
    }

KP_DETAIL_UNMASKED(__shfl)
KP_DETAIL_UNMASKED(__shfl_up)
KP_DETAIL_UNMASKED(__shfl_down)
KP_DETAIL_UNMASKED(__shfl_xor)

#endif
