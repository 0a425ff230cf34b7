/* The start of each source of bodies.py, in any language. Where kport defines what C leaves open, kportcc
 * gets the plain operation, and gcc the manual's words. */
#ifdef IN_CUDA
#include <cuda_runtime.h>
#elif defined(__cplusplus)
#include <kport/kernel.hpp>
#else
#include <kport/kernel.h>
#endif
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef long long i64;
typedef unsigned long long u64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#ifdef IN_CUDA
#define HELPER static __device__
#define MIN(a, b) min(+(a), +(b)) /* there is none for a bool */
#define MAX(a, b) max(+(a), +(b))
#define THREAD threadIdx.x
#define GRID_THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define GRID_THREADS (gridDim.x * blockDim.x)
#define FOR_BLOCK(k, count) for (u32 k = threadIdx.x; k < (count); k += blockDim.x)
#define SYNC() __syncthreads()
#else
#define HELPER static
#define MIN kp_min
#define MAX kp_max
#define THREAD kp_index(acc, KP_BLOCK_THREADS).x
#define GRID_THREAD kp_index(acc, KP_GRID_THREADS).x
#define GRID_THREADS kp_extent(acc, KP_GRID_THREADS).x
#define FOR_BLOCK(k, count) kp_for_independent_group_elements(k, acc, 0, count)
#define SYNC() kp_sync_block(acc)
#endif
#define OUT_OF_LINE __attribute__((noinline)) HELPER

#ifdef __cplusplus
template <class F, class T> HELPER T twice(F f, T x) {
    return f(f(x));
}

template <class F, class T> OUT_OF_LINE T out_of_line(F &f, T x) {
    return f(x);
}
#endif

#ifdef __KPORTCC__
#define QUOTIENT(T, a, b) ((a) / (b))
#define REMAINDER(T, a, b) ((a) % (b))
#define TO_INTEGER(T, x) ((T)(x))
#define MATH(T, name, suffix, ...) name##suffix(__VA_ARGS__)
#define SHIFT_OUT(T, x, sign, count) ((T)(x)sign(count))
#define LANEWISE(name, V, a, b) __builtin_elementwise_##name(a, b)
#define FUNNEL(name, V, high, low, counts) __builtin_elementwise_##name(high, low, counts)
#else
#include <plan.h>

position here;

#define IS_MINUS_ONE(T, x) ((T) - 1 < 0 && (T)(x) == (T) - 1)
#define QUOTIENT(T, a, b) (!(b) ? (T) - 1 : IS_MINUS_ONE(T, b) ? (T)(0 - (u64)(a)) : (T)(a) / (T)(b))
#define REMAINDER(T, a, b) (!(b) ? (T)(a) : IS_MINUS_ONE(T, b) ? (T)0 : (T)(a) % (T)(b))
#define powl pow /* glibc's powl(-INFINITY, -0x1p63) is not 0 */
#define MATH(T, name, suffix, ...) ((T)name##l(__VA_ARGS__))
#define MOST(T) ((T)(UINT64_MAX >> (64 - 8 * sizeof(T) + ((T) - 1 < 0))))
#define TO_INTEGER(T, x)                                                                                     \
    ((x) != (x)                     ? (T)0                                                                   \
     : (x) >= (long double)MOST(T)  ? MOST(T)                                                                \
     : (x) <= (long double)~MOST(T) ? ~MOST(T)                                                               \
                                    : (T)(x))
#define SHIFT_OUT(T, x, sign, count)                                                                         \
    ((count) < 8 * sizeof(T) ? (T)(x)sign(count) : (T)(x)sign(8 * sizeof(T) - 1) sign 1)
#define EACH_LANE(V, value)                                                                                  \
    ({                                                                                                       \
        V all;                                                                                               \
        for (unsigned lane = 0, bits = 8 * sizeof all[0]; lane < 8 * sizeof all / bits; lane++)              \
            all[lane] = value;                                                                               \
        all;                                                                                                 \
    })
#define LANE_min(a, b) MIN(a, b)
#define LANE_max(a, b) MAX(a, b)
#define LANE_fshl(high, low, count) ((u64)(high) << (count) | (u64)(low) >> 1 >> (bits - 1 - (count)))
#define LANE_fshr(high, low, count) ((u64)(low) >> (count) | (u64)(high) << 1 << (bits - 1 - (count)))
#define LANEWISE(name, V, a, b) EACH_LANE(V, LANE_##name((a)[lane], (b)[lane]))
#define FUNNEL(name, V, high, low, counts)                                                                   \
    EACH_LANE(V, LANE_##name((high)[lane], (low)[lane], (counts)[lane]))
#endif
