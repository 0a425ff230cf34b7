/* Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), for kernels and host code alike. */
#ifndef KPORT_KERNEL_RANDOM_H
#define KPORT_KERNEL_RANDOM_H

#include <kport/kernel/acc.h>

/* In C++, <math.h> would bring all of <cmath>, which takes longer to read than a kernel to compile. */
#ifdef __KPORTCC__
#include <kport/kernel/libc/math.h>
#else
#include <math.h>
#endif

/** 128 bits. */
typedef struct kp_philox_block {
    uint32_t word[4];
} kp_philox_block;

/** The bare function: 128 random bits for each counter and key. The key's low half is its first word. */
KP_INLINE kp_philox_block kp_philox4x32(kp_philox_block __counter, uint64_t __key) {
    uint32_t __a = __counter.word[0], __b = __counter.word[1], __c = __counter.word[2],
             __d = __counter.word[3];
    uint32_t __key0 = (uint32_t)__key, __key1 = (uint32_t)(__key >> 32);
    for (int __i = 0; __i < 10; __i++, __key0 += 0x9e3779b9U, __key1 += 0xbb67ae85U) {
        uint64_t __first = (uint64_t)0xd2511f53U * __a, __second = (uint64_t)0xcd9e8d57U * __c;
        __a = (uint32_t)(__second >> 32) ^ __b ^ __key0;
        __b = (uint32_t)__second;
        __c = (uint32_t)(__first >> 32) ^ __d ^ __key1;
        __d = (uint32_t)__first;
    }
    kp_philox_block __bits = {{__a, __b, __c, __d}};
    return __bits;
}

/** A position in one stream of random words. It is a plain value, which may be kept in device memory. */
typedef struct kp_philox {
    /** @cond */
    uint64_t __seed, __stream, __position;
    kp_philox_block __unread;
    /** @endcond */
} kp_philox;

KP_INLINE kp_philox_block kp_detail_philox_block(const kp_philox *__rng) {
    uint64_t __number = __rng->__position / 4;
    kp_philox_block __counter = {{(uint32_t)__number, (uint32_t)(__number >> 32), (uint32_t)__rng->__stream,
                                  (uint32_t)(__rng->__stream >> 32)}};
    return kp_philox4x32(__counter, __rng->__seed);
}

/* Shifting, where an index would do, keeps the state in registers. */
KP_INLINE uint32_t kp_detail_philox_shift(kp_philox_block *__block) {
    uint32_t __first = __block->word[0];
    __block->word[0] = __block->word[1];
    __block->word[1] = __block->word[2];
    __block->word[2] = __block->word[3];
    return __first;
}

/** Stream number `stream` of a seed, with its first `skipped` 32-bit words left out. */
KP_INLINE kp_philox kp_philox_init(uint64_t __seed, uint64_t __stream, uint64_t __skipped) {
    kp_philox __rng = {__seed, __stream, __skipped, {{0, 0, 0, 0}}};
    if (__skipped % 4)
        __rng.__unread = kp_detail_philox_block(&__rng);
    for (uint64_t __i = 0; __i < __skipped % 4; __i++)
        kp_detail_philox_shift(&__rng.__unread);
    return __rng;
}

/** The next 32 random bits. */
KP_INLINE uint32_t kp_random_u32(kp_philox *__rng) {
    if (__rng->__position % 4 == 0)
        __rng->__unread = kp_detail_philox_block(__rng);
    __rng->__position++;
    return kp_detail_philox_shift(&__rng->__unread);
}

/** The next 64 random bits. */
KP_INLINE uint64_t kp_random_u64(kp_philox *__rng) {
    uint64_t __low = kp_random_u32(__rng);
    return (uint64_t)kp_random_u32(__rng) << 32 | __low;
}

/** Uniform in [0, 1). */
KP_INLINE float kp_random_float(kp_philox *__rng) {
    return (float)(kp_random_u32(__rng) >> 8) * (1.0F / 16777216.0F);
}

/** Uniform in [0, 1). */
KP_INLINE double kp_random_double(kp_philox *__rng) {
    return (double)(kp_random_u64(__rng) >> 11) * (1.0 / 9007199254740992.0);
}

/** A standard normal draw, from two uniform ones by the Box-Muller transform. */
KP_INLINE float kp_random_normal_float(kp_philox *__rng) {
    float __radius = sqrtf(-2 * logf(1 - kp_random_float(__rng)));
    return __radius * cosf(6.2831853F * kp_random_float(__rng));
}

/** As kp_random_normal_float(), in double precision. */
KP_INLINE double kp_random_normal_double(kp_philox *__rng) {
    double __radius = sqrt(-2 * log(1 - kp_random_double(__rng)));
    return __radius * cos(6.283185307179586 * kp_random_double(__rng));
}

#endif
