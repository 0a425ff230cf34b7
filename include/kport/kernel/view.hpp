// kp::view: a pointer with extents and strides.
#ifndef KPORT_KERNEL_VIEW_HPP
#define KPORT_KERNEL_VIEW_HPP

#include <kport/kernel/ranges.hpp>

#ifdef KP_DETAIL_CHECKED
// This gives `element` back, and kportcc checks the index where the element is read or written.
void *kp_detail_indexed(const volatile void *__element, kp_idx __index, kp_idx __extent);
#endif

namespace kp {

/** A pointer with extents and strides, of rank 1 to 8. The host can make one, and checking holds each index
 * to its extent. */
template <class __T, int __Rank> struct view {
    static_assert(__Rank >= 1 && __Rank <= 8, "a view has a rank from 1 to 8");

    __T *data;
    kp_idx extents[__Rank], strides[__Rank]; // in elements

    /** Uninitialised, as a pointer would be. */
    view() = default;

    /** Without gaps, and the last index varies fastest, as in a C array. */
    template <class... __Sizes, class = decltype((kp_idx(__Sizes() + 0), ...))>
    KP_DETAIL_METHOD constexpr view(__T *__first, __Sizes... __sizes)
        : data(__first), extents{kp_idx(__sizes)...}, strides{} {
        static_assert(sizeof...(__sizes) == __Rank, "a view takes an extent for each index");
        strides[__Rank - 1] = 1;
        for (int __axis = __Rank - 1; __axis > 0; __axis--)
            strides[__axis - 1] = strides[__axis] * extents[__axis];
    }

    /** With these strides, in elements. */
    KP_DETAIL_METHOD constexpr view(__T *__first, const kp_idx (&__sizes)[__Rank],
                                    const kp_idx (&__steps)[__Rank])
        : data(__first), extents{}, strides{} {
        for (int __axis = 0; __axis < __Rank; __axis++) {
            extents[__axis] = __sizes[__axis];
            strides[__axis] = __steps[__axis];
        }
    }

    /** The same elements, to read. */
    KP_DETAIL_METHOD constexpr operator view<const __T, __Rank>() const {
        return {data, extents, strides};
    }
    /** How many indices the axis has. */
    KP_DETAIL_METHOD constexpr kp_idx extent(int __axis) const {
        return extents[__axis];
    }
    /** The elements from one index of the axis to the next. */
    KP_DETAIL_METHOD constexpr kp_idx stride(int __axis) const {
        return strides[__axis];
    }

    /** How many elements it has. */
    KP_DETAIL_METHOD constexpr kp_idx size() const {
        kp_idx __product = 1;
        for (kp_idx __each : extents)
            __product *= __each;
        return __product;
    }

    /** The element at one index for each axis. */
    template <class... __Indices> KP_DETAIL_METHOD __T &operator()(__Indices... __indices) const {
        static_assert(sizeof...(__indices) == __Rank, "a view takes as many indices as its rank");
        return *__along<0>(data, kp_idx(__indices)...);
    }

  private:
    template <int __Axis, class... __Rest>
    KP_DETAIL_METHOD __T *__along(__T *__start, kp_idx __index, __Rest... __rest) const {
        __T *__next = __start + __index * strides[__Axis];
#ifdef KP_DETAIL_CHECKED
        __next = static_cast<__T *>(kp_detail_indexed(__next, __index, extents[__Axis]));
#endif
        if constexpr (sizeof...(__rest) == 0)
            return __next;
        else
            return __along<__Axis + 1>(__next, __rest...);
    }
};

} // namespace kp

// On a CPU a kernel has a copy for views whose last stride is 1, where it can use plain vector loads.
template <class __T, int __Rank> KP_INLINE bool kp_detail_is_dense(const kp::view<__T, __Rank> &__v) {
    return __v.strides[__Rank - 1] == 1;
}

template <class __T, int __Rank>
KP_INLINE kp::view<__T, __Rank> kp_detail_densely(kp::view<__T, __Rank> __v) {
    __v.strides[__Rank - 1] = 1;
    return __v;
}

#endif
