/* The half of a module that is in C. */
#include "languages.h"

#include <stdlib.h>
#include <tgmath.h>

KP_DEVICE_CONSTANT int language_factor = 3;

/* The other source has one of this name too. */
static int own(int x) {
    return x + 1;
}

int scaled_in_c(kp_acc acc, int x) {
    kp_atomic_add(acc, &language_calls, 1);
    return own(x) * language_factor;
}

KP_KERNEL void call_cpp(kp_acc acc, int *x) {
    int *mine = x + kp_index(acc, KP_GRID_THREADS).x;
    *mine = summed_in_cpp(acc, *mine);
}

int fold_in_c(int (*operation)(int, int), const int *x, int n) {
    int result = x[0];
    for (int i = 1; i < n; i++)
        result = operation ? operation(result, x[i]) : result;
    return result;
}

static int add(int a, int b) {
    return a + b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

typedef struct monoid {
    int (*operation)(int, int), none;
} monoid;

static int fold_monoid(const monoid *m, const int *x, int n) {
    return m->operation(m->none, fold_in_c(m->operation, x, n));
}

KP_KERNEL void pass_operations(kp_acc acc, int n, const int *x, int *out) {
    static const monoid table[] = {{add, 1000}, {larger, 2000}};
    if (!kp_once_per_grid(acc))
        return;
    out[0] = fold_in_c(add, x, n);
    out[1] = fold_in_c(larger, x, n);
    out[2] = fold_in_c(NULL, x, n);
    out[3] = fold_monoid(&(monoid){add, 5}, x, n);
    out[4] = fold_monoid(&table[1], x, n);
}

KP_KERNEL void overflow(kp_acc acc, kp_idx n, const uint64_t *x, uint64_t *out) {
    kp_for_elements(i, acc, n * n)
        all_overflows(x[i / n], x[i % n], out + i * OVERFLOW_RESULTS);
}

KP_KERNEL void complex_functions(kp_acc acc, kp_idx n, const float complex *z, float complex w,
                                 float complex *out) {
    kp_for_elements(i, acc, n) {
        const float complex results[] = COMPLEX_FUNCTIONS(z[i], w);
        for (int k = 0; k < COMPLEX_RESULTS; k++)
            out[i * COMPLEX_RESULTS + k] = results[k];
    }
}

KP_KERNEL void small_functions(kp_acc acc, float x, int n, float *out) {
    if (!kp_once_per_grid(acc))
        return;
    sincosf(x, out, out + 1);
    out[2] = rsqrtf(x);
    out[3] = (float)div(n, 4).quot;
    out[4] = (float)lldiv(n, 4).rem;
}
