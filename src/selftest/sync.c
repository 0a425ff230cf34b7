/* Shared memory, barriers, fences, and what a whole block does together. */
#include "harness.h"
#include "sync.kp.h"

#include <math.h>
#include <stdlib.h>

static int *count_up(kp_idx n) {
    int *numbers = HOST(int, n);
    for (int i = 0; i < n; i++)
        numbers[i] = i;
    return UPLOAD(numbers, n);
}

CASE(a_tree_reduction_works_at_any_block_size) {
    enum { N = 5000 };
    int *x = count_up(N);
    kp_idx most = attrs_of(kernel_of(tree_sum_kernel)).max_block_threads;
    const kp_launch launches[] = {kp_threads(3, 1),    kp_threads(5, 2),  kp_threads(4, 100),
                                  kp_threads(3, most), kp_frames(4, 256), kp_over(N)};
    CHECK(attrs_of(kernel_of(tree_sum_kernel)).static_shared_bytes >= 4096);
    for (size_t i = 0; i < COUNT(launches); i++) {
        int *total = ZEROS(int, 1);
        OK(tree_sum_launch(queue, launches[i], N, x, total));
        EQUAL(*FETCH(total, 1), N * (N - 1) / 2);
    }
}

CASE(a_tile_goes_through_shared_memory) {
    const kp_vec size = KP_VEC(50, 37), tile = KP_VEC(16, 16);
    const kp_launch launches[] = {kp_frames_nd(KP_VEC(4, 3), tile), kp_threads_nd(KP_VEC(2, 2), tile),
                                  kp_exact((kp_workdiv){KP_VEC(3), KP_VEC(4, 8), KP_VEC(4, 2)})};
    for (size_t i = 0; i < COUNT(launches); i++) {
        int *to = ZEROS(int, volume(size));
        OK(transpose_launch(queue, launches[i], size, count_up(volume(size)), to));
        to = FETCH(to, volume(size));
        for (kp_idx j = 0; j < volume(size); j++)
            EQUAL(to[j], j % size.y * size.x + j / size.y);
    }
}

CASE(shared_objects_are_aligned_and_apart) {
    const size_t sizes[] = {1, 1000, attrs_of(kernel_of(shared_layout_kernel)).max_dynamic_shared_bytes};
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        kp_launch launch = kp_threads(3, i % 2 ? 32 : 1);
        launch.shared_bytes = sizes[i / 2];
        int *wrong = ZEROS(int, 2);
        OK(shared_layout_launch(queue, launch, (int)launch.shared_bytes, wrong));
        CHECK(!memcmp(FETCH(wrong, 2), (int[]){0, i % 2 ? 96 : 3}, 2 * sizeof(int)));
    }
}

CASE(a_write_through_restrict_is_seen_after_a_barrier) {
    int *out = ZEROS(int, 192);
    OK(broadcast_launch(queue, kp_threads(3, 64), ZEROS(int, 3), out));
    out = FETCH(out, 192);
    for (int i = 0; i < 192; i++)
        EQUAL(out[i], 77);
}

CASE(predicate_barriers_and_helpers_act_as_on_cuda) {
    const int sizes[] = {1, 5, 64}, pair[] = {1000, 2000};
    for (const int *n = sizes; n < sizes + COUNT(sizes); n++) {
        int *out = ZEROS(int, 5 * *n);
        OK(predicates_launch(queue, kp_threads(1, *n), UPLOAD(pair, 2), out));
        out = FETCH(out, 5 * *n);
        const int expected[] = {*n - 1, (*n + 2) / 3, *n <= 5, 1, *n * (*n - 1) / 2 + 3000};
        for (int i = 0; i < 5 * *n; i++)
            EQUAL(out[i], expected[i % 5]);
    }
}

CASE(the_last_block_sees_what_the_others_fenced) {
    enum { BLOCKS = 300 };
    for (int round = 0; round < 20; round++) {
        int *scanned = ZEROS(int, BLOCKS);
        OK(last_block_scan_launch(queue, kp_threads(BLOCKS, round % 2 ? 16 : 1), ZEROS(int, BLOCKS),
                                  ZEROS(int, 1), scanned));
        scanned = FETCH(scanned, BLOCKS);
        for (int i = 0; i < BLOCKS; i++)
            EQUAL(scanned[i], (i + 1) * (i + 2) / 2);
    }
}

