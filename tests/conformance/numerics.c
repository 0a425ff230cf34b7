/* <math.h> against the host's long double, and Philox against its published answers. */
#include "harness.h"
#include "kernels/functions.h"
#include "numerics.kp.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

typedef struct function {
    const char *name;
    double ulp, low, high;
    long double (*reference)(long double x, long double y);
} function;

#define T long double
#define F(name) name##l
#define REFERENCE(name, ulp, low, high, call)                                                                \
    static T reference_##name(T x, T y __attribute__((unused))) {                                            \
        T part __attribute__((unused));                                                                      \
        int whole __attribute__((unused));                                                                   \
        return call;                                                                                         \
    }
MATH_FUNCTIONS(REFERENCE)
#define DESCRIBE(name, ulp, low, high, call) {#name, ulp, low, high, reference_##name},
static const function functions[] = {MATH_FUNCTIONS(DESCRIBE)};

static const double specials[] = {0.0, -0.0, 1, -1, 0.5, 2.5, -3.5, INFINITY, -INFINITY, NAN};

static double error_in_ulp(long double actual, long double exact, bool is_float) {
    if (isnan(exact) || isnan(actual))
        return isnan(exact) && isnan(actual) ? 0 : INFINITY;
    if (isinf(exact) || exact == 0)
        return actual == exact && !signbit(actual) == !signbit(exact) ? 0 : INFINITY;
    int exponent = ilogbl(exact), least = is_float ? FLT_MIN_EXP - 1 : DBL_MIN_EXP - 1;
    return (double)(fabsl(actual - exact) /
                    ldexpl(1, (exponent > least ? exponent : least) - (is_float ? 23 : 52)));
}

static void *narrowed(const double *values, kp_idx n, bool is_float) {
    float *floats = HOST(float, n);
    for (kp_idx i = 0; i < n; i++)
        floats[i] = (float)values[i];
    return is_float ? (void *)UPLOAD(floats, n) : (void *)UPLOAD(values, n);
}

static double worst_error(const function *f, bool is_float, double *out_x) {
    kp_idx n = is_long_run ? 100000 : 2000;
    double *xs = HOST(double, n), *ys = HOST(double, n), worst = 0;
    for (kp_idx i = 0; i < n; i++) {
        double x = f->low + (f->high - f->low) * (double)draw(1, 999999999999) * 1e-12,
               y = (double)draw(100000, 8000000) * 1e-6;
        x = i < (kp_idx)COUNT(specials) ? specials[i] : x;
        xs[i] = is_float ? (float)x : x;
        ys[i] = is_float ? (float)y : y;
    }
    void *out = ZEROS(double, n), *x = narrowed(xs, n, is_float), *y = narrowed(ys, n, is_float);
    int number = (int)(f - functions);
    OK(is_float ? math_float_launch(queue, kp_over(n), number, n, x, y, out)
                : math_double_launch(queue, kp_over(n), number, n, x, y, out));
    out = fetch(out, (size_t)n * sizeof(double));
    for (kp_idx i = 0; i < n; i++) {
        double error = error_in_ulp(is_float ? ((float *)out)[i] : ((double *)out)[i],
                                    f->reference(xs[i], ys[i]), is_float);
        /* lgamma has no bound near its zeros, and the reference's nextafter steps in its own type. */
        bool is_exempt = (number == FUNCTION_lgamma && isfinite(error) && xs[i] < f->low) ||
                         (number == FUNCTION_nextafter && (isinf(xs[i]) || xs[i] == 0));
        if (error > worst && !is_exempt) {
            worst = error;
            *out_x = xs[i];
        }
    }
    return worst;
}

static void check_math(bool is_float) {
    char faults[2048] = "";
    for (const function *f = functions; f < functions + FUNCTION_COUNT; f++) {
        double x = 0, error = worst_error(f, is_float, &x);
        if (is_long_run && error > 0)
            printf("# %s%s: %.2f ulp\n", f->name, is_float ? "f" : "", error);
        /* The reference is itself rounded. */
        if (error > (is_cpu_backend() && f->ulp > 4 && f != &functions[FUNCTION_tgamma] ? 4 : f->ulp) * 1.002)
            snprintf(faults + strlen(faults), sizeof faults - strlen(faults), " %s(%.9g) is %.3g ulp off;",
                     f->name, x, error);
    }
    if (*faults)
        fail_case(__FILE__, __LINE__, "%s", faults);
}

CASE(float_math_is_within_its_bounds) {
    check_math(true);
}

CASE(double_math_is_within_its_bounds) {
    ONLY_IF(kp_device_supports(device, KP_FEATURE_DOUBLE));
    check_math(false);
}

/* The answers are those of Random123's kat_vectors (D. E. Shaw Research). */
CASE(philox_gives_the_published_answers) {
    static const struct {
        kp_philox_block counter;
        uint64_t key;
        kp_philox_block answer;
    } known[] = {
        {{{0, 0, 0, 0}}, 0, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}},
        {{{~0U, ~0U, ~0U, ~0U}}, UINT64_MAX, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}},
        {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
         0x299f31d0a4093822,
         {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}},
    };
    for (size_t i = 0; i < COUNT(known); i++) {
        kp_philox_block *out = ZEROS(kp_philox_block, 1),
                        on_host = kp_philox4x32(known[i].counter, known[i].key);
        OK(philox_block_launch(queue, kp_over(1), known[i].counter, known[i].key, out));
        CHECK(!memcmp(FETCH(out, 1), &known[i].answer, sizeof *out) &&
              !memcmp(&on_host, &known[i].answer, sizeof *out));
    }
}

CASE(random_draws_match_the_hosts) {
    ONLY_IF(kp_device_supports(device, KP_FEATURE_DOUBLE));
    const kp_idx n = 20000;
    uint64_t *integers = ZEROS(uint64_t, 2 * n);
    double *reals = ZEROS(double, 4 * n), squares = 0;
    OK(draw_numbers_launch(queue, kp_over(n), n, 42, integers, reals));
    integers = FETCH(integers, 2 * n);
    reals = FETCH(reals, 4 * n);
    for (kp_idx i = 0; i < n; i++) {
        kp_philox rng = kp_philox_init(42, (uint64_t)i, 0);
        for (int skipped = 0; skipped < i % 7; skipped++)
            kp_random_u32(&rng);
        EQUAL(integers[2 * i], kp_random_u32(&rng));
        EQUAL(integers[2 * i + 1], kp_random_u64(&rng));
        CHECK(reals[4 * i] == kp_random_float(&rng) && reals[4 * i + 1] == kp_random_double(&rng));
        CHECK(fabs(reals[4 * i + 2] - kp_random_normal_float(&rng)) < 1e-5);
        CHECK(fabs(reals[4 * i + 3] - kp_random_normal_double(&rng)) < 1e-13);
        squares += reals[4 * i + 3] * reals[4 * i + 3];
    }
    CHECK(fabs(squares / (double)n - 1) < 0.05);
}
