/* Each block reduces its part to one result. */
#include "packs.h"

/* A CPU's core fetches more at once from several places than from one. */
enum { STREAMS = 4, STREAM_STEP = 64 };

/* As FOR_PACKED, for a block of one thread. */
#define FOR_STREAMED(value, T, from, own, ...)                                                               \
    do {                                                                                                     \
        kp_idx length = ((own).end - (own).first) / (STREAMS * STREAM_STEP) * STREAM_STEP;                   \
        for (kp_idx i = (own).first; i < (own).first + length; i++)                                          \
            FOR_ITEMS(stream, STREAMS) {                                                                     \
                T value = (from)[i + stream * length];                                                       \
                __VA_ARGS__;                                                                                 \
            }                                                                                                \
        for (kp_idx i = (own).first + STREAMS * length; i < (own).end; i++) {                                \
            T value = (from)[i];                                                                             \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)

#define DEFINE_SUM(T)                                                                                        \
    KP_KERNEL void sum_##T(kp_acc acc, partition parts, T *results, const T *from) {                         \
        range own = own_range(acc, parts);                                                                   \
        T sum = 0;                                                                                           \
        if (KP_SINGLE_THREAD_BLOCK) {                                                                        \
            KP_FP_REASSOCIATE                                                                                \
            FOR_STREAMED(value, T, from, own, sum += value);                                                 \
        } else                                                                                               \
            FOR_PACKED(value, T, acc, from, own, sum += value);                                              \
        sum = kp_block_sum(acc, sum);                                                                        \
        if (kp_once_per_block(acc))                                                                          \
            results[part_number(acc)] = sum;                                                                 \
    }

/* The NaNs lie at both ends of the order. One subtraction wraps those at the bottom round to the top, which
 * is cheaper than testing for them. */
#define DEFINE_FIRST(U)                                                                                      \
    KP_KERNEL void first_##U(kp_acc acc, partition parts, U *results, const U *from, key_order order) {      \
        range own = own_range(acc, parts);                                                                   \
        U flip = (U)order.flip, nans_below = (U)(order.flip_if_negative & ~order.most_magnitude);            \
        U key = ~(U)0;                                                                                       \
        if (KP_SINGLE_THREAD_BLOCK)                                                                          \
            FOR_STREAMED(bits, U, from, own,                                                                 \
                         key = kp_min(key, (flip_negative_##U(bits, order) ^ flip) - nans_below));           \
        else                                                                                                 \
            FOR_PACKED(bits, U, acc, from, own,                                                              \
                       key = kp_min(key, (flip_negative_##U(bits, order) ^ flip) - nans_below));             \
        key = kp_block_min(acc, key);                                                                        \
        if (kp_once_per_block(acc))                                                                          \
            results[part_number(acc)] = flip_negative_##U((key + nans_below) ^ flip, order);                 \
    }

DEFINE_SUM(uint32_t)
DEFINE_SUM(uint64_t)
DEFINE_SUM(float)
DEFINE_SUM(double)
DEFINE_FIRST(uint32_t)
DEFINE_FIRST(uint64_t)
