// CUDA's marks. kportcc reads the annotations and the sections.
#ifndef KPORT_CUDA_DECLARATIONS_HPP
#define KPORT_CUDA_DECLARATIONS_HPP

#include <kport/kernel/core.h>

#define __global__ KP_KERNEL_3D
#define __device__ KP_DETAIL_MARK("kp_device")
#define __host__
#define __constant__ KP_DETAIL_MARK("kp_constant")
#define __managed__ KP_DETAIL_MARK("kp_managed")
// A second `static` does no harm.
#define __shared__ static __attribute__((__section__("kp_shared"))) KP_DETAIL_MARK("kp_shared")
#define KP_DETAIL_FIRST(first, ...) first
#define __launch_bounds__(...) KP_MAX_BLOCK(KP_DETAIL_FIRST(__VA_ARGS__, 0))
#define __maxnreg__(count)
#define __grid_constant__
#define __forceinline__ inline __attribute__((__always_inline__))
#define __inline_hint__
// The C++ library has this word inside attributes, where only nothing can stand for it.
#define __noinline__
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __assume(condition) __builtin_assume(condition)

// kportcc writes these over words of the source, so they can be no longer than those.
#define KP_DYNAMIC __attribute__((__section__("kp_dynamic"))) KP_DETAIL_MARK("kp_shared")
#define KP_ALGN _Alignas
#define KP_GLOBAL __global__

#define KP_DETAIL_CUDA inline __attribute__((__always_inline__, __nodebug__))

// kportcc hands each function that calls this the acc of its kernel.
kp_acc kp_detail_current();

template <bool> struct kp_detail_if {};
template <> struct kp_detail_if<true> {
    using __type = int;
};

// The unsigned integer of so many bytes, or of 8 for more.
template <size_t __Bytes>
using kp_detail_bits =
    __type_pack_element<(__Bytes > 1) + (__Bytes > 2) + (__Bytes > 4), uint8_t, uint16_t, uint32_t, uint64_t>;

#define KP_DETAIL_IF(...) typename kp_detail_if<(__VA_ARGS__)>::__type = 0

#endif