CASE(a_cooperative_launch_passes_grid_barriers_up_to_its_limit) {
    need_features(KP_FEATURE_COOPERATIVE);
    for (kp_idx threads = 1; threads <= 32; threads += 31) {
        kp_launch launch = kp_threads(0, threads);
        kp_idx most;
        OK(kp_kernel_max_active_blocks(kernel_of(rotate_grid_kernel), &launch, &most));
        CHECK(backend_is("opencl") ? most == 1 : most >= info.compute_units);
        int *values = count_up(most * threads);
        launch = kp_threads(most, threads);
        FAILS(rotate_grid_launch(queue, launch, 7, values), KP_ERR_INVALID, "cooperative");
        launch.cooperative = true;
        OK(rotate_grid_launch(queue, launch, 7, values));
        values = FETCH(values, most * threads);
        for (kp_idx i = 0; i < most * threads; i++)
            EQUAL(values[i], (i + 7) % (most * threads));
        launch = kp_threads(most + 1, threads);
        launch.cooperative = true;
        FAILS(rotate_grid_launch(queue, launch, 7, NULL), KP_ERR_LIMIT, "cooperative");
    }
}

CASE(pointers_in_device_memory_are_swapped_atomically) {
    need_features(KP_FEATURE_ATOMIC64);
    enum { N = 3000 };
    node **head = ZEROS(node *, 1);
    int *out = ZEROS(int, 2);
    OK(push_nodes_launch(queue, kp_over(N), N, ZEROS(node, N), head));
    OK(take_list_launch(queue, kp_threads(1, 1), head, out));
    CHECK(!memcmp(FETCH(out, 2), (int[]){N, N * (N - 1) / 2}, 2 * sizeof(int)));
    CHECK(*(node **)fetch((void *)head, sizeof(node *)) == NULL);
}

static const kp_idx threads_and_keys[][2] = {{1, 0},   {1, 77},    {7, 7},  {33, 1000},
                                             {64, 65}, {256, 256}, {100, 1}};

