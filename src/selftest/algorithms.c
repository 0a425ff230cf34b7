/* libkport_algorithms, against plain loops. */
#include "harness.h"

#include <kport/algorithms.h>
#include <math.h>
#include <stdlib.h>

/* Around a warp of either size, a block, a tile, and one and two parts of each size. */
static const kp_idx edges[] = {1, 32, 64, 256, 1792, 6144, 8192, 9216, 16384};

typedef struct numbers {
    kp_type type;
    kp_idx n;
    void *host, *on_device;
} numbers;

static size_t width(kp_type type) {
    return type == KP_TYPE_INT32 || type == KP_TYPE_UINT32 || type == KP_TYPE_FLOAT ? 4 : 8;
}

static bool is_real(kp_type type) {
    return type == KP_TYPE_FLOAT || type == KP_TYPE_DOUBLE;
}

static uint64_t bits_at(kp_type type, const void *p, kp_idx i) {
    return width(type) == 4 ? ((const uint32_t *)p)[i] : ((const uint64_t *)p)[i];
}

static uint64_t bits_of(kp_type type, double real) {
    union {
        float narrow;
        double wide;
        uint32_t narrow_bits;
        uint64_t wide_bits;
    } u = {.wide = real};
    if (type == KP_TYPE_DOUBLE)
        return u.wide_bits;
    u.narrow = (float)real;
    return u.narrow_bits;
}

