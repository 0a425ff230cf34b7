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

/* Each meets each as x and y. The later ones once came out wrong somewhere. */
static const double specials[] = {0.0,
                                  -0.0,
                                  1,
                                  -1,
                                  0.5,
                                  2,
                                  -2,
                                  3,
                                  -3,
                                  2.5,
                                  -3.5,
                                  INFINITY,
                                  -INFINITY,
                                  NAN,
                                  FLT_TRUE_MIN,
                                  -FLT_TRUE_MIN,
                                  FLT_MIN,
                                  FLT_MAX,
                                  -FLT_MAX,
                                  DBL_TRUE_MIN,
                                  -DBL_TRUE_MIN,
                                  DBL_MIN,
                                  DBL_MAX,
                                  -DBL_MAX,
                                  -198.38,
                                  -2.6e-20,
                                  -7.6e-203,
                                  1.6e211,
                                  -95,
                                  -140,
                                  9.6,
                                  1e-36,
                                  -20,
                                  9.2710250803887563e-280,
                                  -4 * DBL_TRUE_MIN};

static double uniform(double low, double high) {
    return low +
           (high - low) * ldexp((double)draw(0, (1L << 39) - 1) + ldexp((double)draw(1, 1 << 14), -15), -39);
}

/* Anywhere in the type, and often where functions overflow, underflow, or change their method. */
static double unusual(bool is_float) {
    int digits = is_float ? FLT_MANT_DIG : DBL_MANT_DIG, top = is_float ? FLT_MAX_EXP : DBL_MAX_EXP;
    double size, sign = draw(0, 1) ? 1 : -1;
    switch (draw(0, 7)) {
    case 0: size = ldexp(uniform(1, 2), (int)draw(-top - digits, 4 - top)); break;
    case 1: size = ldexp(uniform(1, 2), (int)draw(-top, top - 1)); break;
    case 2: size = ldexp(uniform(1, 2), (int)draw(-digits - 4, digits + 4)); break;
    case 3: size = uniform(0.6, 1.25) * top; break;
    case 4: size = uniform(0, 0.2) * top + uniform(0, 20); break;
    case 5: size = (double)draw(1, draw(1, 50)); break;
    case 6: size = 1 + ldexp(uniform(-1, 1), -(int)draw(0, digits)); break;
    default:
        size = (double)draw(1, 20) * (draw(0, 1) ? 1 : M_PI_2) + ldexp(uniform(-1, 1), -(int)draw(0, digits));
    }
    return sign * size;
}

static void draw_inputs(const function *f, bool is_float, kp_idx n, double *xs, double *ys) {
    const kp_idx count = (kp_idx)COUNT(specials);
    for (kp_idx i = 0; i < n; i++) {
        bool is_special = i < count * count, is_usual = i % 3 == 0;
        double x = is_special ? specials[i % count]
                   : is_usual ? uniform(f->low, f->high)
                              : unusual(is_float),
               y = is_special ? specials[i / count]
                   : is_usual ? uniform(0.1, 8)
                              : unusual(is_float);
        xs[i] = is_float ? (float)x : x;
        ys[i] = is_float ? (float)y : y;
    }
}

/* An ulp is that of `scale`. An infinity counts as the next number after the largest. */
static double error_in_ulp(long double actual, long double exact, long double scale, bool is_float) {
    if (isnan(exact) || isnan(actual))
        return isnan(exact) && isnan(actual) ? 0 : INFINITY;
    if (exact == 0 || actual == 0 ? !signbit(actual) != !signbit(exact) : isinf(exact) && actual != exact)
        return INFINITY;
    const long double beyond = ldexpl(1, is_float ? FLT_MAX_EXP : DBL_MAX_EXP);
    int least = is_float ? FLT_MIN_EXP - 1 : DBL_MIN_EXP - 1;
    int exponent = ilogbl(fminl(fmaxl(fabsl(scale), ldexpl(1, least)), beyond / 2));
    return (double)(fabsl(fmaxl(fminl(actual, beyond), -beyond) - fmaxl(fminl(exact, beyond), -beyond)) /
                    ldexpl(1, exponent - (is_float ? 23 : 52)));
}

