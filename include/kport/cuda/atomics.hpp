// The atomics, for the types that CUDA has. Sources define others themselves, under the same names.
#ifndef KPORT_CUDA_ATOMICS_HPP
#define KPORT_CUDA_ATOMICS_HPP

#include <kport/cuda/declarations.hpp>

#define KP_DETAIL_IN_SCOPES(define, name, ...)                                                               \
    define(name, KP_SCOPE_DEVICE, __VA_ARGS__) define(name##_block, KP_SCOPE_BLOCK, __VA_ARGS__)             \
        define(name##_system, KP_SCOPE_SYSTEM, __VA_ARGS__)

#define KP_DETAIL_ONE_ATOMIC(name, scope, own, T)                                                            \
    KP_DETAIL_CUDA T name(T *p, T v) {                                                                       \
        return (T)kp_detail_atomic_##own(p, v, scope);                                                       \
    }
#define KP_DETAIL_ONE_CAS(name, scope, own, T)                                                               \
    KP_DETAIL_CUDA T name(T *p, T expected, T v) {                                                           \
        return (T)kp_detail_atomic_##own(p, expected, v, scope);                                             \
    }
#define KP_DETAIL_ATOMICS(...) KP_DETAIL_IN_SCOPES(KP_DETAIL_ONE_ATOMIC, __VA_ARGS__)

#define KP_DETAIL_CUDA_INTEGER_ATOMICS(id, T)                                                                \
    KP_DETAIL_ATOMICS(atomicAdd, add_##id, T)                                                                \
    KP_DETAIL_ATOMICS(atomicExch, exchange_##id, T)                                                          \
    KP_DETAIL_ATOMICS(atomicMin, min_##id, T)                                                                \
    KP_DETAIL_ATOMICS(atomicMax, max_##id, T)                                                                \
    KP_DETAIL_ATOMICS(atomicAnd, and_##id, T)                                                                \
    KP_DETAIL_ATOMICS(atomicOr, or_##id, T)                                                                  \
    KP_DETAIL_ATOMICS(atomicXor, xor_##id, T) KP_DETAIL_IN_SCOPES(KP_DETAIL_ONE_CAS, atomicCAS, cas_##id, T)

KP_DETAIL_CUDA_INTEGER_ATOMICS(i32, int)
KP_DETAIL_CUDA_INTEGER_ATOMICS(u32, unsigned)
KP_DETAIL_CUDA_INTEGER_ATOMICS(u64, unsigned long long)
KP_DETAIL_ATOMICS(atomicMin, min_i64, long long)
KP_DETAIL_ATOMICS(atomicMax, max_i64, long long)
KP_DETAIL_ATOMICS(atomicAnd, and_i64, long long)
KP_DETAIL_ATOMICS(atomicOr, or_i64, long long)
KP_DETAIL_ATOMICS(atomicXor, xor_i64, long long)
KP_DETAIL_ATOMICS(atomicSub, sub_i32, int)
KP_DETAIL_ATOMICS(atomicSub, sub_u32, unsigned)
KP_DETAIL_ATOMICS(atomicInc, inc_u32, unsigned)
KP_DETAIL_ATOMICS(atomicDec, dec_u32, unsigned)
KP_DETAIL_ATOMICS(atomicAdd, add_f32, float)
KP_DETAIL_ATOMICS(atomicAdd, add_f64, double)
KP_DETAIL_ATOMICS(atomicExch, exchange_f32, float)

// Replaces a value of 2 or 4 bytes by `next` of it, through the aligned word that holds it. Returns the old
// one.
template <class T, class Next> KP_DETAIL_CUDA T kp_detail_update(T *p, Next next) {
    using bits = kp_detail_bits<sizeof(T)>;
    const unsigned offset = uintptr_t(p) & 2;
    auto *word = (uint32_t *)((char *)p - offset);
    for (uint32_t seen = KP_DETAIL_PEEK((volatile uint32_t *)word);;) {
        const auto old = bits(seen >> 8 * offset);
        const uint32_t expected = seen,
                       change = old ^ __builtin_bit_cast(bits, T(next(__builtin_bit_cast(T, old))));
        seen = kp_detail_atomic_cas_u32(word, expected, expected ^ change << 8 * offset, KP_SCOPE_DEVICE);
        if (seen == expected)
            return __builtin_bit_cast(T, old);
    }
}

KP_DETAIL_CUDA unsigned short atomicCAS(unsigned short *p, unsigned short expected, unsigned short v) {
    return kp_detail_update(p, [=](unsigned short old) { return old == expected ? v : old; });
}

#endif
