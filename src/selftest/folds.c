/* KP_TRANSFORM_REDUCE. */
#include "folds.kp.h"
#include "harness.h"

#include <kport/algorithms.h>
#include <math.h>

static const kp_idx sizes[] = {0,   1,    2,    15,   16,   17,   255,  256,   257,   511,   512,
                               513, 4095, 4096, 4097, 8191, 8192, 8193, 16383, 16384, 16385, 100003};

CASE(a_fused_minimum_finds_its_first_index) {
    for (const kp_idx *n = sizes; n < sizes + COUNT(sizes); n++) {
        float *x = HOST(float, *n);
        least expected = {INFINITY, -1}, *found = HOST(least, 1);
        for (kp_idx i = 0; i < *n; i++) {
            x[i] = draw(0, 20) ? (float)draw(0, *n / 3) : NAN;
            expected = x[i] < expected.value ? (least){x[i], i} : expected;
        }
        OK(kp_transform_reduce(find_least, queue, found, *n, UPLOAD(x, *n)));
        OK(kp_queue_wait(queue));
        EQUAL(found->index, expected.index);
        CHECK(found->value == expected.value);
    }
}

static void check_composition(kp_idx n) {
    affine expected = {1, 0}, *on_device = ZEROS(affine, 1);
    for (uint32_t i = 0; i < n; i++)
        expected = compose(expected, (affine){12345 + 2 * i, 777 ^ i});
    OK(kp_transform_reduce(compose_all, queue, on_device, n, 12345, 777));
    CHECK(!memcmp(FETCH(on_device, 1), &expected, sizeof expected));
}

CASE(a_fused_reduction_keeps_the_order) {
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_composition(sizes[i]);
    FAILS(kp_transform_reduce(compose_all, queue, HOST(affine, 1), -1, 1, 1), KP_ERR_INVALID, "negative");
    FAILS(kp_transform_reduce(compose_all, NULL, HOST(affine, 1), 1, 1, 1), KP_ERR_INVALID, "queue");
}

CASE_OF_KIND(a_fused_reduction_takes_2_to_the_26, LONG_CASE) {
    check_composition((1 << 23) - 1);
    check_composition((1 << 23) + 1);
    check_composition(1 << 26);
}

static float add_in_pairs(const float *x, kp_idx n) {
    return n == 1 ? *x : add_in_pairs(x, n / 2) + add_in_pairs(x + n / 2, n / 2);
}

static float add_as_a_tree(const float *x, kp_idx n, kp_idx leaves) {
    if (leaves == 1 && n == 16)
        return add_in_pairs(x, n);
    float sum = 0;
    for (kp_idx i = 0; i < n; i += leaves)
        sum += leaves == 1 ? x[i] : add_as_a_tree(x + i, kp_min(leaves, n - i), leaves / 16);
    return sum;
}

CASE(a_fused_float_sum_has_the_same_bits_everywhere) {
    enum { PARTS = 20, PART = 8192, N = PARTS * PART - 100 };
    float *x = HOST(float, N), parts[PARTS], *sum = HOST(float, 1);
    for (int i = 0; i < N; i++)
        x[i] = ldexpf((float)draw(-999999, 999999), (int)draw(-20, 0));
    for (kp_idx i = 0; i < PARTS; i++)
        parts[i] = add_as_a_tree(x + i * PART, kp_min(PART, N - i * PART), 256);
    const float *on_device = UPLOAD(x, N);
    for (int run = 0; run < 3; run++) {
        OK(kp_transform_reduce(add_all, queue, sum, N, on_device));
        OK(kp_queue_wait(queue));
        CHECK(*sum == add_as_a_tree(parts, PARTS, 256));
    }
}
