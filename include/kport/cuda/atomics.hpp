// The atomics, for the types that CUDA has. Sources define others themselves, under the same names.
#ifndef KPORT_CUDA_ATOMICS_HPP
#define KPORT_CUDA_ATOMICS_HPP

#include <kport/cuda/declarations.hpp>

#define KP_DETAIL_IN_SCOPES(define, name, ...)                                                               \
    define(name, KP_SCOPE_DEVICE, __VA_ARGS__) define(name##_block, KP_SCOPE_BLOCK, __VA_ARGS__)             \
        define(name##_system, KP_SCOPE_SYSTEM, __VA_ARGS__)

#define KP_DETAIL_ONE_ATOMIC(name, scope, own, T)                                                            \
    KP_DETAIL_CUDA T name(T *__p, T __v) {                                                                   \
        return (T)own(__p, __v, scope);                                                                      \
    }
#define KP_DETAIL_ONE_CAS(name, scope, own, T)                                                               \
    KP_DETAIL_CUDA T name(T *__p, T __expected, T __v) {                                                     \
        return (T)own(__p, __expected, __v, scope);                                                          \
    }
#define KP_DETAIL_ATOMICS(...) KP_DETAIL_IN_SCOPES(KP_DETAIL_ONE_ATOMIC, __VA_ARGS__)

#define KP_DETAIL_CUDA_INTEGER_ATOMICS(id, T)                                                                \
    KP_DETAIL_ATOMICS(atomicAdd, kp_detail_atomic_add_##id, T)                                               \
    KP_DETAIL_ATOMICS(atomicExch, kp_detail_atomic_exchange_##id, T)                                         \
    KP_DETAIL_ATOMICS(atomicMin, kp_detail_atomic_min_##id, T)                                               \
    KP_DETAIL_ATOMICS(atomicMax, kp_detail_atomic_max_##id, T)                                               \
    KP_DETAIL_ATOMICS(atomicAnd, kp_detail_atomic_and_##id, T)                                               \
    KP_DETAIL_ATOMICS(atomicOr, kp_detail_atomic_or_##id, T)                                                 \
    KP_DETAIL_ATOMICS(atomicXor, kp_detail_atomic_xor_##id, T)                                               \
    KP_DETAIL_IN_SCOPES(KP_DETAIL_ONE_CAS, atomicCAS, kp_detail_atomic_cas_##id, T)

KP_DETAIL_CUDA_INTEGER_ATOMICS(i32, int)
KP_DETAIL_CUDA_INTEGER_ATOMICS(u32, unsigned)
KP_DETAIL_CUDA_INTEGER_ATOMICS(u64, unsigned long long)
KP_DETAIL_ATOMICS(atomicMin, kp_detail_atomic_min_i64, long long)
KP_DETAIL_ATOMICS(atomicMax, kp_detail_atomic_max_i64, long long)
KP_DETAIL_ATOMICS(atomicAnd, kp_detail_atomic_and_i64, long long)
KP_DETAIL_ATOMICS(atomicOr, kp_detail_atomic_or_i64, long long)
KP_DETAIL_ATOMICS(atomicXor, kp_detail_atomic_xor_i64, long long)
KP_DETAIL_ATOMICS(atomicSub, kp_detail_atomic_sub_i32, int)
KP_DETAIL_ATOMICS(atomicSub, kp_detail_atomic_sub_u32, unsigned)
KP_DETAIL_ATOMICS(atomicInc, kp_detail_atomic_inc_u32, unsigned)
KP_DETAIL_ATOMICS(atomicDec, kp_detail_atomic_dec_u32, unsigned)
KP_DETAIL_ATOMICS(atomicAdd, kp_detail_atomic_add_f32, float)
KP_DETAIL_ATOMICS(atomicAdd, kp_detail_atomic_add_f64, double)
KP_DETAIL_ATOMICS(atomicExch, kp_detail_atomic_exchange_f32, float)

// In a function of kport's, kportcc does not take this for a volatile access of the source's.
KP_INLINE uint32_t kp_detail_peek(volatile uint32_t *__word) {
    return KP_DETAIL_PEEK(__word);
}

// An atomic reaches a value through the aligned word that holds it. On a GPU that has 32 bits, and so shared
// memory and allocations are made of whole words there.
template <size_t __Bytes> struct kp_detail_word {
    using __type = uint32_t;
    static constexpr auto &__peek = kp_detail_peek;
    static constexpr auto &__cas = kp_detail_atomic_cas_u32;
};

#ifdef KP_DETAIL_CPU
KP_INLINE uint16_t kp_detail_peek_u16(volatile uint16_t *__word) {
    return KP_DETAIL_PEEK(__word);
}

KP_INLINE uint16_t kp_detail_atomic_cas_u16(volatile void *__p, uint16_t __expected, uint16_t __v,
                                            int __scope) {
    return KP_DETAIL_CAS("cas.b16", "h", (uint16_t *)__p, __expected, __v, __scope);
}

template <> struct kp_detail_word<2> {
    using __type = uint16_t;
    static constexpr auto &__peek = kp_detail_peek_u16;
    static constexpr auto &__cas = kp_detail_atomic_cas_u16;
};
#endif

// Replaces a value of 2 or 4 bytes by `next` of it. Returns the old one.
template <class __T, class __Next> KP_DETAIL_CUDA __T kp_detail_update(__T *__p, __Next __next) {
    using __bits = kp_detail_bits<sizeof(__T)>;
    using __way = kp_detail_word<sizeof(__T)>;
    using __whole = typename __way::__type;
    const unsigned __offset = uintptr_t(__p) & (sizeof(__whole) - sizeof(__T));
    auto *__word = (__whole *)((char *)__p - __offset);
    for (__whole __seen = __way::__peek(__word);;) {
        const auto __old = __bits(__seen >> 8 * __offset);
        const __whole __expected = __seen,
                      __change =
                          __old ^ __builtin_bit_cast(__bits, __T(__next(__builtin_bit_cast(__T, __old))));
        __seen =
            __way::__cas(__word, __expected, __whole(__expected ^ __change << 8 * __offset), KP_SCOPE_DEVICE);
        if (__seen == __expected)
            return __builtin_bit_cast(__T, __old);
    }
}

KP_DETAIL_CUDA unsigned short atomicCAS(unsigned short *__p, unsigned short __expected, unsigned short __v) {
    return kp_detail_update(__p, [=](unsigned short __old) { return __old == __expected ? __v : __old; });
}

#endif
