/* C++, a module of two sources, function pointers, and the numbers beyond float and int. */
#include "kernels/languages.h"
#include "harness.h"
#include "languages.kp.h"

#include <tgmath.h>

static int *counting(int n) {
    int *x = HOST(int, n);
    for (int i = 0; i < n; i++)
        x[i] = i;
    return x;
}

static void check_ints(const int *on_device, const int *expected, size_t n) {
    const int *found = FETCH(on_device, n);
    for (size_t i = 0; i < n; i++)
        EQUAL(found[i], expected[i]);
}

#define CHECK_INTS(on_device, ...)                                                                           \
    check_ints(on_device, (const int[]){__VA_ARGS__}, COUNT(((const int[]){__VA_ARGS__})))

CASE(sources_share_functions_and_variables) {
    int *x = UPLOAD(counting(8), 8), calls = 0, factor = 5;
    OK(language_factor_write(queue, &factor));
    OK(language_calls_write(queue, &calls));
    OK(call_cpp_launch(queue, kp_threads(2, 4), x));
    OK(language_calls_read(queue, &calls));
    CHECK_INTS(x, 90, 90, 90, 90, 170, 170, 170, 170);
    EQUAL(calls, 8);
}

CASE(a_template_gives_a_kernel_for_each_instance) {
    enum { N = 1000 };
    float *x = ZEROS(float, N);
    int16_t *y = ZEROS(int16_t, N);
    for (int pass = 0; pass < 2; pass++) {
        OK(cpp_map_floats_launch(queue, kp_over(N - pass), N - pass, (line){2, 1.5F}, x));
        OK(cpp_map_shorts_launch(queue, kp_over(N - pass), N - pass, (line){2, 1.5F}, y));
    }
    const float *floats = FETCH(x, N);
    const int16_t *shorts = FETCH(y, N);
    for (int i = 0; i < N; i++)
        CHECK(floats[i] == (i < N - 1 ? 4.5F : 1.5F) && shorts[i] == (i < N - 1 ? 3 : 1));
    FAILS(cpp_map_shorts_launch(queue, kp_threads(1, 33), N, (line){0, 0}, y), KP_ERR_LIMIT, "32");
}

CASE(each_range_goes_as_its_macro_does) {
    for (int round = 0; round < 12; round++) {
        const kp_idx n = round ? draw(1, 200) : 0;
        int *balance = ZEROS(int, n + 1), *visits = ZEROS(int, 1);
        const kp_workdiv division = {KP_VEC(draw(1, 4)), KP_VEC(round % 2 ? 1 : draw(2, 9)),
                                     KP_VEC(round % 3 ? draw(2, 40) : 1)};
        OK(cpp_ranges_launch(queue, kp_exact(division), n, balance, visits));
        check_ints(balance, HOST(int, n + 1), (size_t)n + 1);
        CHECK(*FETCH(visits, 1) >= 8 * n);
    }
}

CASE(views_follow_their_strides) {
    const kp_vec size = {37, 5, 3};
    const kp_launch launches[] = {kp_over_nd(size), kp_exact((kp_workdiv){{2, 1, 2}, {3, 2, 1}, {4, 2, 1}})};
    for (size_t way = 0; way < COUNT(launches); way++) {
        int *by_rows = ZEROS(int, volume(size)), *by_columns = ZEROS(int, volume(size));
        OK(cpp_views_launch(queue, launches[way], size, by_rows, by_columns));
        const int *rows = FETCH(by_rows, volume(size)), *columns = FETCH(by_columns, volume(size));
        for (kp_idx i = 0; i < volume(size); i++) {
            const kp_idx x = i % size.x, y = i / size.x % size.y, z = i / size.x / size.y;
            EQUAL(rows[i], x + 100 * y + 10000 * z);
            EQUAL(columns[z + size.z * (y + size.y * x)], rows[i]);
        }
    }
}

CASE(the_standard_library_works) {
    int x[20], product = 0, *out = ZEROS(int, 7);
    for (int i = 0; i < 20; i++) {
        x[i] = i * 7 % 20 + 1;
        product += x[i] * (i + 1);
    }
    OK(cpp_library_launch(queue, kp_threads(1, 1), UPLOAD(&x[0], 20), out));
    CHECK_INTS(out, 120, product, 1011, 8, 255, 85, 93);
}

CASE(where_the_library_would_throw_the_launch_fails) {
    int *x = UPLOAD(counting(4), 4);
    OK(cpp_may_throw_launch(queue, kp_threads(1, 4), 4, x));
    FAILS(kp_queue_wait(queue), KP_ERR_KERNEL, "std::out_of_range", "cpp.cpp");
    CHECK_INTS(x, 7, 8, 9, 3);
}

