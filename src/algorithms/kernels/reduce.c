/* Each block reduces its part to one result. */
#include "packs.h"

/* A CPU's core fetches more at once from several places than from one. */
enum { STREAMS = 4, STREAM_STEP = 64 };

/* Runs the statement on each `value` of the block's part. */
#define FOR_PART(value, T, acc, from, own, ...)                                                              \
    do {                                                                                                     \
        if (!KP_SINGLE_THREAD_BLOCK) {                                                                       \
            FOR_PACKED(value, T, acc, from, own, __VA_ARGS__);                                               \
            break;                                                                                           \
        }                                                                                                    \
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
    KP_INLINE T add_in_any_order_##T(T a, T b) {                                                             \
        KP_FP_REASSOCIATE                                                                                    \
        return a + b;                                                                                        \
    }                                                                                                        \
    KP_KERNEL void sum_##T(kp_acc acc, partition parts, T *results, const T *from) {                         \
        range own = own_range(acc, parts);                                                                   \
        T sum = 0;                                                                                           \
        FOR_PART(value, T, acc, from, own,                                                                   \
                 sum = KP_SINGLE_THREAD_BLOCK ? add_in_any_order_##T(sum, value) : sum + value);             \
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
        FOR_PART(bits, U, acc, from, own,                                                                    \
                 key = kp_min(key, (flip_negative_##U(bits, order) ^ flip) - nans_below));                   \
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
