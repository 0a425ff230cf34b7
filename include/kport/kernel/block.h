/* Sums, scans and a sort by a whole block. Each is a barrier, and for one block shape it adds in the same
 * order on every backend. */
#ifndef KPORT_KERNEL_BLOCK_H
#define KPORT_KERNEL_BLOCK_H

#include <kport/kernel/loops.h>
#include <kport/kernel/sync.h>

enum { KP_DETAIL_TEAM = 32, KP_DETAIL_SCRATCH_BYTES = 4096 };

/* They all share it, so each starts with a barrier. */
KP_INLINE void *kp_detail_scratch(void) {
    KP_SHARED(unsigned char, __scratch, KP_DETAIL_SCRATCH_BYTES);
    return __scratch;
}

/* Each of the first threads gathers a team, of every 32nd, in its own slot. The others take turns with the
 * rest of the slots, if there are too few. */
#define KP_DETAIL_REDUCE_FN(id, T, name, combined)                                                           \
    KP_INLINE T name##_##id##_of_team(const kp_detail_slot_##id *__slots, int __team, int __count) {         \
        T __a = __slots[__team];                                                                             \
        __slots += KP_DETAIL_TEAM, __count -= KP_DETAIL_TEAM;                                                \
        KP_DETAIL_NO_UNROLL                                                                                  \
        for (int __row = 0; __row < __count; __row += KP_DETAIL_TEAM)                                        \
            if (__team < __count - __row) {                                                                  \
                T __b = (__slots + __row)[__team];                                                           \
                __a = combined;                                                                              \
            }                                                                                                \
        return __a;                                                                                          \
    }                                                                                                        \
    KP_INLINE T name##_##id##_of_all(const kp_detail_slot_##id *__slots, int __count) {                      \
        T __a = *__slots;                                                                                    \
        for (int __i = 1; __i < __count; __i++) {                                                            \
            T __b = __slots[__i];                                                                            \
            __a = combined;                                                                                  \
        }                                                                                                    \
        return __a;                                                                                          \
    }                                                                                                        \
    KP_INLINE T name##_##id(kp_acc __acc, T __v) {                                                           \
        if (KP_SINGLE_THREAD_BLOCK)                                                                          \
            return __v;                                                                                      \
        kp_detail_slot_##id *__slots = (kp_detail_slot_##id *)kp_detail_scratch();                           \
        const int __room = KP_DETAIL_SCRATCH_BYTES / sizeof(T);                                              \
        int __thread_id = kp_detail_thread_number(__acc), __threads = kp_detail_thread_count(__acc);         \
        int __first = 0;                                                                                     \
        kp_detail_sync_everyone(__acc);                                                                      \
        do {                                                                                                 \
            int __own = __thread_id - __first, __filled = kp_min(__threads - __first, __room);               \
            if (sizeof(T) <= 4 || (__own >= kp_min(__first, (int)KP_DETAIL_TEAM) && __own < __room))         \
                __slots[__own] = __v;                                                                        \
            kp_detail_sync_everyone(__acc);                                                                  \
            if (__thread_id < KP_DETAIL_TEAM)                                                                \
                __slots[__thread_id] = name##_##id##_of_team(__slots, __thread_id, __filled);                \
            kp_detail_sync_everyone(__acc);                                                                  \
        } while (sizeof(T) > 4 && (__first += __room - KP_DETAIL_TEAM) + KP_DETAIL_TEAM < __threads);        \
        if (__thread_id == 0)                                                                                \
            *__slots = name##_##id##_of_all(__slots, kp_min(__threads, (int)KP_DETAIL_TEAM));                \
        kp_detail_sync_everyone(__acc);                                                                      \
        return *__slots;                                                                                     \
    }

/* Each thread that has a slot takes a run, and neighbours form teams. An exclusive scan of slots starts with
 * 0, so its first slot is free to hold the total. */
