// What the kernels of PyTorch extensions take: a pointer, then the sizes, then the strides in elements.
#ifndef KPORT_CUDA_ACCESSORS_HPP
#define KPORT_CUDA_ACCESSORS_HPP

#include <kport/cuda/torch_halves.hpp>

namespace at {

template <class __T> struct DefaultPtrTraits {
    using PtrType = __T *;
};
template <class __T> struct RestrictPtrTraits {
    using PtrType = __T *__restrict;
};

template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits,
          class __Index = int64_t>
struct TensorAccessor {
    __T *__first;
    const __Index *__sizes, *__strides;

    KP_DETAIL_CUDA __T *data() const {
        return __first;
    }
    KP_DETAIL_CUDA __Index size(__Index __axis) const {
        return __sizes[__axis];
    }
    KP_DETAIL_CUDA __Index stride(__Index __axis) const {
        return __strides[__axis];
    }

    KP_DETAIL_CUDA decltype(auto) operator[](__Index __i) const {
        if constexpr (__Rank == 1)
            return __first[__i * *__strides];
        else
            return TensorAccessor<__T, __Rank - 1, __Traits, __Index>{__first + __i * *__strides, __sizes + 1,
                                                                      __strides + 1};
    }
};

template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits,
          class __Index = int64_t>
struct GenericPackedTensorAccessor {
    __T *__first;
    __Index __sizes[__Rank], __strides[__Rank];

    KP_DETAIL_CUDA __T *data() const {
        return __first;
    }
    KP_DETAIL_CUDA __Index size(__Index __axis) const {
        return __sizes[__axis];
    }
    KP_DETAIL_CUDA __Index stride(__Index __axis) const {
        return __strides[__axis];
    }
    KP_DETAIL_CUDA decltype(auto) operator[](__Index __i) const {
        return TensorAccessor<__T, __Rank, __Traits, __Index>{__first, __sizes, __strides}[__i];
    }
};

template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits,
          class __Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<__T, __Rank, __Traits, __Index>;
template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<__T, __Rank, __Traits, int32_t>;
template <class __T, size_t __Rank, template <class> class __Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<__T, __Rank, __Traits, int64_t>;

} // namespace at

namespace torch {
using namespace at;
}

#endif
