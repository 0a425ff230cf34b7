// The loops of loops.h, as ranges.
#ifndef KPORT_KERNEL_RANGES_HPP
#define KPORT_KERNEL_RANGES_HPP

#include <kport/kernel/loops.h>

#ifdef __KPORTCC__
#define KP_DETAIL_METHOD __attribute__((__always_inline__, __nodebug__))
// Marks a range's `!=`, and tells where its count lies. kportcc then makes the loop the nest that a macro is.
extern "C" void kp_detail_counts_run(kp_idx __offset);
#else
#define KP_DETAIL_METHOD
inline void kp_detail_counts_run(kp_idx) {}
#endif

namespace kp {
namespace __detail {

struct __sentinel {};

// A walk has runs, of which none is empty. `start` gives the next one's first value and its length.
template <class __Walk> struct __range {
    struct __iterator {
        kp_idx __left; // of the run
        typename __Walk::__value __at;
        __Walk __walk;

        KP_DETAIL_METHOD typename __Walk::__value operator*() const {
            return __at;
        }
        KP_DETAIL_METHOD __iterator &operator++() {
            __walk.__step(__at);
            --__left;
            return *this;
        }
        KP_DETAIL_METHOD bool operator!=(__sentinel) {
            kp_detail_counts_run(__builtin_offsetof(__iterator, __left));
            return __left != 0 || __walk.__start(__at, __left);
        }
    };

    __Walk __walk;

    KP_DETAIL_METHOD __iterator begin() const {
        return {0, {}, __walk};
    }
    KP_DETAIL_METHOD __sentinel end() const {
        return {};
    }
};

struct __indices {
    using __value = kp_idx;
    kp_detail_runs __runs;

    KP_DETAIL_METHOD static void __step(__value &__at) {
        ++__at;
    }
    KP_DETAIL_METHOD bool __start(__value &__at, kp_idx &__left) {
        if (__runs.__at >= __runs.__count)
            return false;
        __at = kp_detail_run_first(&__runs);
        __left = kp_detail_run_length(&__runs);
        __runs.__at += __runs.__stride;
        return true;
    }
};

struct __group {
    using __value = kp_element;
    kp_detail_runs __runs;

    KP_DETAIL_METHOD static void __step(__value &__at) {
        ++__at.global, ++__at.local;
    }
    KP_DETAIL_METHOD bool __start(__value &__at, kp_idx &__left) {
        if (__runs.__in_body || __runs.__at >= __runs.__count)
            return false;
        __at.global = kp_detail_run_first(&__runs);
        __at.local = kp_idx(__runs.__at);
        __left = kp_detail_run_length(&__runs);
        __runs.__in_body = true;
        return true;
    }
};

struct __box {
    using __value = kp_vec;
    kp_detail_box __b;

    KP_DETAIL_METHOD void __step(__value &__at) const {
        __at.x += __b.__axis == KP_X, __at.y += __b.__axis == KP_Y, __at.z += __b.__axis == KP_Z;
    }
    KP_DETAIL_METHOD bool __start(__value &__at, kp_idx &__left) {
        if (__b.z.__at >= __b.z.__count)
            return false;
        __at.x = kp_detail_run_first(&__b.x);
        __at.y = kp_detail_run_first(&__b.y);
        __at.z = kp_detail_run_first(&__b.z);
        __left = kp_detail_box_run(&__b);
        if ((__b.x.__at += __b.x.__stride) < __b.x.__count)
            return true;
        __b.x.__at = __b.__x_start;
        kp_detail_step(&__b.y, &__b.__y_step, kp_detail_box_rows(&__b));
        if (__b.y.__at < __b.y.__count)
            return true;
        __b.y.__at = __b.__y_start;
        __b.__y_step = 0;
        kp_detail_step(&__b.z, &__b.__z_step, kp_detail_box_planes(&__b));
        return true;
    }
};

// One plain loop, in which barriers are safe.
struct __groups {
    kp_detail_runs __runs;

