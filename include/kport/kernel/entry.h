/* The entries that kportcc wraps around each kernel; only its generated code includes this.
 * docs/blob.md has their calling conventions. */
#ifndef KPORT_KERNEL_ENTRY_H
#define KPORT_KERNEL_ENTRY_H

/* Without these two, kport's headers would still compile, and be wrong. */
#if defined(volatile) || defined(short)
#error "kport's own code needs the keywords volatile and short, so no -D or -include may make them macros"
#endif

#include <kport/kernel/core.h>

/* The macros here are expanded after the source, which may have its own `bool`, `true`, `false` and `NULL`.
 * kportcc undefines the other words that they use: see `entry_words`. */
typedef bool kp_detail_bool;

/* kportcc replaces this call: after it, device variables lie in `globals`, a host image's shared memory lies
 * in `shared`, and KP_SINGLE_THREAD_BLOCK is `is_single`. */
void kp_detail_bind(void *__globals, void *__shared, int __is_single);

/* The next call is the kernel's. It finds its acc here where it has no parameter for that, and to fail. */
void kp_detail_offer(kp_acc __acc);

#ifdef __cplusplus
/* It picks the kernel among functions of the same name. */
template <class... __Types> constexpr auto kp_detail_kernel(void (*__kernel)(kp_acc, __Types...)) {
    return __kernel;
}

template <class... __Types> constexpr auto kp_detail_cuda_kernel(void (*__kernel)(__Types...)) {
    return __kernel;
}

template <int __N, class... __Types>
__type_pack_element<__N, __Types...> kp_detail_parameter(void (*)(__Types...));

/* An assignment of its own does no harm. */
template <class __T> constexpr bool kp_detail_is_bytes = __is_trivially_constructible(__T, const __T &);

/* GPUs disagree on whether an empty class takes room among the parameters. */
template <class __T, bool = __is_empty(__T)> struct kp_detail_passed {
    typedef __T __type;
    __attribute__((__always_inline__, __nodebug__)) static const __T &__received(const __T &__value) {
        return __value;
    }
};
template <class __T> struct kp_detail_passed<__T, true> {
    struct alignas(__T) __type {
        unsigned char __ignored;
    };
    __attribute__((__always_inline__, __nodebug__)) static __T __received(__type __value) {
        return __builtin_bit_cast(__T, __value);
    }
};
#define KP_DETAIL_PASSED(...) kp_detail_passed<__VA_ARGS__>::__type
#define KP_DETAIL_RECEIVED(value, ...) kp_detail_passed<__VA_ARGS__>::__received(value)
#else
#define KP_DETAIL_PASSED(...) __VA_ARGS__
#define KP_DETAIL_RECEIVED(value, ...) value
#endif

/* What kportcc found in a kernel whose threads meet. Lanes that wait are like lanes with another mask. */
enum {
    KP_DETAIL_HAS_MASKS = 1,
    KP_DETAIL_MAY_WAIT = 2,
    KP_DETAIL_MEETS_APART = 4,
    KP_DETAIL_HALVES_WAIT = 8
};

KP_INLINE void kp_detail_set_traits(struct kp_detail_acc *__acc, int __traits) {
    __acc->__has_masks = __traits != 0;
    __acc->__may_wait = __traits & KP_DETAIL_MAY_WAIT;
    __acc->__meets_apart = __traits & KP_DETAIL_MEETS_APART;
    __acc->__halves_wait = __traits & KP_DETAIL_HALVES_WAIT;
}

/* Axes beyond the rank are constants. */
#define KP_DETAIL_RANKED(rank, rest, x, y, z)                                                                \
    ((kp_vec){(kp_idx)(x), rank > 1 ? (kp_idx)(y) : rest, rank > 2 ? (kp_idx)(z) : rest})

#ifdef KP_DETAIL_CPU
#include <kport/kernel/target/cpu_entry.h>
#else
#include <kport/kernel/target/gpu_entry.h>
#endif

/* The source comes next, and may start with _GNU_SOURCE or its kin. glibc is to look at those again. */
#ifndef __cplusplus
#undef _FEATURES_H
#endif

#endif
