// What the kernels of PyTorch extensions take: a pointer, then the sizes, then the strides in elements.
#ifndef KPORT_CUDA_ACCESSORS_HPP
#define KPORT_CUDA_ACCESSORS_HPP

#include <kport/cuda/dialect.hpp>

namespace at {

template <class T> struct DefaultPtrTraits {
    using PtrType = T *;
};
template <class T> struct RestrictPtrTraits {
    using PtrType = T *__restrict;
};

template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor {
    T *first;
    const Index *sizes, *strides;

    KP_DETAIL_CUDA T *data() const {
        return first;
    }
    KP_DETAIL_CUDA Index size(Index axis) const {
        return sizes[axis];
    }
    KP_DETAIL_CUDA Index stride(Index axis) const {
        return strides[axis];
    }

    KP_DETAIL_CUDA decltype(auto) operator[](Index i) const {
        if constexpr (Rank == 1)
            return first[i * *strides];
        else
            return TensorAccessor<T, Rank - 1, Traits, Index>{first + i * *strides, sizes + 1, strides + 1};
    }
};

template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor {
    T *first;
    Index sizes[Rank], strides[Rank];

    KP_DETAIL_CUDA T *data() const {
        return first;
    }
    KP_DETAIL_CUDA Index size(Index axis) const {
        return sizes[axis];
    }
    KP_DETAIL_CUDA Index stride(Index axis) const {
        return strides[axis];
    }
    KP_DETAIL_CUDA decltype(auto) operator[](Index i) const {
        return TensorAccessor<T, Rank, Traits, Index>{first, sizes, strides}[i];
    }
};

template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, Rank, Traits, Index>;
template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, Rank, Traits, int32_t>;
template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, Rank, Traits, int64_t>;

} // namespace at

namespace torch {
using namespace at;
}

#endif