static double real_of(kp_type type, uint64_t bits) {
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type == KP_TYPE_FLOAT ? narrow : wide;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The order of kp_sort(). */
static int compare(kp_type type, uint64_t a, uint64_t b) {
    double x = real_of(type, a), y = real_of(type, b);
    if (is_real(type))
        return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : COMPARE(x, y);
    return type == KP_TYPE_INT32   ? COMPARE((int32_t)a, (int32_t)b)
           : type == KP_TYPE_INT64 ? COMPARE((int64_t)a, (int64_t)b)
                                   : COMPARE(a, b);
}

static uint64_t any_bits(void) {
    return (uint64_t)draw(0, UINT32_MAX) << 32 | (uint64_t)draw(0, UINT32_MAX);
}

/* Any bits, with many ties, and both zeros, both infinities, NaNs of both signs and the integers' ends. */
static uint64_t draw_key(kp_type type) {
    uint64_t sign = UINT64_C(1) << (8 * width(type) - 1), infinity = bits_of(type, INFINITY);
    const uint64_t special[] = {0, 1, sign - 1, infinity, infinity + 1, bits_of(type, NAN)};
    kp_idx choice = draw(0, 2 * COUNT(special));
    return (size_t)choice < COUNT(special) ? special[choice] | (draw(0, 1) ? sign : 0) : any_bits();
}

/* Small whole numbers add exactly in any order. */
static uint64_t draw_addend(kp_type type) {
    return is_real(type) ? bits_of(type, (double)draw(-50, 50)) : any_bits();
}

static uint64_t add(kp_type type, uint64_t a, uint64_t b) {
    return is_real(type)      ? bits_of(type, real_of(type, a) + real_of(type, b))
           : width(type) == 4 ? (uint32_t)(a + b)
                              : a + b;
}

static numbers make(kp_type type, kp_idx n, uint64_t (*draw_one)(kp_type)) {
    char *host = (char *)host_zeros((size_t)(n + 1) * width(type)) + width(type);
    for (kp_idx i = 0; draw_one && i < n; i++) {
        uint64_t bits = draw_one(type);
        memcpy(host + (size_t)i * width(type), &bits, width(type));
    }
    /* Some arrays start off the alignment that wide accesses need. */
    size_t skipped = draw(0, 3) ? 0 : width(type);
    return (numbers){type, n, host,
                     (char *)device_copy(host - skipped, (size_t)n * width(type) + skipped) + skipped};
}

static const void *now(numbers x) {
    return fetch(x.on_device, (size_t)x.n * width(x.type));
}

static uint64_t reduced(kp_reduction reduction, numbers x) {
    numbers result = make(x.type, 1, draw_key);
    OK(kp_reduce(queue, reduction, x.type, result.on_device, x.on_device, x.n));
    return bits_at(x.type, now(result), 0);
}

static void check_extreme(kp_reduction reduction, numbers x) {
    int direction = reduction == KP_REDUCE_MIN ? -1 : 1;
    uint64_t found = reduced(reduction, x), best = bits_at(x.type, x.host, 0);
    for (kp_idx i = 1; i < x.n; i++) {
        uint64_t next = bits_at(x.type, x.host, i);
        bool is_better = compare(x.type, next, best) == direction;
        if (is_real(x.type)) {
            double a = real_of(x.type, best), b = real_of(x.type, next);
            is_better = isnan(a) || (!isnan(b) && (a == b ? copysign(1, b) == direction : is_better));
        }
        best = is_better ? next : best;
    }
    CHECK(is_real(x.type) && isnan(real_of(x.type, best)) ? isnan(real_of(x.type, found)) : found == best);
}

static void check_reductions(kp_type type, kp_idx n) {
    numbers addends = make(type, n, draw_addend), keys = make(type, n, draw_key);
    uint64_t sum = 0;
    for (kp_idx i = 0; i < n; i++)
        sum = add(type, sum, bits_at(type, addends.host, i));
    EQUAL(reduced(KP_REDUCE_SUM, addends), sum);
    for (kp_reduction reduction = KP_REDUCE_MIN; n && reduction <= KP_REDUCE_MAX; reduction++) {
        check_extreme(reduction, keys);
        check_extreme(reduction, addends);
    }
}

static void check_scans(kp_type type, kp_idx n) {
    numbers from = make(type, n, draw_addend), to = make(type, n, NULL);
    bool is_inclusive_first = n % 2;
    OK((is_inclusive_first ? kp_scan_inclusive : kp_scan_exclusive)(queue, type, to.on_device, from.on_device,
                                                                    n));
    OK((is_inclusive_first ? kp_scan_exclusive : kp_scan_inclusive)(queue, type, from.on_device,
                                                                    from.on_device, n));
    const void *inclusive = now(is_inclusive_first ? to : from),
               *exclusive = now(is_inclusive_first ? from : to);
    uint64_t sum = 0;
    for (kp_idx i = 0; i < n; i++) {
        EQUAL(bits_at(type, exclusive, i), sum);
        sum = add(type, sum, bits_at(type, from.host, i));
        EQUAL(bits_at(type, inclusive, i), sum);
    }
}

/* Some types keep none or all, and the rest a share. */
static void check_compaction(kp_type type, kp_idx n) {
    numbers from = make(type, n, draw_key), to = make(type, n, NULL);
    uint8_t *keep = HOST(uint8_t, n);
    kp_idx *count = HOST(kp_idx, 1), kept = 0, fifths = (type + n) % 6;
    for (kp_idx i = 0; i < n; i++)
        keep[i] = draw(0, 4) < fifths ? (uint8_t)draw(1, 255) : 0;
    *count = -1;
    OK(kp_compact(queue, type, to.on_device, count, from.on_device, device_copy(keep, (size_t)n), n));
    const void *result = now(to);
    for (kp_idx i = 0; i < n; i++)
        if (keep[i])
            EQUAL(bits_at(type, result, kept++), bits_at(type, from.host, i));
    EQUAL(*count, kept);
    for (; kept < n; kept++)
        EQUAL(bits_at(type, result, kept), 0);
}

static kp_idx counted;

static uint64_t draw_index(kp_type type) {
    (void)type;
    return (uint64_t)counted++;
}

/* With indices as values, one result alone is in order, stable, and keeps each pair together. */
static void check_sorts(kp_type type, kp_idx n) {
    counted = 0;
    numbers keys = make(type, n, draw_key),
            values = make(n % 2 ? KP_TYPE_UINT32 : KP_TYPE_INT64, n, draw_index);
    void *alone = device_copy(keys.host, (size_t)n * width(type));
    OK(kp_sort_pairs(queue, type, keys.on_device, values.type, values.on_device, n));
    OK(kp_sort(queue, type, alone, n));
    const void *sorted = now(keys), *origins = now(values);
    for (kp_idx i = 0; i < n; i++) {
        uint64_t key = bits_at(type, sorted, i), origin = bits_at(values.type, origins, i);
        CHECK(origin < (uint64_t)n && key == bits_at(type, keys.host, (kp_idx)origin));
        int order = i ? compare(type, bits_at(type, sorted, i - 1), key) : -1;
        CHECK(order < 0 || (order == 0 && bits_at(values.type, origins, i - 1) < origin));
    }
    CHECK(!memcmp(fetch(alone, (size_t)n * width(type)), sorted, (size_t)n * width(type)));
}

static void for_types(void (*check)(kp_type, kp_idx), kp_idx n, int step) {
    kp_type last = kp_device_supports(device, KP_FEATURE_DOUBLE) ? KP_TYPE_DOUBLE : KP_TYPE_FLOAT;
    for (int type = KP_TYPE_INT32 + (int)(n % step); type <= (int)last; type += step) {
        check((kp_type)type, n);
        end_buffers(true);
        if (n > 1 << 20)
            OK(kp_device_trim(device));
    }
}

/* In a short run, each type meets each large edge from one side only. */
static void at_edges(void (*check)(kp_type, kp_idx)) {
    for (size_t i = 0; i < COUNT(edges); i++)
        for (kp_idx n = edges[i] - 1; n <= edges[i] + 1; n++)
            for_types(check, n, is_long_run || n < 1000 ? 1 : 3);
}

CASE(reductions_match_a_loop) {
    at_edges(check_reductions);
}

CASE(scans_match_a_loop) {
    at_edges(check_scans);
    for_types(check_scans, 200003, 2);
}

CASE(compaction_matches_a_loop) {
    at_edges(check_compaction);
    for_types(check_compaction, 300004, 6);
}

CASE(sorts_are_stable) {
    at_edges(check_sorts);
    for_types(check_sorts, 50004, 6);
}

CASE_OF_KIND(algorithms_take_2_to_the_26, LONG_CASE) {
    void (*const checks[])(kp_type, kp_idx) = {check_reductions, check_scans, check_compaction, check_sorts};
    ONLY_IF(info.memory_bytes >= (uint64_t)3 << 30, "the device has under 3 GiB");
    for (size_t i = 0; i < COUNT(checks); i++)
        for_types(checks[i], 1 << 26, 1);
}

CASE(reductions_of_nothing_give_the_identity) {
    const uint64_t greatest[] = {INT32_MAX,
                                 UINT32_MAX,
                                 INT64_MAX,
                                 UINT64_MAX,
                                 bits_of(KP_TYPE_FLOAT, INFINITY),
                                 bits_of(KP_TYPE_DOUBLE, INFINITY)};
    const uint64_t lowest[] = {(uint32_t)INT32_MIN,
                               0,
                               (uint64_t)INT64_MIN,
                               0,
                               bits_of(KP_TYPE_FLOAT, -INFINITY),
                               bits_of(KP_TYPE_DOUBLE, -INFINITY)};
    for (kp_type type = KP_TYPE_INT32; type <= KP_TYPE_DOUBLE; type++) {
        EQUAL(reduced(KP_REDUCE_MIN, (numbers){.type = type}), greatest[type - KP_TYPE_INT32]);
        EQUAL(reduced(KP_REDUCE_MAX, (numbers){.type = type}), lowest[type - KP_TYPE_INT32]);
    }
}

CASE(extremes_tell_the_zeros_apart) {
    float zeros[] = {0.0F, -0.0F, NAN, 0.0F, -0.0F};
    numbers x = {KP_TYPE_FLOAT, COUNT(zeros), zeros, UPLOAD(zeros, COUNT(zeros))};
    EQUAL(reduced(KP_REDUCE_MIN, x), bits_of(x.type, -0.0));
    EQUAL(reduced(KP_REDUCE_MAX, x), bits_of(x.type, 0.0));
}

CASE(in_extremes_the_first_and_last_nan_of_each_sign_lose_to_either_infinity) {
    for (kp_type type = KP_TYPE_FLOAT; type <= KP_TYPE_DOUBLE; type++) {
        uint64_t sign = bits_of(type, -0.0), infinity = bits_of(type, INFINITY);
        const uint64_t rivals[] = {infinity, sign | infinity, bits_of(type, NAN)};
        for (size_t r = 0; r < COUNT(rivals); r++) {
            const uint64_t bits[] = {infinity + 1, sign - 1, rivals[r], sign | (infinity + 1),
                                     sign | (sign - 1)};
            numbers x = make(type, COUNT(bits), NULL);
            for (size_t i = 0; i < COUNT(bits); i++)
                memcpy((char *)x.host + i * width(type), &bits[i], width(type));
            x.on_device = device_copy(x.host, COUNT(bits) * width(type));
            check_extreme(KP_REDUCE_MIN, x);
            check_extreme(KP_REDUCE_MAX, x);
        }
    }
}

CASE(algorithms_are_ordered_in_their_queue) {
    enum { N = 20000 };
    int32_t *x = ZEROS(int32_t, N), *sum = HOST(int32_t, 1);
    gate *g = hold(queue);
    OK(kp_fill(queue, x, &(int32_t){-1}, sizeof *x, N * sizeof *x));
    OK(kp_scan_inclusive(queue, KP_TYPE_INT32, x, x, N));
    OK(kp_sort(queue, KP_TYPE_INT32, x, N));
    OK(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_INT32, sum, x, 3));
    CHECK(!atomic_load(&g->is_passed));
    open_gates();
    OK(kp_queue_wait(queue));
    EQUAL(*sum, 3 - 3 * N);
}

