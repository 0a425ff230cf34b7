/* Relaxed atomics. Each returns the old value, and takes an optional kp_scope, by default the device's. */
#ifndef KPORT_KERNEL_ATOMIC_H
#define KPORT_KERNEL_ATOMIC_H

#include <kport/kernel/target.h>

#define KP_DETAIL_ATOMIC_FN(name, T, bits, result)                                                           \
    KP_INLINE T name(volatile void *__address, T __v, int __scope) {                                         \
        T *__p = (T *)__address;                                                                             \
        if (bits == 64)                                                                                      \
            kp_detail_uses_atomic64();                                                                       \
        return result;                                                                                       \
    }

#ifndef KP_DETAIL_READS_FIRST
#define KP_DETAIL_READS_FIRST 0
#endif

/* For what has no instruction: `next` is the new value, from `old` and `v`. */
#define KP_DETAIL_ATOMIC_LOOP(name, T, bits, next)                                                           \
    KP_INLINE T name(volatile void *__address, T __v, int __scope) {                                         \
        for (uint##bits##_t __seen = KP_DETAIL_PEEK((volatile uint##bits##_t *)__address);;) {               \
            const uint##bits##_t __expected = __seen;                                                        \
            const T __old = __builtin_bit_cast(T, __expected), __wanted = next;                              \
            if (KP_DETAIL_READS_FIRST && __builtin_bit_cast(uint##bits##_t, __wanted) == __expected)         \
                return __old;                                                                                \
            __seen = kp_detail_atomic_cas_u##bits(__address, __expected,                                     \
                                                  __builtin_bit_cast(uint##bits##_t, __wanted), __scope);    \
            if (__seen == __expected)                                                                        \
                return __old;                                                                                \
        }                                                                                                    \
    }

#define KP_DETAIL_INTEGER_ATOMICS(id, T, bits, sign, reg)                                                    \
    KP_INLINE T kp_detail_atomic_cas_##id(volatile void *__address, T __expected, T __v, int __scope) {      \
        if (bits == 64)                                                                                      \
            kp_detail_uses_atomic64();                                                                       \
        return KP_DETAIL_CAS("cas.b" #bits, reg, (T *)__address, __expected, __v, __scope);                  \
    }                                                                                                        \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_add_##id, T, bits,                                                  \
                        KP_DETAIL_FETCH(fetch_add, "add.u" #bits, reg, __p, __v, __scope))                   \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_sub_##id, T, bits,                                                  \
                        kp_detail_atomic_add_##id(__p, (T) - (uint##bits##_t)__v, __scope))                  \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_min_##id, T, bits,                                                  \
                        KP_DETAIL_FETCH(fetch_min, "min." sign #bits, reg, __p, __v, __scope))               \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_max_##id, T, bits,                                                  \
                        KP_DETAIL_FETCH(fetch_max, "max." sign #bits, reg, __p, __v, __scope))               \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_and_##id, T, bits,                                                  \
                        KP_DETAIL_FETCH(fetch_and, "and.b" #bits, reg, __p, __v, __scope))                   \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_or_##id, T, bits,                                                   \
                        KP_DETAIL_FETCH(fetch_or, "or.b" #bits, reg, __p, __v, __scope))                     \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_xor_##id, T, bits,                                                  \
                        KP_DETAIL_FETCH(fetch_xor, "xor.b" #bits, reg, __p, __v, __scope))                   \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_exchange_##id, T, bits,                                             \
                        KP_DETAIL_FETCH(exchange_n, "exch.b" #bits, reg, __p, __v, __scope))

#define KP_DETAIL_COUNTING_LOOPS(id, T, bits)                                                                \
    KP_DETAIL_ATOMIC_LOOP(kp_detail_atomic_inc_##id, T, bits, __old >= __v ? 0 : __old + 1)                  \
    KP_DETAIL_ATOMIC_LOOP(kp_detail_atomic_dec_##id, T, bits,                                                \
                          __old == 0 || __old > __v ? __v : (T)((uint##bits##_t)__old - 1))

KP_DETAIL_INTEGER_ATOMICS(u32, uint32_t, 32, "u", "r")
KP_DETAIL_INTEGER_ATOMICS(i32, int32_t, 32, "s", "r")
KP_DETAIL_INTEGER_ATOMICS(u64, uint64_t, 64, "u", "l")
KP_DETAIL_INTEGER_ATOMICS(i64, int64_t, 64, "s", "l")

KP_DETAIL_COUNTING_LOOPS(i32, int32_t, 32)
KP_DETAIL_COUNTING_LOOPS(u64, uint64_t, 64)
KP_DETAIL_COUNTING_LOOPS(i64, int64_t, 64)
#ifdef KP_DETAIL_HAS_WRAPPING_COUNT
KP_DETAIL_ATOMIC_FN(kp_detail_atomic_inc_u32, uint32_t, 32,
                    KP_DETAIL_FETCH(fetch_uinc, "inc.u32", "r", __p, __v, __scope))
KP_DETAIL_ATOMIC_FN(kp_detail_atomic_dec_u32, uint32_t, 32,
                    KP_DETAIL_FETCH(fetch_udec, "dec.u32", "r", __p, __v, __scope))
#else
KP_DETAIL_COUNTING_LOOPS(u32, uint32_t, 32)
#endif

#ifdef KP_DETAIL_HAS_FLOAT_ADD
#define KP_DETAIL_FLOAT_ADD(name, T, bits, reg)                                                              \
    KP_DETAIL_ATOMIC_FN(name, T, bits, KP_DETAIL_FETCH(fetch_add, "add.f" #bits, reg, __p, __v, __scope))
#else
#define KP_DETAIL_FLOAT_ADD(name, T, bits, reg) KP_DETAIL_ATOMIC_LOOP(name, T, bits, __old + __v)
#endif

/* The comparison is of the bits. As with fmin and fmax, a NaN loses. */
#define KP_DETAIL_FLOAT_ATOMICS(id, T, bits, reg)                                                            \
    KP_INLINE T kp_detail_atomic_cas_##id(volatile void *__address, T __expected, T __v, int __scope) {      \
        return __builtin_bit_cast(                                                                           \
            T, kp_detail_atomic_cas_u##bits(__address, __builtin_bit_cast(uint##bits##_t, __expected),       \
                                            __builtin_bit_cast(uint##bits##_t, __v), __scope));              \
    }                                                                                                        \
    KP_DETAIL_FLOAT_ADD(kp_detail_atomic_add_##id, T, bits, reg)                                             \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_sub_##id, T, bits, kp_detail_atomic_add_##id(__p, -__v, __scope))   \
    KP_DETAIL_ATOMIC_FN(kp_detail_atomic_exchange_##id, T, bits,                                             \
                        __builtin_bit_cast(T, kp_detail_atomic_exchange_u##bits(                             \
                                                  __p, __builtin_bit_cast(uint##bits##_t, __v), __scope)))   \
    KP_DETAIL_ATOMIC_LOOP(kp_detail_atomic_min_##id, T, bits, __v < __old || __old != __old ? __v : __old)   \
    KP_DETAIL_ATOMIC_LOOP(kp_detail_atomic_max_##id, T, bits, __v > __old || __old != __old ? __v : __old)

KP_DETAIL_FLOAT_ATOMICS(f32, float, 32, "f")
KP_DETAIL_FLOAT_ATOMICS(f64, double, 64, "d")

KP_INLINE void *kp_detail_atomic_exchange_ptr(volatile void *__address, const void *__v, int __scope) {
    return (void *)kp_detail_atomic_exchange_u64(__address, (uintptr_t)__v, __scope);
}

KP_INLINE void *kp_detail_atomic_cas_ptr(volatile void *__address, const void *__expected, const void *__v,
                                         int __scope) {
    return (void *)kp_detail_atomic_cas_u64(__address, (uintptr_t)__expected, (uintptr_t)__v, __scope);
}

#define KP_DETAIL_ATOMIC(types, name, acc, p, ...)                                                           \
    __extension__({                                                                                          \
        _Static_assert(sizeof *(p) == 4 || sizeof *(p) == 8, "atomics work on 32 and 64 bits");              \
        (void)(acc);                                                                                         \
        (__typeof__(*(p)))_Generic(1 ? *(p) : 0, types(name))(p, __VA_ARGS__);                               \
    })
#define KP_DETAIL_ATOMIC1(types, name, acc, p, v, scope, ...) KP_DETAIL_ATOMIC(types, name, acc, p, v, scope)
#define KP_DETAIL_ATOMIC2(acc, p, expected, v, scope, ...)                                                   \
    KP_DETAIL_ATOMIC(KP_DETAIL_SCALARS, kp_detail_atomic_cas, acc, p, expected, v, scope)

/** `(acc, p, v[, scope])` adds `v` to `*p`. Gives the old value. For numbers. */
#define kp_atomic_add(...)                                                                                   \
    KP_DETAIL_ATOMIC1(KP_DETAIL_NUMBERS, kp_detail_atomic_add, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` subtracts `v` from `*p`. Gives the old value. For numbers. */
#define kp_atomic_sub(...)                                                                                   \
    KP_DETAIL_ATOMIC1(KP_DETAIL_NUMBERS, kp_detail_atomic_sub, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` sets `*p` to the lesser of it and `v`. Gives the old value. For numbers. */
#define kp_atomic_min(...)                                                                                   \
    KP_DETAIL_ATOMIC1(KP_DETAIL_NUMBERS, kp_detail_atomic_min, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` sets `*p` to the greater of it and `v`. Gives the old value. For numbers. */
#define kp_atomic_max(...)                                                                                   \
    KP_DETAIL_ATOMIC1(KP_DETAIL_NUMBERS, kp_detail_atomic_max, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` sets `*p` to `v`. Gives the old value. For numbers and pointers. */
#define kp_atomic_exchange(...)                                                                              \
    KP_DETAIL_ATOMIC1(KP_DETAIL_SCALARS, kp_detail_atomic_exchange, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` does `*p &= v`. Gives the old value. For integers. */
#define kp_atomic_and(...)                                                                                   \
    KP_DETAIL_ATOMIC1(KP_DETAIL_INTEGERS, kp_detail_atomic_and, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` does `*p |= v`. Gives the old value. For integers. */
#define kp_atomic_or(...)                                                                                    \
    KP_DETAIL_ATOMIC1(KP_DETAIL_INTEGERS, kp_detail_atomic_or, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` does `*p ^= v`. Gives the old value. For integers. */
#define kp_atomic_xor(...)                                                                                   \
    KP_DETAIL_ATOMIC1(KP_DETAIL_INTEGERS, kp_detail_atomic_xor, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` counts `*p` up within 0..v, and wraps. Gives the old value. For integers. */
#define kp_atomic_inc(...)                                                                                   \
    KP_DETAIL_ATOMIC1(KP_DETAIL_INTEGERS, kp_detail_atomic_inc, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, v[, scope])` counts `*p` down within 0..v, and wraps. Gives the old value. For integers. */
#define kp_atomic_dec(...)                                                                                   \
    KP_DETAIL_ATOMIC1(KP_DETAIL_INTEGERS, kp_detail_atomic_dec, __VA_ARGS__, KP_SCOPE_DEVICE, 0)
/** `(acc, p, expected, v[, scope])` sets `*p` to `v` if it is `expected`. Gives the old value. For numbers
 * and pointers. */
#define kp_atomic_cas(...) KP_DETAIL_ATOMIC2(__VA_ARGS__, KP_SCOPE_DEVICE, 0)

#endif