static bool is_subnormal_float(long double x) {
    return x != 0 && fabsl(x) < FLT_MIN;
}

static double error_of(const function *f, bool is_float, double x, double y, double actual) {
    long double exact = f->reference(x, y), scale = exact;
    if (f == &functions[FUNCTION_nextafter])
        exact = is_float ? nextafterf((float)x, (float)y) : nextafter(x, y);
    /* Near its zeros, lgamma is a difference of larger numbers. */
    if (f == &functions[FUNCTION_lgamma] && x < 3)
        scale = fmaxl(fabsl(exact), 1 + lgammal(2 + fabs(x)));
    /* C does not order the two zeros, and an OpenCL GPU may flush subnormal floats. */
    if ((f == &functions[FUNCTION_fmin] || f == &functions[FUNCTION_fmax]) && x == y && actual == x)
        return 0;
    if (is_float && backend_is("opencl") && info.is_gpu &&
        (is_subnormal_float(x) || is_subnormal_float(y) || is_subnormal_float(exact)))
        return 0;
    return error_in_ulp(actual, exact, scale, is_float);
}

static void *narrowed(const double *values, kp_idx n, bool is_float) {
    float *floats = HOST(float, n);
    for (kp_idx i = 0; i < n; i++)
        floats[i] = (float)values[i];
    return is_float ? (void *)UPLOAD(floats, n) : (void *)UPLOAD(values, n);
}

typedef struct result {
    double x, y, value, error;
} result;

static result worst_result(const function *f, bool is_float) {
    kp_idx n = is_long_run ? 300000 : 3500;
    double *xs = HOST(double, n), *ys = HOST(double, n);
    draw_inputs(f, is_float, n, xs, ys);
    void *out = ZEROS(double, n), *x = narrowed(xs, n, is_float), *y = narrowed(ys, n, is_float);
    int number = (int)(f - functions);
    OK(is_float ? math_float_launch(queue, kp_over(n), number, n, x, y, out)
                : math_double_launch(queue, kp_over(n), number, n, x, y, out));
    out = fetch(out, (size_t)n * sizeof(double));
    result worst = {0};
    for (kp_idx i = 0; i < n; i++) {
        result r = {xs[i], ys[i], is_float ? ((float *)out)[i] : ((double *)out)[i], 0};
        r.error = error_of(f, is_float, r.x, r.y, r.value);
        worst = r.error > worst.error ? r : worst;
    }
    end_buffers(true);
    return worst;
}

static void check_math(bool is_float) {
    char faults[3072] = "";
    for (const function *f = functions; f < functions + FUNCTION_COUNT; f++) {
        result worst = worst_result(f, is_float);
        if (is_long_run && worst.error > 0)
            printf("# %s%s: %.2f ulp\n", f->name, is_float ? "f" : "", worst.error);
        /* The reference is itself rounded. */
        if (worst.error >
            (is_cpu_backend() && f->ulp > 4 && f != &functions[FUNCTION_tgamma] ? 4 : f->ulp) * 1.002)
            snprintf(faults + strlen(faults), sizeof faults - strlen(faults),
                     " %s of x = %.17g, y = %.17g gives %.17g, which is %.3g ulp off;", f->name, worst.x,
                     worst.y, worst.value, worst.error);
    }
    if (*faults)
        fail_case(__FILE__, __LINE__, "%s", faults);
}

CASE(float_math_is_within_its_bounds) {
    check_math(true);
}

CASE(double_math_is_within_its_bounds) {
    need_features(KP_FEATURE_DOUBLE);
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
    need_features(KP_FEATURE_DOUBLE);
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