CASE(algorithms_refuse_bad_arguments) {
    int32_t *x = kp_alloc(device, KP_MEM_DEVICE, 100 * sizeof *x), result;
    const uint8_t *keep = ZEROS(uint8_t, 10);
    FAILS(kp_sort(NULL, KP_TYPE_INT32, x, 1), KP_ERR_INVALID, "kp_sort", "'queue' is NULL");
    FAILS(kp_sort(queue, 0, x, 1), KP_ERR_INVALID, "'keys' is not a kp_type");
    FAILS(kp_sort(queue, KP_TYPE_INT32, x, -1), KP_ERR_INVALID, "n is -1");
    FAILS(kp_sort(queue, KP_TYPE_INT32, x, INT64_MAX), KP_ERR_INVALID, "2^56");
    FAILS(kp_sort(queue, KP_TYPE_INT32, NULL, 1), KP_ERR_INVALID, "'keys' is NULL");
    FAILS(kp_sort(queue, KP_TYPE_INT64, x + 1, 1), KP_ERR_INVALID, "not aligned to 8");
    FAILS(kp_sort(queue, KP_TYPE_INT32, x + 1, 100), KP_ERR_INVALID, "400 bytes", "396 left");
    FAILS(kp_sort_pairs(queue, KP_TYPE_INT64, x, KP_TYPE_FLOAT, x + 19, 10), KP_ERR_INVALID,
          "overlaps 'keys'");
    FAILS(kp_scan_exclusive(queue, KP_TYPE_INT32, x + 1, x, 2), KP_ERR_INVALID, "'from' overlaps 'to'");
    FAILS(kp_compact(queue, KP_TYPE_INT32, x, NULL, x, keep, 10), KP_ERR_INVALID, "'from' overlaps 'to'");
    FAILS(kp_reduce(queue, 0, KP_TYPE_INT32, &result, x, 1), KP_ERR_INVALID, "kp_reduction");
    FAILS(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_INT32, NULL, x, 1), KP_ERR_INVALID, "'result' is NULL");
    OK(kp_compact(queue, KP_TYPE_INT32, x, NULL, x + 10, keep, 10));
    OK(kp_free(device, x));
}

