/* Each block reduces its part to one result, which may lie at any address. */
#include "cpu_rows.h"

/* A core fetches more at once from several places than from one, and each has a partial result of its own. */
enum { STREAMS = 4 };
/* From its own cache, though, it reads neighbouring rows a fifth faster. */
enum { CACHED_BYTES = 1 << 20 };

/* Runs the statement on each whole `row` from `first` on, in its `stream`, and moves `first` past them. */
#define FOR_ROWS(row, stream, T, from, first, end, is_cached, ...)                                           \
    do {                                                                                                     \
        VECTOR(T, IN_ROW(T)) row;                                                                            \
        kp_idx length = ((end) - (first)) / (STREAMS * IN_ROW(T)) * IN_ROW(T);                               \
        kp_idx apart = (is_cached) ? IN_ROW(T) : length,                                                     \
               step = (kp_idx)IN_ROW(T) * ((is_cached) ? STREAMS : 1);                                       \
        for (kp_idx at = (first), left = length; left; at += step, left -= IN_ROW(T))                        \
            FOR_ITEMS(stream, STREAMS) {                                                                     \
                READ(row, (from) + at + stream * apart);                                                     \
                __VA_ARGS__;                                                                                 \
            }                                                                                                \
        (first) += STREAMS * length;                                                                         \
        FOR_ITEMS(stream, STREAMS - 1) if ((first) + IN_ROW(T) <= (end)) {                                   \
            READ(row, (from) + (first));                                                                     \
            __VA_ARGS__;                                                                                     \
            (first) += IN_ROW(T);                                                                            \
        }                                                                                                    \
    } while (0)

/* The order of adding depends on neither the CPU nor the array's alignment. */
#define DEFINE_SUM(T)                                                                                        \
    KP_KERNEL void cpu_sum_##T(kp_acc acc, partition parts, void *results, const T *from) {                  \
        ONLY_FOR_ONE_THREAD();                                                                               \
        range own = own_range(acc, parts);                                                                   \
        VECTOR(T, IN_ROW(T)) sums[STREAMS] = {0};                                                            \
        FOR_ROWS(row, stream, T, from, own.first, own.end, false, sums[stream] += row);                      \
        __auto_type all = (sums[0] + sums[1]) + (sums[2] + sums[3]);                                         \
        __auto_type half = all.lo + all.hi;                                                                  \
        __auto_type quarter = half.lo + half.hi;                                                             \
        T sum = 0;                                                                                           \
        for (; own.first < own.end; own.first++)                                                             \
            sum += from[own.first];                                                                          \
        FOR_ITEMS(i, IN_ROW(T) / 4) sum += quarter[i];                                                       \
        WRITE((char *)results + part_number(acc) * (kp_idx)sizeof sum, sum);                                 \
    }

/* As FOR_ROWS, on all of a part of at least one row. Some elements come twice, so that few rows span two
 * lines of the cache. */
#define FOR_COVERING_ROWS(row, stream, T, from, own, is_cached, ...)                                         \
    do {                                                                                                     \
        kp_idx first = (own).first + (kp_idx)(-(uintptr_t)((from) + (own).first) % ROW_BYTES / sizeof(T));   \
        FOR_ROWS(row, stream, T, from, first, (own).end, is_cached, __VA_ARGS__);                            \
        FOR_ITEMS(stream, 2) {                                                                               \
            VECTOR(T, IN_ROW(T)) row;                                                                        \
            READ(row, (from) + (stream ? (own).end - IN_ROW(T) : (own).first));                              \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)

/* These find the least of the elements xor `flip`. For floating point a CPU's own minimum is the fastest,
 * where a NaN loses too. It cannot tell the zeros apart, nor infinity from nothing but NaNs: then the answer
 * is false. */
#define DEFINE_FIRST(U, S, F)                                                                                \
    KP_INLINE S least_integer_##U(const S *from, range own, bool is_cached, S flip) {                        \
        VECTOR(S, IN_ROW(S)) least[STREAMS];                                                                 \
        FOR_ITEMS(stream, STREAMS) least[stream] = from[own.first] ^ flip;                                   \
        FOR_COVERING_ROWS(row, stream, S, from, own, is_cached,                                              \
                          least[stream] = __builtin_elementwise_min(least[stream], row ^ flip));             \
        FOR_ITEMS(stream, STREAMS) least[0] = __builtin_elementwise_min(least[0], least[stream]);            \
        return __builtin_reduce_min(least[0]);                                                               \
    }                                                                                                        \
    KP_INLINE bool find_least_real_##U(const S *from, range own, bool is_cached, S flip, S *out_bits) {      \
        typedef VECTOR(F, IN_ROW(F)) reals;                                                                  \
        reals least[STREAMS];                                                                                \
        VECTOR(S, IN_ROW(S)) signs[STREAMS] = {0};                                                           \
        FOR_ITEMS(stream, STREAMS) least[stream] = __builtin_inff();                                         \
        FOR_COVERING_ROWS(row, stream, S, from, own, is_cached, row ^= flip; signs[stream] |= row;           \
                          least[stream] = (reals)row < least[stream] ? (reals)row : least[stream]);          \
        FOR_ITEMS(stream, STREAMS) {                                                                         \
            least[0] = least[stream] < least[0] ? least[stream] : least[0];                                  \
            signs[0] |= signs[stream];                                                                       \
        }                                                                                                    \
        F found = __builtin_reduce_min(least[0]);                                                            \
        READ(*out_bits, &found);                                                                             \
        return *out_bits ? found < __builtin_inff() : __builtin_reduce_or(signs[0]) >= 0;                    \
    }                                                                                                        \
    KP_KERNEL void cpu_first_##U(kp_acc acc, partition parts, void *results, const U *from,                  \
                                 key_order order) {                                                          \
        ONLY_FOR_ONE_THREAD();                                                                               \
        range own = own_range(acc, parts);                                                                   \
        U sign = ~((U) - 1 / 2), flip = (U)order.flip ^ sign, first;                                         \
        bool has_row = own.end - own.first >= IN_ROW(U),                                                     \
             is_cached = parts.n <= CACHED_BYTES / (kp_idx)sizeof(U);                                        \
        S bits;                                                                                              \
        if (has_row && !order.flip_if_negative)                                                              \
            first = (U)least_integer_##U((const S *)from, own, is_cached, (S)flip) ^ flip;                   \
        else if (has_row && find_least_real_##U((const S *)from, own, is_cached, (S)(flip & sign), &bits))   \
            first = (U)bits ^ (flip & sign);                                                                 \
        else {                                                                                               \
            U nans_below = nans_below_##U(order), rank = ~(U)0;                                              \
            for (kp_idx i = own.first; i < own.end; i++)                                                     \
                rank = kp_min(rank, rank_of_##U(from[i], order, nans_below));                                \
            first = with_rank_##U(rank, order, nans_below);                                                  \
        }                                                                                                    \
        WRITE((char *)results + part_number(acc) * (kp_idx)sizeof first, first);                             \
    }

DEFINE_SUM(uint32_t)
DEFINE_SUM(uint64_t)
DEFINE_SUM(float)
DEFINE_SUM(double)
DEFINE_FIRST(uint32_t, int32_t, float)
DEFINE_FIRST(uint64_t, int64_t, double)
