/* The ways that the algorithms take on a CPU alone: rows, the sorting network, the quicksort, and results
 * without a copy. */
#include "numbers.h"

#include <math.h>

/* Several rows of the narrowest type, and several words of flags. */
enum { EACH_SIZE_UP_TO = 200, UNSHARED_BYTES = 1 << 20 };

static void need_cpu(void) {
    const bool is_own_cpu = !strcmp(info.backend, "pthreads") || !strcmp(info.backend, "omp");
    ONLY_IF(is_own_cpu && !is_checked(), "only pthreads and omp take these ways");
}

static void put(numbers x, kp_idx i, uint64_t bits) {
    memcpy((char *)x.host + (size_t)i * width(x.type), &bits, width(x.type));
}

static numbers uploaded(numbers x) {
    OK(kp_copy(queue, x.on_device, x.host, (size_t)x.n * width(x.type)));
    return x;
}

static void check_all_but_sorts(kp_type type, kp_idx n) {
    check_reductions(type, n);
    check_scans(type, n);
    check_compaction(type, n);
}

CASE(cpu_algorithms_take_each_small_size) {
    need_cpu();
    for (kp_idx n = 0; n <= EACH_SIZE_UP_TO; n++) {
        for_types(check_all_but_sorts, n, 1);
        for_types(check_sorts, n, 1);
    }
}

static void check_around_sharing(kp_type type, kp_idx excess) {
    check_all_but_sorts(type, UNSHARED_BYTES / (kp_idx)width(type) + excess);
}

CASE(cpu_algorithms_agree_where_they_begin_to_share) {
    need_cpu();
    for_types(check_around_sharing, 0, 1);
    for_types(check_around_sharing, 1, 1);
}

/* The network doubles at each power of two, and at one of them another sort takes over. */
CASE(cpu_sorts_agree_at_each_power_of_two) {
    need_cpu();
    for (kp_idx n = 256; n <= 1 << 18; n *= 2) {
        int step = is_long_run || n < 4096 ? 1 : 3;
        for_types(check_sorts, n, step);
        for_types(check_sorts, n + 1, step);
        if (n < 1 << 15)
            for_types(check_sorts, n + draw(2, n - 1), step);
    }
}

enum { RISING, FALLING, ALL_EQUAL, FEW_VALUES, CLUSTERS, ONE_OUTLIER, SHAPES };

/* The last two differ only in bits for which a 64-bit key has no room beside its index. */
static uint64_t shaped(int shape, kp_type type, kp_idx i, kp_idx n) {
    uint64_t far = UINT64_C(1) << (8 * width(type) - 3);
    kp_idx centred = shape == RISING ? i - n / 2 : shape == FALLING ? n / 2 - i : draw(-2, 2);
    switch (shape) {
    case ALL_EQUAL: return far;
    case CLUSTERS: return far * (uint64_t)draw(0, 7) + (uint64_t)draw(0, 2 * n);
    case ONE_OUTLIER: return i == n / 3 ? 7 * far : (uint64_t)draw(0, 20);
    default: return is_real(type) ? bits_of(type, (double)centred) : (uint64_t)centred;
    }
}

static void check_shapes(kp_type type, kp_idx n) {
    for (int shape = 0; shape < SHAPES; shape++) {
        numbers keys = make(type, n, NULL);
        for (kp_idx i = 0; i < n; i++)
            put(keys, i, shaped(shape, type, i, n));
        check_sorts_of(uploaded(keys));
    }
}

CASE(cpu_sorts_take_keys_in_order_and_close_together) {
    need_cpu();
    for (kp_idx n = 2; n < 10000; n = 2 * n + 1)
        for_types(check_shapes, n, 1);
}

/* A tally takes up to eight values. Strangers escape the sample, and make it fail or split lopsidedly. */
static void check_few_values(kp_type type, kp_idx n) {
    static const kp_idx value_counts[] = {1, 1, 1, 2, 8, 9}, stranger_counts[] = {0, 1, 300, 0, 2, 20};
    for (size_t round = 0; round < COUNT(value_counts); round++) {
        numbers values = make(type, value_counts[round], draw_key), keys = make(type, n, NULL);
        for (kp_idx i = 0; i < n; i++)
            put(keys, i, bits_at(type, values.host, draw(0, values.n - 1)));
        for (kp_idx left = stranger_counts[round]; left; left--)
            put(keys, left == 2 ? n - 1 : draw(0, n - 1), draw_key(type));
        check_sorts_of(uploaded(keys));
        end_buffers(true);
    }
}

/* Each bit of `round` brings one kind of tie into one half, so that stripes differ in what they set aside. */
static void check_ties(kp_type type, kp_idx n) {
    uint64_t sign = bits_of(type, -0.0), infinity = bits_of(type, INFINITY);
    for (int round = 0; round < 16; round++) {
        numbers keys = make(type, n, NULL);
        kp_idx others = draw(0, 1) * 1000;
        for (kp_idx i = 0; i < n; i++) {
            int kinds = round >> (i < n / 2 ? 0 : 2);
            uint64_t any_sign = draw(0, 1) ? sign : 0;
            put(keys, i,
                kinds & 1 && draw(0, 1) ? any_sign | (infinity + (uint64_t)draw(1, 3))
                : draw(0, 1)            ? (kinds & 2 ? any_sign : 0)
                                        : bits_of(type, (double)draw(-others, others)));
        }
        check_sorts_of(uploaded(keys));
        end_buffers(true);
    }
}

/* `n` keys of 4 bytes, or half as many of 8. */
static void check_quicksort(kp_type type, kp_idx n) {
    n /= (kp_idx)width(type) / 4;
    check_shapes(type, n);
    check_few_values(type, n);
    if (is_real(type))
        check_ties(type, n);
}

