/* What kportcc calls in place of operations that some back end lacks or gets wrong. */
#ifndef KPORT_KERNEL_LOWERED_H
#define KPORT_KERNEL_LOWERED_H

#include <kport/kernel/report.h>
#include <kport/kernel/warp.h>

#define KP_DETAIL_LOWERED __attribute__((__always_inline__, __nodebug__))

KP_DETAIL_LOWERED void kp_detail_move(unsigned char *__to, const unsigned char *__from, size_t __bytes) {
    if ((uintptr_t)__to - (uintptr_t)__from >= __bytes)
        for (size_t __i = 0; __i < __bytes; __i++)
            __to[__i] = __from[__i];
    else
        while (__bytes--)
            __to[__bytes] = __from[__bytes];
}

KP_DETAIL_LOWERED void kp_detail_fill(unsigned char *__to, uint32_t __byte, size_t __bytes) {
    for (size_t __i = 0; __i < __bytes; __i++)
        __to[__i] = (unsigned char)__byte;
}

#ifdef KP_DETAIL_CHECKED
/* For each index into an inner array, whose site has the extent, or into a view. */
KP_DETAIL_LOWERED bool kp_detail_guard_index(kp_cpu_worker *__worker, const kp_site *__site, uint64_t __index,
                                             uint64_t __extent) {
    return __index < __site->__variable_bytes_ + __extent ||
           __worker->__allows_(__worker, __site, NULL, (const void *)__index, __extent, NULL);
}
#endif

#ifdef KP_DETAIL_WITH_CPP
/* route_printf() makes a printf of these. */
_Static_assert(sizeof(kp_detail_value) == 3 * sizeof(uint64_t), "kportcc sets that much aside");

KP_DETAIL_LOWERED void kp_detail_set_printed(kp_detail_value *__values, uint32_t __index, uint32_t __tag,
                                             uint64_t __bits, const char *__text) {
    __values[__index] = (kp_detail_value){__tag, 8, __bits, __text};
}

KP_DETAIL_LOWERED void kp_detail_print_set(kp_acc __acc, kp_detail_value *__values, uint32_t __count) {
    kp_detail_print(__acc, __values, __count);
}
#endif

/* report_failures() packs the line and two offsets into `texts` as one number. */
KP_DETAIL_LOWERED void kp_detail_report_failure(kp_acc __acc, const char *__texts, uint64_t __failure) {
    kp_detail_assert(__acc, false, __texts + (__failure & 0xfffff), __texts + (__failure >> 20 & 0xfffff),
                     (uint32_t)(__failure >> 40));
}

/* For pause_in_waits(). A loop that seldom waits mostly ends before it gives way. */
enum { KP_DETAIL_TRIES_LOCKS = 1, KP_DETAIL_SELDOM_WAITS = 2 };

KP_DETAIL_LOWERED void kp_detail_let_others_run(kp_acc __acc, uint32_t __how) {
    if (__acc->__may_wait && (!(__how & KP_DETAIL_SELDOM_WAITS) || kp_detail_is_time_to_give_way(__acc)))
        kp_detail_give_way(__acc, __how & KP_DETAIL_TRIES_LOCKS);
}

/* For keep_warps_in_step(). */
KP_DETAIL_LOWERED void kp_detail_keep_in_step(kp_acc __acc, uint64_t __lanes) {
    kp_warp_sync_masked(__acc, __lanes);
}

/* track_lanes() replaces most calls of the first with votes, by the third. */
KP_DETAIL_LOWERED uint64_t kp_detail_converged_lanes(kp_acc __acc, uint32_t __waits_for_all) {
    (void)__waits_for_all;
    return kp_detail_present_lanes(__acc, kp_detail_site());
}

/* The lanes that start together. One of CUDA's warps may wait for the other in its wavefront. */
KP_DETAIL_LOWERED uint64_t kp_detail_first_mask(kp_acc __acc) {
    return __acc->__halves_wait ? (uint64_t)UINT32_MAX << (kp_detail_lane(__acc) & 32) : UINT64_MAX;
}

KP_DETAIL_LOWERED uint64_t kp_detail_lanes_that_come(kp_acc __acc, uint64_t __lanes, uint32_t __comes) {
#ifdef __AMDGCN__
    /* Where nothing reads the vote, LLVM would move a loop's last branch out of it, and run all its
     * iterations at once. */
    __builtin_amdgcn_wave_barrier();
#endif
    return kp_warp_ballot_masked(__acc, __lanes, __comes);
}

KP_DETAIL_LOWERED float kp_detail_widen_half(uint16_t __half) {
#ifdef __NVPTX__
    if (!__builtin_constant_p(__half)) {
        float __wide;
        __asm__("cvt.f32.f16 %0, %1;" : "=f"(__wide) : "h"(__half));
        return __wide;
    }
#endif
    uint32_t __size = __half & 0x7fffU, __sign = (uint32_t)(__half ^ __size) << 16;
    uint32_t __normal = (__size << 13) + (__size < 0x7c00 ? 112U << 23 : 224U << 23);
    uint32_t __subnormal = __builtin_bit_cast(uint32_t, (float)(int)__size * 0x1p-24F);
    return __builtin_bit_cast(float, __sign | (__size < 0x400 ? __subnormal : __normal));
}

KP_DETAIL_LOWERED uint16_t kp_detail_narrow_half(float x) {
#ifdef __NVPTX__
    if (!__builtin_constant_p(x)) {
        uint16_t __half;
        __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(__half) : "f"(x));
        return __half;
    }
#endif
    uint32_t __bits = __builtin_bit_cast(uint32_t, x), __size = __bits & 0x7fffffff;
    uint32_t __normal = (__size - (112U << 23) + 0xfff + (__size >> 13 & 1)) >> 13;
    /* A float from 1/2 on has the spacing of subnormal halves, so the addition rounds. */
    uint32_t __subnormal =
        __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, __size) + 0.5F) - (126U << 23);
    uint32_t __beyond = __size > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (uint16_t)((__bits ^ __size) >> 16 | (__size < 113U << 23   ? __subnormal
                                                 : __size < 143U << 23 ? __normal
                                                                       : __beyond));
}

KP_DETAIL_LOWERED float kp_detail_widen_bfloat(uint16_t __half) {
    return __builtin_bit_cast(float, (uint32_t)__half << 16);
}

KP_DETAIL_LOWERED uint16_t kp_detail_narrow_bfloat(float x) {
    uint32_t __bits = __builtin_bit_cast(uint32_t, x);
    return (uint16_t)((x != x ? __bits | 0x400000 : __bits + 0x7fff + (__bits >> 16 & 1)) >> 16);
}

/* The next two round to a float whose last bit tells if anything was lost, so that a second rounding is
 * right.
 */
KP_DETAIL_LOWERED float kp_detail_sticky_of_double(double x) {
    float __nearest = (float)x;
    uint32_t __bits =
        __builtin_bit_cast(uint32_t, __nearest) - (__builtin_fabs(__nearest) > __builtin_fabs(x));
    return __builtin_bit_cast(float, __bits | (__nearest != x));
}

KP_DETAIL_LOWERED float kp_detail_sticky_of_integer(uint64_t __n, uint32_t __has_sign) {
    bool __is_negative = __has_sign && (int64_t)__n < 0;
    uint64_t __size = __is_negative ? -__n : __n, __lost = UINT64_MAX >> 24 >> __builtin_clzll(__size | 1);
    float x = (float)((__size | ((__size & __lost) + __lost)) & ~__lost);
    return __is_negative ? -x : x;
}

#endif
