#include "functions.h"

#include <kport/kernel.h>
#include <math.h>

/* A loop for each function, so that a CPU takes the vector form. */
#define APPLY(name, ulp, low, high, call)                                                                    \
    case FUNCTION_##name:                                                                                    \
        kp_for_elements(i, acc, n) {                                                                         \
            T x = xs[i], y __attribute__((unused)) = ys[i], part __attribute__((unused));                    \
            int whole __attribute__((unused));                                                               \
            out[i] = call;                                                                                   \
        }                                                                                                    \
        break;

#define T float
#define F(name) name##f
KP_KERNEL void math_float(kp_acc acc, int function, kp_idx n, const T *__restrict xs, const T *__restrict ys,
                          T *__restrict out) {
    switch (function) {
        MATH_FUNCTIONS(APPLY)
    default: break;
    }
}
#undef T
#undef F

#define T double
#define F(name) name
KP_KERNEL void math_double(kp_acc acc, int function, kp_idx n, const T *__restrict xs, const T *__restrict ys,
                           T *__restrict out) {
    switch (function) {
        MATH_FUNCTIONS(APPLY)
    default: break;
    }
}

KP_KERNEL void philox_block(kp_acc acc, kp_philox_block counter, uint64_t key, kp_philox_block *out) {
    if (kp_once_per_grid(acc))
        *out = kp_philox4x32(counter, key);
}

KP_KERNEL void draw_numbers(kp_acc acc, kp_idx n, uint64_t seed, uint64_t *integers, double *reals) {
    kp_for_elements(i, acc, n) {
        kp_philox rng = kp_philox_init(seed, (uint64_t)i, (uint64_t)i % 7);
        integers[2 * i] = kp_random_u32(&rng);
        integers[2 * i + 1] = kp_random_u64(&rng);
        reals[4 * i] = kp_random_float(&rng);
        reals[4 * i + 1] = kp_random_double(&rng);
        reals[4 * i + 2] = kp_random_normal_float(&rng);
        reals[4 * i + 3] = kp_random_normal_double(&rng);
    }
}
