// PyTorch's 16-bit floats. Among themselves and with integers they round each result; with a float or a
// double they give that type.
#ifndef KPORT_CUDA_TORCH_HALVES_HPP
#define KPORT_CUDA_TORCH_HALVES_HPP

#include <kport/cuda/include/cuda_bf16.h>
#include <kport/cuda/include/cuda_fp16.h>

#define KP_DETAIL_MIXED(Class, sign, Other, Result)                                                          \
    KP_DETAIL_CUDA Result operator sign(Class __a, Other __b) {                                              \
        return Result(__a) sign Result(__b);                                                                 \
    }                                                                                                        \
    KP_DETAIL_CUDA Result operator sign(Other __a, Class __b) {                                              \
        return Result(__a) sign Result(__b);                                                                 \
    }

#define KP_DETAIL_ARITHMETIC(Class, sign)                                                                    \
    KP_DETAIL_CUDA Class operator sign(const Class &__a, const Class &__b) {                                 \
        return float(__a) sign float(__b);                                                                   \
    }                                                                                                        \
    KP_DETAIL_CUDA Class &operator sign## = (Class & __a, const Class &__b) {                                \
        return __a = __a sign __b;                                                                           \
    }                                                                                                        \
    KP_DETAIL_CUDA float &operator sign## = (float &__a, const Class &__b) {                                 \
        return __a sign## = float(__b);                                                                      \
    }                                                                                                        \
    KP_DETAIL_MIXED(Class, sign, float, float)                                                               \
    KP_DETAIL_MIXED(Class, sign, double, double)                                                             \
    KP_DETAIL_MIXED(Class, sign, int, Class)                                                                 \
    KP_DETAIL_MIXED(Class, sign, int64_t, Class)

#define KP_DETAIL_TORCH_HALF(Class, Native, explicitness)                                                    \
    struct __align__(2) Class {                                                                              \
        struct from_bits_t {};                                                                               \
        unsigned short x;                                                                                    \
                                                                                                             \
        Class() = default;                                                                                   \
        KP_DETAIL_CUDA constexpr Class(unsigned short __bits, from_bits_t) : x(__bits) {}                    \
        KP_DETAIL_CUDA Class(float __value) : x(Native(__value).__x) {}                                      \
        template <class __T, KP_DETAIL_IF(__is_same(__T, Native))>                                           \
        KP_DETAIL_CUDA Class(const __T &__value) : x(__value.__x) {}                                         \
        KP_DETAIL_CUDA static constexpr from_bits_t from_bits() {                                            \
            return {};                                                                                       \
        }                                                                                                    \
        KP_DETAIL_CUDA operator float() const {                                                              \
            return __builtin_bit_cast(Native, x);                                                            \
        }                                                                                                    \
        KP_DETAIL_CUDA explicitness operator Native() const {                                                \
            return __builtin_bit_cast(Native, x);                                                            \
        }                                                                                                    \
    };                                                                                                       \
    KP_DETAIL_CUDA Class operator-(const Class &__a) {                                                       \
        return -float(__a);                                                                                  \
    }                                                                                                        \
    KP_DETAIL_ARITHMETIC(Class, +)                                                                           \
    KP_DETAIL_ARITHMETIC(Class, -)                                                                           \
    KP_DETAIL_ARITHMETIC(Class, *)                                                                           \
    KP_DETAIL_ARITHMETIC(Class, /)

namespace c10 {
KP_DETAIL_TORCH_HALF(Half, __half, )
KP_DETAIL_TORCH_HALF(BFloat16, __nv_bfloat16, explicit)
} // namespace c10

namespace at {
using c10::BFloat16;
using c10::Half;
} // namespace at

#undef KP_DETAIL_MIXED
#undef KP_DETAIL_ARITHMETIC
#undef KP_DETAIL_TORCH_HALF

#endif
