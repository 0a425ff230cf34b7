#include "bodies.h"
#include "contender.h"

#include <stdlib.h>

typedef void loop(int64_t n, void *const *buffers);

static void empty(int64_t n, void *const *buffers) {
    (void)buffers;
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++)
        __asm__ volatile("");
}

static void saxpy_by_threads(int64_t n, void *const *buffers) {
    float *restrict y = buffers[0];
    const float *restrict x = buffers[1];
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        y[i] += 0.5F * x[i];
}

static void triad(int64_t n, void *const *buffers) {
    double *restrict a = buffers[0];
    const double *restrict b = buffers[1], *restrict c = buffers[2];
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}

static void dot(int64_t n, void *const *buffers) {
    const double *a = buffers[1], *b = buffers[2];
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int64_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    *(double *)buffers[0] += sum;
}

static void stencil(int64_t n, void *const *buffers) {
    double *to = buffers[0];
    const double *from = buffers[1];
#pragma omp parallel for
    for (int64_t y = 1; y < n - 1; y++)
#pragma omp simd
        for (int64_t x = 1; x < n - 1; x++)
            to[y * n + x] = five_points(from, y * n + x, n);
}

static void stencil_3d(int64_t n, void *const *buffers) {
    float *to = buffers[0];
    const float *from = buffers[1];
#pragma omp parallel for
    for (int64_t z = 1; z < n - 1; z++)
        for (int64_t y = 1; y < n - 1; y++)
#pragma omp simd
            for (int64_t x = 1; x < n - 1; x++)
                to[(z * n + y) * n + x] = seven_points(from, (z * n + y) * n + x, n);
}

static void black_scholes(int64_t n, void *const *buffers) {
    float *out = buffers[0];
    const float *price = buffers[1], *strike = buffers[2], *years = buffers[3];
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        out[i] = call_price(price[i], strike[i], years[i]);
}

static void n_body(int64_t n, void *const *buffers) {
    float *velocity = buffers[0];
    const float *p = buffers[1];
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        float x = 0, y = 0, z = 0;
#pragma omp simd reduction(+ : x, y, z)
        for (int64_t j = 0; j < n; j++) {
            float strength = pull(p, n, i, j);
            x += strength * (p[j] - p[i]), y += strength * (p[n + j] - p[n + i]),
                z += strength * (p[2 * n + j] - p[2 * n + i]);
        }
        velocity[i] += x, velocity[n + i] += y, velocity[2 * n + i] += z;
    }
}

static void histogram(int64_t n, void *const *buffers) {
    int *bins = buffers[0];
    const unsigned char *samples = buffers[1];
#pragma omp parallel for reduction(+ : bins[ : BINS])
    for (int64_t i = 0; i < n; i++)
        bins[samples[i]]++;
}

static void sparse_product(int64_t n, void *const *buffers) {
    double *y = buffers[0];
    const int *starts = buffers[1], *columns = buffers[2];
    const double *values = buffers[3], *x = buffers[4];
#pragma omp parallel for
    for (int64_t row = 0; row < n; row++)
        y[row] = row_times_vector(starts, columns, values, x, row);
}

static void track_fit(int64_t n, void *const *buffers) {
    float *chi_square = buffers[0];
    const float *xs = buffers[1], *ys = buffers[2], *weights = buffers[3];
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        chi_square[i] = fit_track(xs, ys, weights, n, i);
}

static loop *chosen;

void start_contender(const work *w) {
#define NAMED(name)                                                                                          \
    {                                                                                                        \
        #name, name                                                                                          \
    }
    static const struct {
        const char *name;
        loop *run;
    } loops[] = {NAMED(empty),     NAMED(triad),           NAMED(dot),
                 NAMED(stencil),   NAMED(stencil_3d),      NAMED(black_scholes),
                 NAMED(n_body),    NAMED(histogram),       NAMED(sparse_product),
                 NAMED(track_fit), NAMED(saxpy_by_threads)};
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (is_named(w->kernel, loops[i].name))
            chosen = loops[i].run;
    if (!chosen)
        give_up("this work has no OpenMP twin");
}

void start_work(const work *w, void *const *buffers) {
    chosen(w->n, buffers);
}

void finish_work(void) {}