/* The least that a quicksort takes, and enough for several stripes. Each of those sizes gets a real type. */
CASE(cpu_quicksorts_take_order_few_values_and_ties) {
    enum { LEAST_KEYS = 1 << 14, STRIPE_KEYS = 1 << 16 };
    need_cpu();
    for_types(check_quicksort, LEAST_KEYS, 1);
    for_types(check_quicksort, LEAST_KEYS + draw(1, LEAST_KEYS), 1);
    for_types(check_quicksort, 2 * STRIPE_KEYS + 2, is_long_run ? 1 : 3);
    for_types(check_quicksort, (is_long_run ? 7 : 3) * STRIPE_KEYS + 1001, is_long_run ? 1 : 3);
}

/* Among copies of one value stands one other, at each end and between. */
static void check_lone_values(kp_type type, kp_idx n) {
    uint64_t sign = UINT64_C(1) << (8 * width(type) - 1), infinity = bits_of(type, INFINITY);
    const uint64_t values[] = {0,          sign,        1, sign | 1, infinity, sign - 1, sign | infinity,
                               UINT64_MAX, infinity + 1};
    const kp_idx places[] = {0, draw(0, n - 1), n - 1};
    for (size_t pair = 0; pair < COUNT(values) * COUNT(values); pair++) {
        numbers x = make(type, n, NULL);
        kp_idx place = places[draw(0, 2)];
        for (kp_idx i = 0; i < n; i++)
            put(x, i, values[i == place ? pair / COUNT(values) : pair % COUNT(values)]);
        check_extreme(KP_REDUCE_MIN, uploaded(x));
        check_extreme(KP_REDUCE_MAX, x);
        check_sorts_of(x);
        end_buffers(true);
    }
}

CASE(cpu_algorithms_notice_one_special_value_among_many) {
    need_cpu();
    for_types(check_lone_values, 16, 1);
    for_types(check_lone_values, 301, 1);
}

static void check_stretches(kp_type type, kp_idx n) {
    static const kp_idx percentages[] = {0, 3, 12, 50, 98, 100};
    uint8_t *keep = HOST(uint8_t, n);
    for (kp_idx i = 0; i < n;) {
        kp_idx share = percentages[draw(0, COUNT(percentages) - 1)];
        for (kp_idx left = draw(1, 300); left && i < n; left--)
            keep[i++] = draw(0, 99) < share ? (uint8_t)(1 << draw(0, 7)) : 0;
    }
    check_compaction_by(type, n, keep);
}

CASE(cpu_compaction_takes_sparse_and_dense_stretches) {
    need_cpu();
    for (kp_idx n = 64; n < 200000; n += n < 2000 ? 32 : 4 * n)
        for_types(check_stretches, n, 3);
}

CASE(cpu_sums_have_the_same_bits_at_any_address) {
    enum { N = 999, OFFSETS = 16 };
    need_cpu();
    float *x = HOST(float, N + OFFSETS), *sums = HOST(float, OFFSETS);
    for (int i = 0; i < N; i++)
        x[i] = 1 / (float)draw(1, 1000);
    for (int offset = 0; offset < OFFSETS; offset++) {
        OK(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_FLOAT, sums + offset, x + offset, N));
        OK(kp_queue_wait(queue));
        CHECK(sums[offset] == sums[0]);
        memmove(x + offset + 1, x + offset, N * sizeof *x);
    }
}

/* The suite runs with several numbers of workers and at each level. A new order of adding needs new digests.
 */
CASE(cpu_sums_and_scans_have_the_same_bits_on_any_cpu) {
    static const uint64_t expected[] = {0x29e937596690a8b9, 0xa7b3f42430f89e89};
    need_cpu();
    for (kp_type type = KP_TYPE_FLOAT; type <= KP_TYPE_DOUBLE; type++) {
        numbers x = make(type, 600001, NULL);
        for (kp_idx i = 0; i < x.n; i++)
            put(x, i, bits_of(type, 1 / (double)(i % 1000 * 2 - 999)));
        uint64_t digest = reduced(KP_REDUCE_SUM, uploaded(x));
        OK(kp_scan_inclusive(queue, type, x.on_device, x.on_device, x.n));
        const void *sums = now(x);
        for (kp_idx i = 0; i < x.n; i++)
            digest = digest * 31 + bits_at(type, sums, i);
        EQUAL(digest, expected[type - KP_TYPE_FLOAT]);
    }
}

CASE(a_result_goes_wherever_a_copy_would) {
    const int64_t values[] = {5, 6, 7}, expected[] = {18, 2};
    const uint8_t flags[] = {1, 0, 1}, *keep = device_copy(flags, sizeof flags);
    int64_t *from = device_copy(values, sizeof values), *to = ZEROS(int64_t, 3);
    char *unaligned = HOST(char, 1 + sizeof expected) + 1, *tight = kp_queue_alloc(queue, KP_MEM_DEVICE, 16);
    OK(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_INT64, unaligned, from, 3));
    OK(kp_compact(queue, KP_TYPE_INT64, to, (void *)(unaligned + 8), from, keep, 3));
    OK(kp_reduce(queue, KP_REDUCE_MAX, KP_TYPE_INT64, from, from, 3));
    EQUAL(*FETCH(from, 1), 7);
    CHECK(!memcmp(unaligned, expected, sizeof expected));
    for (int offset = 12; offset <= 16; offset += 4) {
        FAILS(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_INT64, tight + offset, from, 3), KP_ERR_INVALID,
              "overruns");
        FAILS(kp_compact(queue, KP_TYPE_INT64, to, (void *)(tight + offset), from, keep, 3), KP_ERR_INVALID,
              "overruns");
    }
    OK(kp_queue_free(queue, tight));
}