#define KP_DETAIL_SCAN_FN(id, T, ...)                                                                        \
    typedef T __attribute__((__may_alias__)) kp_detail_slot_##id;                                            \
    KP_INLINE T kp_detail_scan_range_##id(T *__to, const T *__from, kp_idx __first, kp_idx __end, T __sum,   \
                                          bool __inclusive) {                                                \
        for (kp_idx __i = __first; __i < __end; __i++) {                                                     \
            T __next = (T)(__sum + __from[__i]);                                                             \
            __to[__i] = __inclusive ? __next : __sum;                                                        \
            __sum = __next;                                                                                  \
        }                                                                                                    \
        return __sum;                                                                                        \
    }                                                                                                        \
    KP_INLINE void kp_detail_scan_slots_##id(kp_detail_slot_##id *__slots, int __first, int __end,           \
                                             int __step) {                                                   \
        T __sum = __slots[__first];                                                                          \
        for (int __i = __first + __step; __i < __end; __i += __step) {                                       \
            T __next = (T)(__sum + __slots[__i]);                                                            \
            __slots[__i] = __sum;                                                                            \
            __sum = __next;                                                                                  \
        }                                                                                                    \
        __slots[__first] = __sum;                                                                            \
    }                                                                                                        \
    KP_INLINE T kp_detail_block_scan_##id(kp_acc __acc, void *__target, const void *__source, kp_idx __n,    \
                                          bool __inclusive) {                                                \
        T *__to = (T *)__target, __sum = 0;                                                                  \
        const T *__from = (const T *)__source;                                                               \
        if (KP_SINGLE_THREAD_BLOCK)                                                                          \
            return kp_detail_scan_range_##id(__to, __from, 0, __n, 0, __inclusive);                          \
        kp_detail_slot_##id *__slots = (kp_detail_slot_##id *)kp_detail_scratch();                           \
        int __thread_id = kp_detail_thread_number(__acc), __threads = kp_detail_thread_count(__acc);         \
        if (sizeof(T) > 4)                                                                                   \
            __threads = kp_min(__threads, (int)(KP_DETAIL_SCRATCH_BYTES / sizeof(T)));                       \
        kp_idx __run = kp_detail_divide_up(__n, __threads), __first = __thread_id * __run,                   \
               __end = kp_min(__first + __run, __n);                                                         \
        bool __has_slot = sizeof(T) <= 4 || __thread_id < __threads;                                         \
        kp_detail_sync_everyone(__acc);                                                                      \
        for (kp_idx __i = __first; __i < __end; __i++)                                                       \
            __sum = (T)(__sum + __from[__i]);                                                                \
        if (__has_slot)                                                                                      \
            __slots[__thread_id] = __sum;                                                                    \
        kp_detail_sync_everyone(__acc);                                                                      \
        int __team_first = __thread_id * KP_DETAIL_TEAM;                                                     \
        if (__team_first < __threads)                                                                        \
            kp_detail_scan_slots_##id(__slots, __team_first,                                                 \
                                      kp_min(__team_first + KP_DETAIL_TEAM, __threads), 1);                  \
        kp_detail_sync_everyone(__acc);                                                                      \
        if (__thread_id == 0)                                                                                \
            kp_detail_scan_slots_##id(__slots, 0, __threads, KP_DETAIL_TEAM);                                \
        kp_detail_sync_everyone(__acc);                                                                      \
        if (__has_slot) {                                                                                    \
            int __leader = __thread_id & -KP_DETAIL_TEAM;                                                    \
            T __before_team = __slots[__leader], __in_team = __slots[__thread_id];                           \
            __sum = (T)((__leader ? __before_team : 0) + (__leader == __thread_id ? 0 : __in_team));         \
        }                                                                                                    \
        kp_detail_scan_range_##id(__to, __from, __first, __end, __sum, __inclusive);                         \
        kp_detail_sync_everyone(__acc);                                                                      \
        return *__slots;                                                                                     \
    }

/* A bitonic network whose comparisons all point one way, so that it can leave out what lies past `n`. It
 * starts from sorted runs of `sorted`, and the statement orders `low` and `high`. */
#define KP_DETAIL_NETWORK(acc, n, sorted, low, high, ...)                                                    \
    for (kp_idx __size = (sorted); __size < (n); __size *= 2)                                                \
        for (kp_idx __half = __size; __half > 0; __half /= 2, kp_detail_sync_everyone(acc))                  \
            for (kp_idx __pair = kp_detail_thread_number(acc); 2 * __pair - (__pair & (__half - 1)) < (n);   \
                 __pair += kp_detail_thread_count(acc)) {                                                    \
                kp_idx low = 2 * __pair - (__pair & (__half - 1)),                                           \
                       high = low ^ (__half == __size ? 2 * __half - 1 : __half);                            \
                high = high < (n) ? high : low;                                                              \
                __VA_ARGS__                                                                                  \
            }

