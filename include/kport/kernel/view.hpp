// kp::view: a pointer with extents and strides.
#ifndef KPORT_KERNEL_VIEW_HPP
#define KPORT_KERNEL_VIEW_HPP

#include <kport/kernel/ranges.hpp>

#ifdef KP_DETAIL_CHECKED
// This gives `element` back, and kportcc checks the index where the element is read or written.
void *kp_detail_indexed(const volatile void *element, kp_idx index, kp_idx extent);
#endif

namespace kp {

/** A pointer with extents and strides, of rank 1 to 8. The host can make one, and checking holds each index
 * to its extent. */
template <class T, int Rank> struct view {
    static_assert(Rank >= 1 && Rank <= 8, "a view has a rank from 1 to 8");

    T *data;
    kp_idx extents[Rank], strides[Rank]; // in elements

    /** Uninitialised, as a pointer would be. */
    view() = default;

    /** Without gaps, and the last index varies fastest, as in a C array. */
    template <class... Sizes, class = decltype((kp_idx(Sizes() + 0), ...))>
    KP_DETAIL_METHOD constexpr view(T *first, Sizes... sizes)
        : data(first), extents{kp_idx(sizes)...}, strides{} {
        static_assert(sizeof...(sizes) == Rank, "a view takes an extent for each index");
        strides[Rank - 1] = 1;
        for (int axis = Rank - 1; axis > 0; axis--)
            strides[axis - 1] = strides[axis] * extents[axis];
    }

    /** With these strides, in elements. */
    KP_DETAIL_METHOD constexpr view(T *first, const kp_idx (&sizes)[Rank], const kp_idx (&steps)[Rank])
        : data(first), extents{}, strides{} {
        for (int axis = 0; axis < Rank; axis++) {
            extents[axis] = sizes[axis];
            strides[axis] = steps[axis];
        }
    }

    /** The same elements, to read. */
    KP_DETAIL_METHOD constexpr operator view<const T, Rank>() const {
        return {data, extents, strides};
    }
    /** How many indices the axis has. */
    KP_DETAIL_METHOD constexpr kp_idx extent(int axis) const {
        return extents[axis];
    }
    /** The elements from one index of the axis to the next. */
    KP_DETAIL_METHOD constexpr kp_idx stride(int axis) const {
        return strides[axis];
    }

    /** How many elements it has. */
    KP_DETAIL_METHOD constexpr kp_idx size() const {
        kp_idx product = 1;
        for (kp_idx each : extents)
            product *= each;
        return product;
    }

    /** The element at one index for each axis. */
    template <class... Indices> KP_DETAIL_METHOD T &operator()(Indices... indices) const {
        static_assert(sizeof...(indices) == Rank, "a view takes as many indices as its rank");
        return *along<0>(data, kp_idx(indices)...);
    }

  private:
    template <int Axis, class... Rest> KP_DETAIL_METHOD T *along(T *start, kp_idx index, Rest... rest) const {
        T *next = start + index * strides[Axis];
#ifdef KP_DETAIL_CHECKED
        next = static_cast<T *>(kp_detail_indexed(next, index, extents[Axis]));
#endif
        if constexpr (sizeof...(rest) == 0)
            return next;
        else
            return along<Axis + 1>(next, rest...);
    }
};

namespace detail {

// On a CPU a kernel has a copy for views whose last stride is 1, where it can use plain vector loads.
template <class T, int Rank> KP_INLINE bool is_dense(const view<T, Rank> &v) {
    return v.strides[Rank - 1] == 1;
}

template <class T, int Rank> KP_INLINE view<T, Rank> densely(view<T, Rank> v) {
    v.strides[Rank - 1] = 1;
    return v;
}

} // namespace detail
} // namespace kp

#endif