    KP_DETAIL_METHOD __groups begin() const {
        return *this;
    }
    KP_DETAIL_METHOD __sentinel end() const {
        return {};
    }
    KP_DETAIL_METHOD kp_idx operator*() const {
        return kp_idx(__runs.__at);
    }
    KP_DETAIL_METHOD bool operator!=(__sentinel) const {
        return __runs.__at < __runs.__count;
    }
    KP_DETAIL_METHOD __groups &operator++() {
        __runs.__at += __runs.__stride;
        return *this;
    }
};

} // namespace __detail

#define KP_DETAIL_RANGES(suffix, axis)                                                                       \
    /** The range of kp_for_elements(), or of its form for an axis. */                                       \
    KP_INLINE __detail::__range<__detail::__indices> uniform_elements##suffix(kp_acc __acc) {                \
        return {{kp_detail_grid_runs1(axis, __acc)}};                                                        \
    }                                                                                                        \
    /** The range of kp_for_elements(), or of its form for an axis. */                                       \
    KP_INLINE __detail::__range<__detail::__indices> uniform_elements##suffix(kp_acc __acc, kp_idx __end) {  \
        return {{kp_detail_grid_runs2(axis, __acc, __end)}};                                                 \
    }                                                                                                        \
    /** The range of kp_for_elements(), or of its form for an axis. */                                       \
    KP_INLINE __detail::__range<__detail::__indices> uniform_elements##suffix(kp_acc __acc, kp_idx __first,  \
                                                                              kp_idx __end) {                \
        return {{kp_detail_grid_runs3(axis, __acc, __first, __end)}};                                        \
    }                                                                                                        \
    /** The range of kp_for_independent_group_elements(), or of its form for an axis. */                     \
    KP_INLINE __detail::__range<__detail::__indices> independent_group_elements##suffix(kp_acc __acc) {      \
        return {{kp_detail_block_runs1(axis, __acc)}};                                                       \
    }                                                                                                        \
    /** The range of kp_for_independent_group_elements(), or of its form for an axis. */                     \
    KP_INLINE __detail::__range<__detail::__indices> independent_group_elements##suffix(kp_acc __acc,        \
                                                                                        kp_idx __end) {      \
        return {{kp_detail_block_runs2(axis, __acc, __end)}};                                                \
    }                                                                                                        \
    /** The range of kp_for_independent_group_elements(), or of its form for an axis. */                     \
    KP_INLINE __detail::__range<__detail::__indices> independent_group_elements##suffix(                     \
        kp_acc __acc, kp_idx __first, kp_idx __end) {                                                        \
        return {{kp_detail_block_runs3(axis, __acc, __first, __end)}};                                       \
    }                                                                                                        \
    /** The range of kp_for_groups(), or of its form for an axis. */                                         \
    KP_INLINE __detail::__groups uniform_groups##suffix(kp_acc __acc) {                                      \
        return {kp_detail_groups1(axis, __acc)};                                                             \
    }                                                                                                        \
    /** The range of kp_for_groups(), or of its form for an axis. */                                         \
    KP_INLINE __detail::__groups uniform_groups##suffix(kp_acc __acc, kp_idx __n) {                          \
        return {kp_detail_groups2(axis, __acc, __n)};                                                        \
    }                                                                                                        \
    /** The range of kp_for_independent_groups(), or of its form for an axis. */                             \
    KP_INLINE __detail::__groups independent_groups##suffix(kp_acc __acc) {                                  \
        return {kp_detail_independent_groups1(axis, __acc)};                                                 \
    }                                                                                                        \
    /** The range of kp_for_independent_groups(), or of its form for an axis. */                             \
    KP_INLINE __detail::__groups independent_groups##suffix(kp_acc __acc, kp_idx __count) {                  \
        return {kp_detail_independent_groups2(axis, __acc, __count)};                                        \
    }                                                                                                        \
    /** The range of kp_for_group_elements(), or of its form for an axis. */                                 \
    KP_INLINE __detail::__range<__detail::__group> uniform_group_elements##suffix(kp_acc __acc,              \
                                                                                  kp_idx __group) {          \
        return {{kp_detail_group_elements2(axis, __acc, __group)}};                                          \
    }                                                                                                        \
    /** The range of kp_for_group_elements(), or of its form for an axis. */                                 \
    KP_INLINE __detail::__range<__detail::__group> uniform_group_elements##suffix(                           \
        kp_acc __acc, kp_idx __group, kp_idx __n) {                                                          \
        return {{kp_detail_group_elements3(axis, __acc, __group, __n)}};                                     \
    }

KP_DETAIL_RANGES(, KP_DETAIL_RANK1)
KP_DETAIL_RANGES(_x, KP_X)
KP_DETAIL_RANGES(_y, KP_Y)
KP_DETAIL_RANGES(_z, KP_Z)

/** The range of kp_for_elements_nd(), over the grid's elements. */
KP_INLINE __detail::__range<__detail::__box> uniform_elements_nd(kp_acc __acc) {
    return {{kp_detail_box1(0, __acc)}};
}
/** The same, over the box below `end`. */
KP_INLINE __detail::__range<__detail::__box> uniform_elements_nd(kp_acc __acc, kp_vec __end) {
    return {{kp_detail_box2(0, __acc, __end)}};
}
/** The same, over the box from `first`. */
KP_INLINE __detail::__range<__detail::__box> uniform_elements_nd(kp_acc __acc, kp_vec __first, kp_vec __end) {
    return {{kp_detail_box3(0, __acc, __first, __end)}};
}

} // namespace kp

#endif
