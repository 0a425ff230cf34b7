/* What kportcc calls in place of operations that some back end lacks or gets wrong. */
#ifndef KPORT_KERNEL_LOWERED_H
#define KPORT_KERNEL_LOWERED_H

#include <kport/kernel/report.h>

#define KP_DETAIL_LOWERED __attribute__((always_inline, nodebug))

KP_DETAIL_LOWERED void kp_detail_move(unsigned char *to, const unsigned char *from, size_t bytes) {
    if ((uintptr_t)to - (uintptr_t)from >= bytes)
        for (size_t i = 0; i < bytes; i++)
            to[i] = from[i];
    else
        while (bytes--)
            to[bytes] = from[bytes];
}

KP_DETAIL_LOWERED void kp_detail_fill(unsigned char *to, uint32_t byte, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        to[i] = (unsigned char)byte;
}

#ifdef KP_DETAIL_CHECKED
/* For each index into an inner array, whose site has the extent, or into a view. */
KP_DETAIL_LOWERED bool kp_detail_guard_index(kp_cpu_worker *worker, const kp_site *site, uint64_t index,
                                             uint64_t extent) {
    return index < site->variable_bytes + extent ||
           worker->allows(worker, site, NULL, (const void *)index, extent, NULL);
}
#endif

/* link/failures.cpp packs the line and two offsets into `texts` as one number. */
KP_DETAIL_LOWERED void kp_detail_report_failure(kp_acc acc, const char *texts, uint64_t failure) {
    kp_detail_assert(acc, false, texts + (failure & 0xfffff), texts + (failure >> 20 & 0xfffff),
                     (uint32_t)(failure >> 40));
}

KP_DETAIL_LOWERED float kp_detail_widen_half(uint16_t half) {
#ifdef __NVPTX__
    if (!__builtin_constant_p(half)) {
        float wide;
        __asm__("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(half));
        return wide;
    }
#endif
    uint32_t size = half & 0x7fffU, sign = (uint32_t)(half ^ size) << 16;
    uint32_t normal = (size << 13) + (size < 0x7c00 ? 112U << 23 : 224U << 23);
    uint32_t subnormal = __builtin_bit_cast(uint32_t, (float)(int)size * 0x1p-24F);
    return __builtin_bit_cast(float, sign | (size < 0x400 ? subnormal : normal));
}

KP_DETAIL_LOWERED uint16_t kp_detail_narrow_half(float x) {
#ifdef __NVPTX__
    if (!__builtin_constant_p(x)) {
        uint16_t half;
        __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
        return half;
    }
#endif
    uint32_t bits = __builtin_bit_cast(uint32_t, x), size = bits & 0x7fffffff;
    uint32_t normal = (size - (112U << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    /* A float from 1/2 on has the spacing of subnormal halves, so the addition rounds. */
    uint32_t subnormal = __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, size) + 0.5F) - (126U << 23);
    uint32_t beyond = size > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (uint16_t)((bits ^ size) >> 16 | (size < 113U << 23   ? subnormal
                                             : size < 143U << 23 ? normal
                                                                 : beyond));
}

KP_DETAIL_LOWERED float kp_detail_widen_bfloat(uint16_t half) {
    return __builtin_bit_cast(float, (uint32_t)half << 16);
}

KP_DETAIL_LOWERED uint16_t kp_detail_narrow_bfloat(float x) {
    uint32_t bits = __builtin_bit_cast(uint32_t, x);
    return (uint16_t)((x != x ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* The next two round to a float whose last bit tells if anything was lost, so that a second rounding is
 * right.
 */
KP_DETAIL_LOWERED float kp_detail_sticky_of_double(double x) {
    float near = (float)x;
    uint32_t bits = __builtin_bit_cast(uint32_t, near) - (__builtin_fabs(near) > __builtin_fabs(x));
    return __builtin_bit_cast(float, bits | (near != x));
}

KP_DETAIL_LOWERED float kp_detail_sticky_of_integer(uint64_t n, uint32_t is_signed) {
    bool is_negative = is_signed && (int64_t)n < 0;
    uint64_t size = is_negative ? -n : n, lost = UINT64_MAX >> 24 >> __builtin_clzll(size | 1);
    float x = (float)((size | ((size & lost) + lost)) & ~lost);
    return is_negative ? -x : x;
}

#endif
