/* The entries that kportcc wraps around each kernel; only its generated code includes this.
 * docs/blob.md has their calling conventions. */
#ifndef KPORT_KERNEL_ENTRY_H
#define KPORT_KERNEL_ENTRY_H

#include <kport/kernel.h>

/* kportcc replaces this call: after it, device variables lie in `globals`, a host image's shared memory lies
 * in `shared`, and KP_SINGLE_THREAD_BLOCK is `is_single`. */
void kp_detail_bind(void *globals, void *shared, int is_single);

/* The next call is the kernel's. It finds its acc here where it has no parameter for that, and to fail. */
void kp_detail_offer(kp_acc acc);

#ifdef __cplusplus
/* It picks the kernel among functions of the same name. */
template <class... Types> constexpr auto kp_detail_kernel(void (*kernel)(kp_acc, Types...)) {
    return kernel;
}

template <class... Types> constexpr auto kp_detail_cuda_kernel(void (*kernel)(Types...)) {
    return kernel;
}

template <int N, class... Types> __type_pack_element<N, Types...> kp_detail_parameter(void (*)(Types...));

/* An assignment of its own does no harm. */
template <class T> constexpr bool kp_detail_is_bytes = __is_trivially_constructible(T, const T &);

/* GPUs disagree on whether an empty class takes room among the parameters. */
template <class T, bool = __is_empty(T)> struct kp_detail_passed {
    typedef T type;
    __attribute__((always_inline, nodebug)) static const T &received(const T &value) {
        return value;
    }
};
template <class T> struct kp_detail_passed<T, true> {
    struct alignas(T) type {
        unsigned char unused;
    };
    __attribute__((always_inline, nodebug)) static T received(type value) {
        return __builtin_bit_cast(T, value);
    }
};
#define KP_DETAIL_PASSED(...) kp_detail_passed<__VA_ARGS__>::type
#define KP_DETAIL_RECEIVED(value, ...) kp_detail_passed<__VA_ARGS__>::received(value)
#else
#define KP_DETAIL_PASSED(...) __VA_ARGS__
#define KP_DETAIL_RECEIVED(value, ...) value
#endif

/* Axes beyond the rank are constants. */
#define KP_DETAIL_RANKED(rank, rest, x, y, z)                                                                \
    ((kp_vec){(kp_idx)(x), rank > 1 ? (kp_idx)(y) : rest, rank > 2 ? (kp_idx)(z) : rest})

#ifdef KP_DETAIL_CPU
#include <kport/kernel/target/cpu_entry.h>
#else
#include <kport/kernel/target/gpu_entry.h>
#endif

#endif
