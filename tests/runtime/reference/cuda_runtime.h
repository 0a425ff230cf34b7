// Stands in for CUDA's header, so that g++ can compile a generated kernel. The functions follow CUDA's
// manual.
#ifndef KP_TEST_REFERENCE_CUDA_RUNTIME_H
#define KP_TEST_REFERENCE_CUDA_RUNTIME_H

#include "atomics.h"
#include "position.h"

#include <algorithm>

using std::max;
using std::min;

#define __global__
#define __device__
#define __shared__ static
#define __syncthreads() meet(BLOCK_SUM, 0, 0, 0)
#define __threadfence()
#define threadIdx here.index[IN_BLOCK]
#define blockIdx here.index[OF_BLOCK]
#define blockDim here.extent[IN_BLOCK]
#define gridDim here.extent[OF_BLOCK]

#define atomicAdd(p, v) UPDATE(p, v, AFTER_ADD)
#define atomicSub(p, v) UPDATE(p, v, AFTER_SUB)
#define atomicMin(p, v) UPDATE(p, v, AFTER_MIN)
#define atomicMax(p, v) UPDATE(p, v, AFTER_MAX)
#define atomicAnd(p, v) UPDATE(p, v, AFTER_AND)
#define atomicOr(p, v) UPDATE(p, v, AFTER_OR)
#define atomicXor(p, v) UPDATE(p, v, AFTER_XOR)
#define atomicExch(p, v) UPDATE(p, v, AFTER_EXCHANGE)
#define atomicInc(p, v) UPDATE(p, v, AFTER_INC)
#define atomicDec(p, v) UPDATE(p, v, AFTER_DEC)
#define atomicCAS(p, expected, v) UPDATE(p, v, AFTER_CAS(expected))
#define atomicAdd_block atomicAdd
#define atomicSub_block atomicSub
#define atomicMin_block atomicMin
#define atomicMax_block atomicMax
#define atomicAnd_block atomicAnd
#define atomicOr_block atomicOr
#define atomicXor_block atomicXor
#define atomicExch_block atomicExch
#define atomicInc_block atomicInc
#define atomicDec_block atomicDec
#define atomicCAS_block atomicCAS

#define VECTORS(name, T)                                                                                     \
    struct name##2 {                                                                                         \
        T x, y;                                                                                              \
    };                                                                                                       \
    struct name##3 {                                                                                         \
        T x, y, z;                                                                                           \
    };                                                                                                       \
    struct name##4 {                                                                                         \
        T x, y, z, w;                                                                                        \
    };                                                                                                       \
    inline name##2 make_##name##2(T x, T y) {                                                                \
        return {x, y};                                                                                       \
    }                                                                                                        \
    inline name##3 make_##name##3(T x, T y, T z) {                                                           \
        return {x, y, z};                                                                                    \
    }                                                                                                        \
    inline name##4 make_##name##4(T x, T y, T z, T w) {                                                      \
        return {x, y, z, w};                                                                                 \
    }
VECTORS(uchar, uint8_t)
VECTORS(short, int16_t)
VECTORS(ushort, uint16_t)
VECTORS(int, int32_t)
VECTORS(uint, uint32_t)
VECTORS(float, float)

#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll
#define __clz(x) ((x) ? __builtin_clz(x) : 32)
#define __clzll(x) ((x) ? __builtin_clzll(x) : 64)
#define __brev(x) (uint32_t)(__brevll(x) >> 32)
#define __funnelshift_l(low, high, by) (uint32_t)(joined(low, high) << (by) % 32 >> 32)
#define __funnelshift_r(low, high, by) (uint32_t)(joined(low, high) >> (by) % 32)
#define __umulhi(x, y) (uint32_t)((uint64_t)(uint32_t)(x) * (y) >> 32)
#define __mulhi(x, y) (int32_t)((int64_t)(int32_t)(x) * (int32_t)(y) >> 32)
#define __umul24(x, y) ((uint32_t)((x) & 0xffffff) * ((y) & 0xffffff))
#define __mul24(x, y)                                                                                        \
    (int32_t)((int64_t)((int32_t)((uint32_t)(x) << 8) >> 8) * ((int32_t)((uint32_t)(y) << 8) >> 8))
#define __uhadd(x, y) (uint32_t)(((uint64_t)(uint32_t)(x) + (y)) >> 1)
#define __hadd(x, y) (int32_t)(((int64_t)(int32_t)(x) + (int32_t)(y)) >> 1)
#define __usad(x, y, sum) (max(x, y) - min(x, y) + (sum))

inline uint64_t joined(uint32_t low, uint32_t high) {
    return (uint64_t)high << 32 | low;
}

inline unsigned long long __brevll(uint64_t x) {
    uint64_t reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

inline uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t selector) {
    uint32_t chosen = 0;
    for (int byte = 0; byte < 4; byte++)
        chosen |= (uint32_t)(uint8_t)(joined(low, high) >> 8 * (selector >> 4 * byte & 7)) << 8 * byte;
    return chosen;
}

inline uint32_t __dp4a(uint32_t x, uint32_t y, uint32_t sum) {
    for (int bit = 0; bit < 32; bit += 8)
        sum += (x >> bit & 255) * (y >> bit & 255);
    return sum;
}

#endif
