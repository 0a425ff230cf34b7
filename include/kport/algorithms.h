/* Parallel algorithms for every backend, in libkport_algorithms. Valid C11 and C++.
 *
 * The rules at the top of kport.h hold. Each function enqueues its work, and takes scratch memory from the
 * queue. Arrays are memory that the queue's kernels can reach. A single result goes to any memory, as by
 * kp_copy(). All stay the caller's, and valid until the work has run.
 *
 * KP_ERR_INVALID, with nothing enqueued, means a negative `n`, or an array that is NULL, is misaligned,
 * overruns its kport allocation or overlaps another. If `n` is 0 the arrays may be NULL. Any failure in a
 * capturing queue fails the capture. */
#ifndef KPORT_ALGORITHMS_H
#define KPORT_ALGORITHMS_H

#include <kport/kport.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The type of an array's elements. */
typedef enum kp_type {
    KP_TYPE_INT32 = 1,
    KP_TYPE_UINT32 = 2,
    KP_TYPE_INT64 = 3,
    KP_TYPE_UINT64 = 4,
    KP_TYPE_FLOAT = 5,
    KP_TYPE_DOUBLE = 6
} kp_type;

/** How kp_reduce() combines them. */
typedef enum kp_reduction { KP_REDUCE_SUM = 1, KP_REDUCE_MIN = 2, KP_REDUCE_MAX = 3 } kp_reduction;

/** Sums of integers wrap. In a minimum or maximum a NaN loses, and -0 is below +0. Of no elements the result
 *  is 0, or the type's greatest or least value, which for floating point is an infinity. */
KP_API kp_status kp_reduce(kp_queue *__queue, kp_reduction __reduction, kp_type __type, void *__result,
                           const void *__from, kp_idx __n);
/** `to[i]` is the sum of `from[0..i]`. They may be the same array. */
KP_API kp_status kp_scan_inclusive(kp_queue *__queue, kp_type __type, void *__to, const void *__from,
                                   kp_idx __n);
/** `to[i]` is the sum of `from[0..i-1]`. They may be the same array. */
KP_API kp_status kp_scan_exclusive(kp_queue *__queue, kp_type __type, void *__to, const void *__from,
                                   kp_idx __n);
/** Copies, in order, each `from[i]` whose `keep[i]` is not 0, and gives their number unless `count` is NULL.
 *  `to` has room for `n`; what lies past the count is left as it was. */
KP_API kp_status kp_compact(kp_queue *__queue, kp_type __type, void *__to, kp_idx *__count,
                            const void *__from, const uint8_t *__keep, kp_idx __n);
/** A stable sort, upwards and in place. -0 equals +0, and NaNs come last and equal each other. */
KP_API kp_status kp_sort(kp_queue *__queue, kp_type __type, void *__keys, kp_idx __n);
/** As kp_sort(), and each value moves with its key. */
KP_API kp_status kp_sort_pairs(kp_queue *__queue, kp_type __key_type, void *__keys, kp_type __value_type,
                               void *__values, kp_idx __n);

/* ---- Reductions of your own, which need only libkport ---- */

typedef struct kp_detail_reduction {
    kp_status __status;
    kp_queue *__queue;
    kp_idx __n, __parts;
    void *__scratch; /* a result for each part, and then the whole's */
} kp_detail_reduction;

/* The parts depend on n alone, so no device changes the order of combining. */
static inline kp_detail_reduction kp_detail_begin_reduction(kp_queue *kp_on, kp_idx kp_n, size_t kp_bytes) {
    kp_detail_reduction kp_r = {KP_OK, kp_on, kp_n, kp_n < (1 << 23) ? kp_n / 8192 + 1 : 1024, NULL};
    if (kp_n < 0)
        kp_r.__status = kp_queue_capture_fail(
            kp_on, kp_set_last_error(KP_ERR_INVALID, "kp_transform_reduce: the count is negative"));
    else if (!(kp_r.__scratch = kp_queue_alloc(kp_on, KP_MEM_DEVICE, (size_t)(kp_r.__parts + 1) * kp_bytes)))
        kp_r.__status = kp_last_status();
    return kp_r;
}

static inline kp_status kp_detail_end_reduction(kp_detail_reduction kp_r, void *kp_to, size_t kp_bytes) {
    if (!kp_r.__scratch) /* a static analyser cannot see that the status is set */
        return kp_r.__status ? kp_r.__status : KP_ERR_NOMEM;
    if (!kp_r.__status)
        kp_r.__status =
            kp_copy(kp_r.__queue, kp_to, (char *)kp_r.__scratch + (size_t)kp_r.__parts * kp_bytes, kp_bytes);
    kp_queue_free(kp_r.__queue, kp_r.__scratch);
    return kp_r.__status;
}

/* C would only warn of a result of another type. An integer of the same size does no harm. */
#ifdef __cplusplus
#define KP_DETAIL_REQUIRE_RESULT(finish, R)
#else
// clang-format off
#define KP_DETAIL_FINISHES(T) kp_status (*)(kp_queue *, kp_launch, T *, kp_idx, T const *)
#define KP_DETAIL_LIKE(T, R)                                                                                 \
    KP_DETAIL_FINISHES(T): (sizeof(R) == sizeof(T) && __builtin_classify_type(*(R *)0) == 1)
#define KP_DETAIL_REQUIRE_RESULT(finish, R)                                                                  \
    _Static_assert(_Generic(finish, KP_DETAIL_FINISHES(R): 1, default: _Generic(finish,                      \
                       KP_DETAIL_LIKE(int, R), KP_DETAIL_LIKE(unsigned, R), KP_DETAIL_LIKE(long, R),         \
                       KP_DETAIL_LIKE(unsigned long, R), KP_DETAIL_LIKE(long long, R),                       \
                       KP_DETAIL_LIKE(unsigned long long, R), KP_DETAIL_FINISHES(void): 1, default: 0)),     \
                   "the result of kp_transform_reduce must have the type that KP_TRANSFORM_REDUCE names")
// clang-format on
#endif

/** Enqueues the reduction that KP_TRANSFORM_REDUCE defined as `name`, over `0..n-1`, and yields a kp_status.
 *  `result` points to its type. The rest are the arguments for its parameters. */
#define kp_transform_reduce(name, on_queue, result, count, ...)                                              \
    __extension__({                                                                                          \
        __typeof__(&*(result)) kp_result_ = (result), kp_parts_;                                             \
        KP_DETAIL_REQUIRE_RESULT(name##_finish_launch, __typeof__(*kp_result_));                             \
        kp_detail_reduction kp_r_ = kp_detail_begin_reduction(on_queue, count, sizeof *kp_result_);          \
        kp_parts_ = (__typeof__(kp_result_))kp_r_.__scratch;                                                 \
        if (kp_parts_)                                                                                       \
            kp_r_.__status = name##_launch(kp_r_.__queue, kp_frames(kp_r_.__parts, 256), kp_parts_,          \
                                           kp_r_.__n, __VA_ARGS__);                                          \
        if (kp_parts_ && !kp_r_.__status)                                                                    \
            kp_r_.__status = name##_finish_launch(kp_r_.__queue, kp_frames(1, 256),                          \
                                                  kp_parts_ + kp_r_.__parts, kp_r_.__parts, kp_parts_);      \
        kp_detail_end_reduction(kp_r_, kp_result_, sizeof *kp_result_);                                      \
    })

#ifdef __cplusplus
}
#endif
#endif