#define KP_DETAIL_IS_BEFORE(a, b) (a < b || (b != b && a == a))

/* A stable sort tells equal keys apart by where they started, which is kept for a window of two runs. */
typedef uint16_t __attribute__((__may_alias__)) kp_detail_origin;
enum {
    KP_DETAIL_WINDOW = KP_DETAIL_SCRATCH_BYTES / sizeof(kp_detail_origin),
    KP_DETAIL_SORTED_RUN = KP_DETAIL_WINDOW / 2
};

#define KP_DETAIL_SWAP(T, a, b)                                                                              \
    do {                                                                                                     \
        T kp_detail_kept = a;                                                                                \
        a = b;                                                                                               \
        b = kp_detail_kept;                                                                                  \
    } while (0)

KP_INLINE void kp_detail_swap_bytes(unsigned char *__a, unsigned char *__b, size_t __bytes,
                                    bool __has_words) {
    typedef uint32_t __attribute__((__may_alias__)) __word;
    for (size_t __at = 0; __at < __bytes; __at += __has_words ? sizeof(__word) : 1)
        if (__has_words)
            KP_DETAIL_SWAP(__word, *(__word *)(void *)(__a + __at), *(__word *)(void *)(__b + __at));
        else
            KP_DETAIL_SWAP(unsigned char, __a[__at], __b[__at]);
}

/* For pairs, the first round sorts each window, and the others merge neighbouring runs, odd and even in turn.
 */
#define KP_DETAIL_SORT_FN(id, T, ...)                                                                        \
    KP_INLINE void kp_detail_block_sort_##id(kp_acc __acc, void *__array, kp_idx __n) {                      \
        T *__keys = (T *)__array;                                                                            \
        kp_detail_sync_everyone(__acc);                                                                      \
        KP_DETAIL_NETWORK(__acc, __n, 1, __low, __high,                                                      \
                          if (KP_DETAIL_IS_BEFORE(__keys[__high], __keys[__low]))                            \
                              KP_DETAIL_SWAP(T, __keys[__low], __keys[__high]);)                             \
    }                                                                                                        \
    KP_INLINE void kp_detail_sort_window_##id(kp_acc __acc, T *__keys, unsigned char *__values,              \
                                              size_t __bytes, bool __has_words, kp_idx __n,                  \
                                              kp_idx __sorted) {                                             \
        kp_detail_origin *__origins = (kp_detail_origin *)kp_detail_scratch();                               \
        for (int __i = kp_detail_thread_number(__acc); __i < __n; __i += kp_detail_thread_count(__acc))      \
            __origins[__i] = (uint16_t)__i;                                                                  \
        kp_detail_sync_everyone(__acc);                                                                      \
        KP_DETAIL_NETWORK(                                                                                   \
            __acc, __n, __sorted, __low, __high,                                                             \
            if (__origins[__high] < __origins[__low] ? !KP_DETAIL_IS_BEFORE(__keys[__low], __keys[__high])   \
                                                     : KP_DETAIL_IS_BEFORE(__keys[__high], __keys[__low])) { \
                KP_DETAIL_SWAP(T, __keys[__low], __keys[__high]);                                            \
                KP_DETAIL_SWAP(uint16_t, __origins[__low], __origins[__high]);                               \
                kp_detail_swap_bytes(__values + (size_t)__low * __bytes,                                     \
                                     __values + (size_t)__high * __bytes, __bytes, __has_words);             \
            })                                                                                               \
    }                                                                                                        \
    KP_INLINE void kp_detail_block_sort_pairs_##id(kp_acc __acc, void *__keys, void *__values,               \
                                                   size_t __bytes, bool __has_words, kp_idx __n) {           \
        kp_detail_sync_everyone(__acc);                                                                      \
        for (kp_idx __round = 0; __round * KP_DETAIL_SORTED_RUN < __n; __round++)                            \
            for (kp_idx __first = __round % 2 * KP_DETAIL_SORTED_RUN; __first < __n;                         \
                 __first += KP_DETAIL_WINDOW)                                                                \
                kp_detail_sort_window_##id(__acc, (T *)__keys + __first,                                     \
                                           (unsigned char *)__values + (size_t)__first * __bytes, __bytes,   \
                                           __has_words, kp_min(__n - __first, (kp_idx)KP_DETAIL_WINDOW),     \
                                           __round ? KP_DETAIL_SORTED_RUN : 1);                              \
    }