#define BLOCK_CASE(name, T, feature, scale)                                                                  \
    static int compare_##T(const void *a, const void *b) {                                                   \
        return (*(const T *)a > *(const T *)b) - (*(const T *)a < *(const T *)b);                            \
    }                                                                                                        \
    CASE(name) {                                                                                             \
        need_features(feature);                                                                              \
        for (size_t i = 0; i < COUNT(threads_and_keys); i++) {                                               \
            kp_idx threads = threads_and_keys[i][0], n = threads_and_keys[i][1], size = threads + n;         \
            T *keys = HOST(T, size), sum = 0, least = 1000, most = -1000, total = 0;                         \
            for (kp_idx j = 0; j < size; j++)                                                                \
                keys[j] = (T)draw(-999, 999) * (scale);                                                      \
            T *sorted = UPLOAD(keys, size), *scans = ZEROS(T, n), *results = ZEROS(T, 4 * threads);          \
            OK(block_##T##_launch(queue, kp_threads(1, threads), n, sorted, scans, results));                \
            for (kp_idx j = 0; j < threads; j++) {                                                           \
                sum += keys[j];                                                                              \
                least = keys[j] < least ? keys[j] : least;                                                   \
                most = keys[j] > most ? keys[j] : most;                                                      \
            }                                                                                                \
            scans = FETCH(scans, n);                                                                         \
            for (kp_idx j = 0; j < n; total += keys[j++])                                                    \
                CHECK(scans[j] == total);                                                                    \
            results = FETCH(results, 4 * threads);                                                           \
            for (kp_idx j = 0; j < 4 * threads; j++)                                                         \
                CHECK(results[j] == ((T[]){sum, least, most, total})[j % 4]);                                \
            qsort(keys, (size_t)n, sizeof *keys, compare_##T);                                               \
            sorted = FETCH(sorted, size);                                                                    \
            for (kp_idx j = 0; j < size; j++)                                                                \
                CHECK(sorted[j] == keys[j]);                                                                 \
        }                                                                                                    \
    }

BLOCK_CASE(a_block_sums_scans_and_sorts_ints, int, 0U, 1)
BLOCK_CASE(a_block_sums_scans_and_sorts_doubles, double, KP_FEATURE_DOUBLE, 0.25)

CASE(block_operations_of_any_types_follow_each_other) {
    const kp_idx sizes[] = {31, 33, 512, 513, 993, 1024};
    const kp_idx most = attrs_of(kernel_of(block_mixed_kernel)).max_block_threads;
    for (size_t s = 0; s < COUNT(sizes); s++) {
        const kp_idx n = sizes[s] < most ? sizes[s] : most, sum = n * (n - 1) / 2;
        int64_t *wide = HOST(int64_t, n), *results = ZEROS(int64_t, 6 * n);
        uint8_t *narrow = HOST(uint8_t, n);
        int *keys = HOST(int, n);
        for (kp_idx i = 0; i < n; i++)
            wide[i] = i << 32, narrow[i] = 3, keys[i] = (int)-i;
        wide = UPLOAD(wide, n), narrow = device_copy(narrow, (size_t)n);
        OK(block_mixed_launch(queue, kp_threads(1, n), wide, narrow, UPLOAD(keys, n), results));
        wide = FETCH(wide, n), narrow = FETCH(narrow, n), results = FETCH(results, 6 * n);
        const int64_t expected[] = {(sum << 32) + n, n - 1, sum << 32, 1, n - 1, 3 * n % 256};
        for (kp_idx i = 0; i < n; i++) {
            CHECK(!memcmp(&results[6 * i], expected, sizeof expected));
            EQUAL(wide[n - 1 - i], i * (i + 1) / 2 << 32);
            EQUAL(narrow[i], 3 * i % 256);
        }
    }
}

CASE(a_nan_loses_in_a_block_and_sorts_last) {
    need_features(KP_FEATURE_DOUBLE);
    const double keys[] = {NAN, 2, NAN, -1};
    double *sorted = UPLOAD(keys, 4), *results = ZEROS(double, 16);
    OK(block_double_launch(queue, kp_threads(1, 4), 4, sorted, ZEROS(double, 4), results));
    sorted = FETCH(sorted, 4);
    results = FETCH(results, 4);
    CHECK(sorted[0] == -1 && sorted[1] == 2 && isnan(sorted[2]) && isnan(sorted[3]));
    CHECK(isnan(results[0]) && results[1] == -1 && results[2] == 2);
}

CASE(a_block_sorts_pairs_stably) {
    static const kp_idx shapes[][2] = {{1, 0}, {7, 7}, {33, 1000}, {1, 2049}, {64, 4100}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        kp_idx n = shapes[s][1];
        float *keys = HOST(float, n);
        int64_t *origins = HOST(int64_t, n);
        /* They fall, so that keys have to cross every window. */
        for (kp_idx i = 0; i < n; origins[i] = i, i++)
            keys[i] = draw(0, 20)
                          ? (float)(draw(0, 3) - (draw(0, 1) ? (i + 50) / 100 : 0)) * (draw(0, 9) ? 1 : -0.0F)
                          : NAN;
        float *sorted = UPLOAD(keys, n);
        origins = UPLOAD(origins, n);
        OK(block_pairs_launch(queue, kp_threads(1, shapes[s][0]), n, sorted, origins));
        sorted = FETCH(sorted, n);
        origins = FETCH(origins, n);
        for (kp_idx i = 0; i < n; i++) {
            float a = sorted[i - (i > 0)], b = sorted[i], given = keys[origins[i]];
            CHECK(isnan(b) ? isnan(given) : b == given && signbit(b) == signbit(given));
            CHECK(i == 0 ||
                  (a == b || (isnan(a) && isnan(b)) ? origins[i - 1] < origins[i] : a < b || isnan(b)));
        }
    }
}

CASE(a_block_scans_narrow_integers) {
    for (size_t s = 0; s < COUNT(threads_and_keys); s++) {
        kp_idx n = threads_and_keys[s][1];
        int8_t *bytes = HOST(int8_t, n), byte_sum = 0;
        uint16_t *shorts = HOST(uint16_t, n), short_sum = 0;
        for (kp_idx i = 0; i < n; i++) {
            bytes[i] = (int8_t)draw(INT8_MIN, INT8_MAX);
            shorts[i] = (uint16_t)draw(0, UINT16_MAX);
        }
        int8_t *inclusive = device_copy(bytes, (size_t)n);
        uint16_t *exclusive = device_copy(shorts, 2 * (size_t)n);
        int *totals = ZEROS(int, 2);
        OK(block_narrow_launch(queue, kp_threads(1, threads_and_keys[s][0]), n, inclusive, exclusive,
                               totals));
        inclusive = FETCH(inclusive, n);
        exclusive = FETCH(exclusive, n);
        for (kp_idx i = 0; i < n; i++) {
            byte_sum = (int8_t)(byte_sum + bytes[i]);
            CHECK(inclusive[i] == byte_sum && exclusive[i] == short_sum);
            short_sum = (uint16_t)(short_sum + shorts[i]);
        }
        totals = FETCH(totals, 2);
        CHECK(totals[0] == byte_sum && totals[1] == short_sum);
    }
}
