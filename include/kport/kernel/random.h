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
KP_INLINE kp_philox_block kp_philox4x32(kp_philox_block counter, uint64_t key) {
    uint32_t a = counter.word[0], b = counter.word[1], c = counter.word[2], d = counter.word[3];
    uint32_t key0 = (uint32_t)key, key1 = (uint32_t)(key >> 32);
    for (int i = 0; i < 10; i++, key0 += 0x9e3779b9U, key1 += 0xbb67ae85U) {
        uint64_t first = (uint64_t)0xd2511f53U * a, second = (uint64_t)0xcd9e8d57U * c;
        a = (uint32_t)(second >> 32) ^ b ^ key0;
        b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ key1;
        d = (uint32_t)first;
    }
    kp_philox_block bits = {{a, b, c, d}};
    return bits;
}

/** A position in one stream of random words. It is a plain value, which may be kept in device memory. */
typedef struct kp_philox {
    uint64_t seed, stream, position;
    kp_philox_block unread;
} kp_philox;

KP_INLINE kp_philox_block kp_detail_philox_block(const kp_philox *rng) {
    uint64_t number = rng->position / 4;
    kp_philox_block counter = {
        {(uint32_t)number, (uint32_t)(number >> 32), (uint32_t)rng->stream, (uint32_t)(rng->stream >> 32)}};
    return kp_philox4x32(counter, rng->seed);
}

/* Shifting, where an index would do, keeps the state in registers. */
KP_INLINE uint32_t kp_detail_philox_shift(kp_philox_block *block) {
    uint32_t first = block->word[0];
    block->word[0] = block->word[1];
    block->word[1] = block->word[2];
    block->word[2] = block->word[3];
    return first;
}

/** Stream number `stream` of a seed, with its first `skipped` 32-bit words left out. */
KP_INLINE kp_philox kp_philox_init(uint64_t seed, uint64_t stream, uint64_t skipped) {
    kp_philox rng = {seed, stream, skipped, {{0, 0, 0, 0}}};
    if (skipped % 4)
        rng.unread = kp_detail_philox_block(&rng);
    for (uint64_t i = 0; i < skipped % 4; i++)
        kp_detail_philox_shift(&rng.unread);
    return rng;
}

/** The next 32 random bits. */
KP_INLINE uint32_t kp_random_u32(kp_philox *rng) {
    if (rng->position % 4 == 0)
        rng->unread = kp_detail_philox_block(rng);
    rng->position++;
    return kp_detail_philox_shift(&rng->unread);
}

/** The next 64 random bits. */
KP_INLINE uint64_t kp_random_u64(kp_philox *rng) {
    uint64_t low = kp_random_u32(rng);
    return (uint64_t)kp_random_u32(rng) << 32 | low;
}

/** Uniform in [0, 1). */
KP_INLINE float kp_random_float(kp_philox *rng) {
    return (float)(kp_random_u32(rng) >> 8) * (1.0F / 16777216.0F);
}

/** Uniform in [0, 1). */
KP_INLINE double kp_random_double(kp_philox *rng) {
    return (double)(kp_random_u64(rng) >> 11) * (1.0 / 9007199254740992.0);
}

/** A standard normal draw, from two uniform ones by the Box-Muller transform. */
KP_INLINE float kp_random_normal_float(kp_philox *rng) {
    float radius = sqrtf(-2 * logf(1 - kp_random_float(rng)));
    return radius * cosf(6.2831853F * kp_random_float(rng));
}

/** As kp_random_normal_float(), in double precision. */
KP_INLINE double kp_random_normal_double(kp_philox *rng) {
    double radius = sqrt(-2 * log(1 - kp_random_double(rng)));
    return radius * cos(6.283185307179586 * kp_random_double(rng));
}

#endif
