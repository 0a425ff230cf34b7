/* Declaring kernels, their marks and their memory. kportcc reads the annotations. */
#ifndef KPORT_KERNEL_DECLARE_H
#define KPORT_KERNEL_DECLARE_H

#include <kport/kernel/target.h>

/* Only kportcc's first reading needs them, and for AMD clang writes unreadable bitcode from some. */
#ifdef KPORT_KERNEL_ENTRY_H
#define KP_DETAIL_MARK(...)
#else
#define KP_DETAIL_MARK(...) __attribute__((__annotate__(__VA_ARGS__)))
#endif

/** Declares a kernel of rank 1: `KP_KERNEL void name(kp_acc acc, ...)`. Marks stand between it and `void`. */
#define KP_KERNEL __attribute__((__used__)) KP_DETAIL_MARK("kp_kernel:1")
/** Declares a kernel of rank 2. */
#define KP_KERNEL_2D __attribute__((__used__)) KP_DETAIL_MARK("kp_kernel:2")
/** Declares a kernel of rank 3. */
#define KP_KERNEL_3D __attribute__((__used__)) KP_DETAIL_MARK("kp_kernel:3")

/** A mark: the most elements in a block. kp_over() obeys it, and other launches are held to it. */
#define KP_MAX_BLOCK(n) KP_DETAIL_MARK("kp_max_block", (int64_t)(n))
/** A mark: the warp sizes that the kernel accepts. A device with none of them refuses this kernel alone. */
#define KP_WARP_SIZE(...) KP_DETAIL_MARK("kp_warp_size", __VA_ARGS__)
/** A mark: how a CPU backend deals out the blocks, as a kp_schedule_kind and a chunk. */
#define KP_SCHEDULE(kind, chunk) KP_DETAIL_MARK("kp_schedule", (int64_t)(kind), (int64_t)(chunk))
#define KP_DETAIL_NAMING(what, f) KP_DETAIL_MARK(what #f)
/** A mark: the host function `size_t f(const kp_workdiv *, arguments...)` gives the dynamic shared memory. */
#define KP_SHARED_BYTES_FN(f) KP_DETAIL_NAMING("kp_shared_bytes_fn:", f)
/** A mark: the host function `kp_schedule f(const kp_workdiv *, arguments...)` gives the schedule. */
#define KP_SCHEDULE_FN(f) KP_DETAIL_NAMING("kp_schedule_fn:", f)

/* No constructor ever runs for a device variable. */
#ifdef __cplusplus
#define KP_DETAIL_STARTS_CONSTANT __attribute__((__require_constant_initialization__))
#else
#define KP_DETAIL_STARTS_CONSTANT
#endif
/* The mark may stand on an extern declaration too, where clang would warn. */
#define KP_DETAIL_DEVICE                                                                                     \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-attributes\"")            \
        __attribute__((__used__)) _Pragma("clang diagnostic pop") KP_DETAIL_STARTS_CONSTANT
/** Declares a variable that exists once for each module and device. The host gets `NAME_read` and
 * `NAME_write`. */
#define KP_DEVICE_GLOBAL KP_DETAIL_DEVICE KP_DETAIL_MARK("kp_global")
/** As KP_DEVICE_GLOBAL, for a variable that kernels only read. */
#define KP_DEVICE_CONSTANT KP_DETAIL_DEVICE KP_DETAIL_MARK("kp_constant")

#ifdef __cplusplus
/* It has the parameters' types laid out, which kportcc then reads. */
template <class... __Types> constexpr auto kp_detail_instance(void (*__kernel)(__Types...)) {
    return (sizeof(__Types) + ... + 1) ? __kernel : nullptr;
}

/** Makes a kernel of that name from a template and its arguments. */
#define KP_INSTANTIATE(name, ...)                                                                            \
    static constexpr auto kp_detail_instance_##name __attribute__((__unused__)) =                            \
        kp_detail_instance(&__VA_ARGS__);
#endif

/** In any function, makes `name` point to `count` uninitialised objects, one set for each block. */
#define KP_SHARED(type, name, count)                                                                         \
    typedef __typeof__(type) kp_detail_type_##name;                                                          \
    KP_DETAIL_SHARED unsigned char                                                                           \
        __attribute__((__aligned__(_Alignof(kp_detail_type_##name)),                                         \
                       __aligned__(16))) kp_detail_shared_##name[sizeof(kp_detail_type_##name[count])];      \
    kp_detail_type_##name *const name = (kp_detail_type_##name *)(void *)kp_detail_shared_##name

/* kportcc replaces each call with a constant. */
__attribute__((const)) int kp_detail_is_single_thread_block(void);
/** 1 in the code that a CPU runs for blocks of one thread, else 0. The other branch costs nothing. */
#define KP_SINGLE_THREAD_BLOCK kp_detail_is_single_thread_block()

/** At the start of a compound statement, lets its floating-point operations be reordered, so that a sum can
 * vectorise. */
#define KP_FP_REASSOCIATE _Pragma("clang fp reassociate(on)")

#endif
