/* libkport_algorithms, against plain loops. */
#include "numbers.h"

#include <math.h>

/* Around a warp of either size, a block, a tile, and one and two parts of each size. */
static const kp_idx edges[] = {1, 32, 64, 256, 1792, 6144, 8192, 9216, 16384};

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
    ONLY_IF(!is_simulated(), "an interpreter would sort for half an hour");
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
