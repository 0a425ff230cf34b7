/* Sums, scans and a sort by a whole block. Each is a barrier, and for one block shape it adds in the same
 * order on every backend. */
#ifndef KPORT_KERNEL_BLOCK_H
#define KPORT_KERNEL_BLOCK_H

#include <kport/kernel/sync.h>

/* A slot for each thread, then one for each team of threads, then the result. */
enum {
    KP_DETAIL_TEAM = 32,
    KP_DETAIL_TEAM_SLOTS = 1024,
    KP_DETAIL_RESULT_SLOT = KP_DETAIL_TEAM_SLOTS + KP_DETAIL_TEAM
};

#define KP_DETAIL_REDUCE_FN(name, id, T, combined)                                                           \
    KP_INLINE T kp_detail_fold_##name##_##id(const T *slots, int first, int end, int step) {                 \
        T a = slots[first];                                                                                  \
        for (int i = first + step; i < end; i += step) {                                                     \
            T b = slots[i];                                                                                  \
            a = combined;                                                                                    \
        }                                                                                                    \
        return a;                                                                                            \
    }                                                                                                        \
    KP_INLINE T kp_detail_block_##name##_##id(kp_acc acc, T v) {                                             \
        if (KP_SINGLE_THREAD_BLOCK)                                                                          \
            return v;                                                                                        \
        T *slots = kp_detail_slots_##id(), *teams = slots + KP_DETAIL_TEAM_SLOTS;                            \
        int thread = kp_detail_thread_number(acc), threads = kp_detail_thread_count(acc);                    \
        slots[thread] = v;                                                                                   \
        kp_detail_sync_everyone(acc);                                                                        \
        if (thread < KP_DETAIL_TEAM)                                                                         \
            teams[thread] = kp_detail_fold_##name##_##id(slots, thread, threads, KP_DETAIL_TEAM);            \
        kp_detail_sync_everyone(acc);                                                                        \
        if (thread == 0)                                                                                     \
            slots[KP_DETAIL_RESULT_SLOT] =                                                                   \
                kp_detail_fold_##name##_##id(teams, 0, kp_min(threads, KP_DETAIL_TEAM), 1);                  \
        kp_detail_sync_everyone(acc);                                                                        \
        return slots[KP_DETAIL_RESULT_SLOT];                                                                 \
    }

#define KP_DETAIL_SCAN_FN(id, T)                                                                             \
    KP_INLINE T kp_detail_scan_range_##id(T *to, const T *from, kp_idx first, kp_idx end, T sum,             \
                                          bool inclusive) {                                                  \
        for (kp_idx i = first; i < end; i++) {                                                               \
            T next = (T)(sum + from[i]);                                                                     \
            to[i] = inclusive ? next : sum;                                                                  \
            sum = next;                                                                                      \
        }                                                                                                    \
        return sum;                                                                                          \
    }                                                                                                        \
    KP_INLINE T kp_detail_block_scan_##id(kp_acc acc, void *target, const void *source, kp_idx n,            \
                                          bool inclusive) {                                                  \
        T *to = (T *)target;                                                                                 \
        const T *from = (const T *)source;                                                                   \
        if (KP_SINGLE_THREAD_BLOCK)                                                                          \
            return kp_detail_scan_range_##id(to, from, 0, n, 0, inclusive);                                  \
        T *slots = kp_detail_slots_##id(), *teams = slots + KP_DETAIL_TEAM_SLOTS, sum = 0;                   \
        int thread = kp_detail_thread_number(acc), threads = kp_detail_thread_count(acc);                    \
        kp_idx run = kp_divide_up(n, threads), first = thread * run, end = kp_min(first + run, n);           \
        kp_detail_sync_everyone(acc);                                                                        \
        for (kp_idx i = first; i < end; i++)                                                                 \
            sum = (T)(sum + from[i]);                                                                        \
        slots[thread] = sum;                                                                                 \
        kp_detail_sync_everyone(acc);                                                                        \
        int team_first = thread * KP_DETAIL_TEAM;                                                            \
        if (team_first < threads)                                                                            \
            teams[thread] = kp_detail_scan_range_##id(                                                       \
                slots, slots, team_first, kp_min(team_first + KP_DETAIL_TEAM, threads), 0, false);           \
        kp_detail_sync_everyone(acc);                                                                        \
        if (thread == 0)                                                                                     \
            slots[KP_DETAIL_RESULT_SLOT] =                                                                   \
                kp_detail_scan_range_##id(teams, teams, 0, kp_divide_up(threads, KP_DETAIL_TEAM), 0, false); \
        kp_detail_sync_everyone(acc);                                                                        \
        kp_detail_scan_range_##id(to, from, first, end, (T)(teams[thread / KP_DETAIL_TEAM] + slots[thread]), \
                                  inclusive);                                                                \
        kp_detail_sync_everyone(acc);                                                                        \
        return slots[KP_DETAIL_RESULT_SLOT];                                                                 \
    }