CASE(algorithms_refuse_misaligned_arrays_of_any_memory) {
    char *const places[] = {ZEROS(char, 64), HOST(char, 64)};
    void *good = ZEROS(int64_t, 4);
    const uint8_t *keep = ZEROS(uint8_t, 4);
    int64_t result;
    for (size_t i = 0; i < 2 * COUNT(places); i++) {
        kp_type type = i % 2 ? KP_TYPE_INT64 : KP_TYPE_FLOAT;
        void *odd = places[i / 2] + (i % 2 ? 4 : 1);
        FAILS(kp_sort(queue, type, odd, 4), KP_ERR_INVALID, "'keys'", "not aligned");
        FAILS(kp_sort_pairs(queue, type, good, type, odd, 4), KP_ERR_INVALID, "'values'", "not aligned");
        FAILS(kp_scan_inclusive(queue, type, odd, good, 4), KP_ERR_INVALID, "'to'", "not aligned");
        FAILS(kp_scan_exclusive(queue, type, good, odd, 4), KP_ERR_INVALID, "'from'", "not aligned");
        FAILS(kp_compact(queue, type, odd, NULL, good, keep, 4), KP_ERR_INVALID, "'to'", "not aligned");
        FAILS(kp_reduce(queue, KP_REDUCE_MIN, type, &result, odd, 4), KP_ERR_INVALID, "'from'",
              "not aligned");
    }
}

CASE(algorithms_take_memory_that_is_not_kports) {
    ONLY_IF(is_cpu_backend() && !is_checked(), "kernels cannot reach ordinary host memory here");
    float *x = HOST(float, 2);
    x[0] = 1;
    EQUAL(kp_set_last_error(KP_ERR_TASK, "an earlier failure"), KP_ERR_TASK);
    OK(kp_sort(queue, KP_TYPE_FLOAT, x, 2));
    OK(kp_queue_wait(queue));
    CHECK(x[0] == 0 && x[1] == 1);
    FAILS(kp_last_status(), KP_ERR_TASK, "an earlier failure");
    OK(kp_set_last_error(KP_OK, NULL));
    CHECK(kp_last_status() == KP_OK && !*kp_last_error());
}