// clang-format off
#define KP_DETAIL_EACH_NUMBER(define, ...)                                                                   \
    define(i32, int32_t, __VA_ARGS__) define(u32, uint32_t, __VA_ARGS__) define(f32, float, __VA_ARGS__)     \
    define(i64, int64_t, __VA_ARGS__) define(u64, uint64_t, __VA_ARGS__) define(f64, double, __VA_ARGS__)
// clang-format on

KP_DETAIL_SCAN_FN(u8, uint8_t, )
KP_DETAIL_SCAN_FN(u16, uint16_t, )
KP_DETAIL_EACH_NUMBER(KP_DETAIL_SCAN_FN, )
KP_DETAIL_EACH_NUMBER(KP_DETAIL_SORT_FN, )
KP_DETAIL_EACH_NUMBER(KP_DETAIL_REDUCE_FN, kp_detail_block_sum, __a + __b)
KP_DETAIL_EACH_NUMBER(KP_DETAIL_REDUCE_FN, kp_detail_block_min, __b < __a || __a != __a ? __b : __a)
KP_DETAIL_EACH_NUMBER(KP_DETAIL_REDUCE_FN, kp_detail_block_max, __b > __a || __a != __a ? __b : __a)

/** Gives each thread the sum of the block's `v`. */
#define kp_block_sum(acc, v) _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_block_sum))(acc, v)
/** Gives each thread the least of the block's `v`. A NaN loses. */
#define kp_block_min(acc, v) _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_block_min))(acc, v)
/** Gives each thread the greatest of the block's `v`. A NaN loses. */
#define kp_block_max(acc, v) _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_block_max))(acc, v)

#define KP_DETAIL_SCAN(acc, to, from, n, inclusive)                                                          \
    __extension__({                                                                                          \
        typedef __typeof_unqual__(*(to)) kp_detail_scanned;                                                  \
        _Static_assert(_Generic(*(from), kp_detail_scanned: 1, default: 0),                                  \
                       "a scan's arrays need one type");                                                     \
        (kp_detail_scanned) _Generic(*(to),                                                                  \
            KP_DETAIL_NUMBERS(kp_detail_block_scan),                                                         \
            char: kp_detail_block_scan_u8,                                                                   \
            signed char: kp_detail_block_scan_u8,                                                            \
            unsigned char: kp_detail_block_scan_u8,                                                          \
            short: kp_detail_block_scan_u16,                                                                 \
            unsigned short: kp_detail_block_scan_u16)(acc, to, from, n, inclusive);                          \
    })

/** Prefix sums of `from[0..n-1]` into `to`, which may be the same array. Every thread gets the total.
 * Integers may have 8 to 64 bits, and wrap. */
#define kp_block_scan_inclusive(acc, to, from, n) KP_DETAIL_SCAN(acc, to, from, n, true)
/** As kp_block_scan_inclusive(), and each sum leaves its own element out. */
#define kp_block_scan_exclusive(acc, to, from, n) KP_DETAIL_SCAN(acc, to, from, n, false)

/** Sorts `keys[0..n-1]` in place, upwards, with NaNs last. */
#define kp_block_sort(acc, keys, n) _Generic(*(keys), KP_DETAIL_NUMBERS(kp_detail_block_sort))(acc, keys, n)

/** As kp_block_sort(), but stable, and each of `values`, of any type, moves with its key. */
#define kp_block_sort_pairs(acc, keys, values, n)                                                            \
    _Generic(*(keys), KP_DETAIL_NUMBERS(kp_detail_block_sort_pairs))(                                        \
        acc, keys, values, sizeof *(values), _Alignof(__typeof__(*(values))) >= 4, n)

#endif