/* A bitonic network whose comparisons all point one way, so that it can leave out what lies past `n`. It
 * starts from sorted runs of `sorted`, and the statement orders `low` and `high`. */
#define KP_DETAIL_NETWORK(acc, n, sorted, low, high, ...)                                                    \
    for (kp_idx size = (sorted); size < (n); size *= 2)                                                      \
        for (kp_idx half = size; half > 0; half /= 2, kp_detail_sync_everyone(acc))                          \
            for (kp_idx pair = kp_detail_thread_number(acc); 2 * pair - (pair & (half - 1)) < (n);           \
                 pair += kp_detail_thread_count(acc)) {                                                      \
                kp_idx low = 2 * pair - (pair & (half - 1)),                                                 \
                       high = low ^ (half == size ? 2 * half - 1 : half);                                    \
                high = high < (n) ? high : low;                                                              \
                __VA_ARGS__                                                                                  \
            }

#define KP_DETAIL_IS_BEFORE(a, b) (a < b || (b != b && a == a))

/* A stable sort tells equal keys apart by where they started, which is kept for a window of two runs. */
enum { KP_DETAIL_SORTED_RUN = 1024, KP_DETAIL_WINDOW = 2 * KP_DETAIL_SORTED_RUN };

KP_INLINE uint16_t *kp_detail_origins(void) {
    KP_SHARED(uint16_t, origins, KP_DETAIL_WINDOW);
    return origins;
}

#define KP_DETAIL_SWAP(T, a, b)                                                                              \
    do {                                                                                                     \
        T kp_detail_kept = a;                                                                                \
        a = b;                                                                                               \
        b = kp_detail_kept;                                                                                  \
    } while (0)

KP_INLINE void kp_detail_swap_bytes(unsigned char *a, unsigned char *b, size_t bytes, bool has_words) {
    typedef uint32_t __attribute__((may_alias)) word;
    for (size_t at = 0; at < bytes; at += has_words ? sizeof(word) : 1)
        if (has_words)
            KP_DETAIL_SWAP(word, *(word *)(void *)(a + at), *(word *)(void *)(b + at));
        else
            KP_DETAIL_SWAP(unsigned char, a[at], b[at]);
}

/* For pairs, the first round sorts each window, and the others merge neighbouring runs, odd and even in turn.
 */