CASE(a_function_pointer_with_a_known_target_is_called) {
    int *out = ZEROS(int, 5), *x = UPLOAD(&((int[]){6, 7, 0, 0})[0], 4);
    OK(pass_operations_launch(queue, kp_threads(1, 1), 10, UPLOAD(counting(11) + 1, 10), out));
    CHECK_INTS(out, 55, 10, 1, 60, 2000);
    OK(cpp_known_targets_launch(queue, kp_threads(1, 1), x));
    CHECK_INTS(x, 6, 7, 42, 72);
}

CASE(overflow_builtins_agree_with_the_hosts) {
    static const uint64_t x[] = {0,
                                 1,
                                 2,
                                 127,
                                 128,
                                 0xffff,
                                 INT32_MAX,
                                 1U << 31,
                                 UINT32_MAX,
                                 1ULL << 32,
                                 3037000500,
                                 0x123456789abcdef,
                                 INT64_MAX,
                                 1ULL << 63,
                                 -(1ULL << 31),
                                 -(1ULL << 32),
                                 -2ULL,
                                 UINT64_MAX};
    enum { N = COUNT(x), PAIRS = N * N };
    uint64_t *out = ZEROS(uint64_t, PAIRS *OVERFLOW_RESULTS), expected[OVERFLOW_RESULTS];
    OK(overflow_launch(queue, kp_over(PAIRS), N, UPLOAD(&x[0], N), out));
    const uint64_t *found = FETCH(out, PAIRS * OVERFLOW_RESULTS);
    for (int i = 0; i < PAIRS; i++) {
        all_overflows(x[i / N], x[i % N], expected);
        for (int k = 0; k < OVERFLOW_RESULTS; k++)
            EQUAL(*found++, expected[k]);
    }
}

/* C leaves open what goes with an infinity in a product or a quotient, and some signs that go with a NaN. */
static bool agrees(float complex found, double complex exact, bool is_arithmetic) {
    const float complex expected = (float complex)exact;
    if (is_arithmetic && isinf(fabs(expected)))
        return isinf(fabs(found));
    const float parts[][2] = {{creal(found), creal(expected)}, {cimag(found), cimag(expected)}};
    const bool has_nan = isnan(parts[0][1]) || isnan(parts[1][1]);
    const float size =
        fmax(isfinite(parts[0][1]) ? fabs(parts[0][1]) : 0, isfinite(parts[1][1]) ? fabs(parts[1][1]) : 0);
    for (int i = 0; i < 2; i++) {
        const float a = has_nan ? fabs(parts[i][0]) : parts[i][0],
                    b = has_nan ? fabs(parts[i][1]) : parts[i][1];
        if (!(a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= 2e-6F * size + 1e-37F))
            return false;
    }
    return true;
}

static void check_complex(const float complex *z, int n, float complex w) {
    float complex *out = ZEROS(float complex, n *COMPLEX_RESULTS);
    OK(complex_functions_launch(queue, kp_over(n), n, UPLOAD(z, n), w, out));
    const float complex *found = FETCH(out, n * COMPLEX_RESULTS);
    for (int i = 0; i < n; i++) {
        const double complex wide = z[i], expected[] = COMPLEX_FUNCTIONS(wide, (double complex)w);
        for (int k = 0; k < COMPLEX_RESULTS; k++, found++)
            if (!agrees(*found, expected[k], k < 2))
                fail_case(__FILE__, __LINE__, "function %d of %g%+gi gives %g%+gi, not %g%+gi", k,
                          creal(wide), cimag(wide), (double)creal(*found), (double)cimag(*found),
                          creal(expected[k]), cimag(expected[k]));
    }
}

CASE(complex_numbers_follow_the_c_library) {
    static const float parts[] = {0, -0.0F, 1e-20F, 0.3F, 1, -1, -2.5F, 89, 1e25F, INFINITY, -INFINITY, NAN};
    enum { N = COUNT(parts), PAIRS = N * N };
    float complex z[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        z[i] = __builtin_complex(parts[i / N], parts[i % N]);
    check_complex(z, PAIRS, __builtin_complex(3.0F, -0.5F));
    check_complex(z + PAIRS / 2, N, 0);
    check_complex(z + PAIRS / 2, N, __builtin_complex(INFINITY, NAN));
}

CASE(sincos_rsqrt_and_div_are_there) {
    float *out = ZEROS(float, 5);
    OK(small_functions_launch(queue, kp_threads(1, 1), 0.25F, -11, out));
    const float *found = FETCH(out, 5), expected[] = {sinf(0.25F), cosf(0.25F), 2, -2, -3};
    for (int i = 0; i < 5; i++)
        CHECK(fabs(found[i] - expected[i]) < 1e-6F);
}

CASE(half_floats_round_at_each_step_in_cpp) {
    float *x = UPLOAD(&((float[]){1, 1})[0], 2);
    OK(cpp_sum_float16_launch(queue, kp_threads(1, 1), 2100, x));
    OK(cpp_sum_bfloat_launch(queue, kp_threads(1, 1), 300, x + 1));
    CHECK(FETCH(x, 2)[0] == 2048 && FETCH(x, 2)[1] == 256);
}