#define KP_DETAIL_SORT_FN(id, T)                                                                             \
    KP_INLINE void kp_detail_block_sort_##id(kp_acc acc, void *array, kp_idx n) {                            \
        T *keys = (T *)array;                                                                                \
        kp_detail_sync_everyone(acc);                                                                        \
        KP_DETAIL_NETWORK(acc, n, 1, low, high,                                                              \
                          if (KP_DETAIL_IS_BEFORE(keys[high], keys[low]))                                    \
                              KP_DETAIL_SWAP(T, keys[low], keys[high]);)                                     \
    }                                                                                                        \
    KP_INLINE void kp_detail_sort_window_##id(kp_acc acc, T *keys, unsigned char *values, size_t bytes,      \
                                              bool has_words, kp_idx n, kp_idx sorted) {                     \
        uint16_t *origins = kp_detail_origins();                                                             \
        for (int i = kp_detail_thread_number(acc); i < n; i += kp_detail_thread_count(acc))                  \
            origins[i] = (uint16_t)i;                                                                        \
        kp_detail_sync_everyone(acc);                                                                        \
        KP_DETAIL_NETWORK(                                                                                   \
            acc, n, sorted, low, high,                                                                       \
            if (origins[high] < origins[low] ? !KP_DETAIL_IS_BEFORE(keys[low], keys[high])                   \
                                             : KP_DETAIL_IS_BEFORE(keys[high], keys[low])) {                 \
                KP_DETAIL_SWAP(T, keys[low], keys[high]);                                                    \
                KP_DETAIL_SWAP(uint16_t, origins[low], origins[high]);                                       \
                kp_detail_swap_bytes(values + (size_t)low * bytes, values + (size_t)high * bytes, bytes,     \
                                     has_words);                                                             \
            })                                                                                               \
    }                                                                                                        \
    KP_INLINE void kp_detail_block_sort_pairs_##id(kp_acc acc, void *keys, void *values, size_t bytes,       \
                                                   bool has_words, kp_idx n) {                               \
        kp_detail_sync_everyone(acc);                                                                        \
        for (kp_idx round = 0; round * KP_DETAIL_SORTED_RUN < n; round++)                                    \
            for (kp_idx first = round % 2 * KP_DETAIL_SORTED_RUN; first < n; first += KP_DETAIL_WINDOW)      \
                kp_detail_sort_window_##id(acc, (T *)keys + first,                                           \
                                           (unsigned char *)values + (size_t)first * bytes, bytes,           \
                                           has_words, kp_min(n - first, (kp_idx)KP_DETAIL_WINDOW),           \
                                           round ? KP_DETAIL_SORTED_RUN : 1);                                \
    }

#define KP_DETAIL_SCAN_FNS(id, T)                                                                            \
    KP_INLINE T *kp_detail_slots_##id(void) {                                                                \
        KP_SHARED(T, slots, KP_DETAIL_RESULT_SLOT + 1);                                                      \
        return slots;                                                                                        \
    }                                                                                                        \
    KP_DETAIL_SCAN_FN(id, T)

#define KP_DETAIL_BLOCK_FNS(id, T)                                                                           \
    KP_DETAIL_SCAN_FNS(id, T)                                                                                \
    KP_DETAIL_REDUCE_FN(sum, id, T, a + b)                                                                   \
    KP_DETAIL_REDUCE_FN(min, id, T, b < a || a != a ? b : a)                                                 \
    KP_DETAIL_REDUCE_FN(max, id, T, b > a || a != a ? b : a)                                                 \
    KP_DETAIL_SORT_FN(id, T)

KP_DETAIL_SCAN_FNS(u8, uint8_t)
KP_DETAIL_SCAN_FNS(u16, uint16_t)
KP_DETAIL_BLOCK_FNS(i32, int32_t)
KP_DETAIL_BLOCK_FNS(u32, uint32_t)
KP_DETAIL_BLOCK_FNS(i64, int64_t)
KP_DETAIL_BLOCK_FNS(u64, uint64_t)
KP_DETAIL_BLOCK_FNS(f32, float)
KP_DETAIL_BLOCK_FNS(f64, double)

/** Gives each thread the sum of the block's `v`. */
#define kp_block_sum(acc, v) _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_block_sum))(acc, v)
/** Gives each thread the least of the block's `v`. A NaN loses. */
#define kp_block_min(acc, v) _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_block_min))(acc, v)
/** Gives each thread the greatest of the block's `v`. A NaN loses. */
#define kp_block_max(acc, v) _Generic(+(v), KP_DETAIL_NUMBERS(kp_detail_block_max))(acc, v)

#define KP_DETAIL_SCAN(acc, to, from, n, inclusive)                                                          \
    __extension__({                                                                                          \
        _Static_assert(_Generic(*(from), __typeof_unqual__(*(to)): 1, default: 0),                           \
                       "a scan's arrays need one type");                                                     \
        (__typeof_unqual__(*(to))) _Generic(*(to),                                                           \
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
