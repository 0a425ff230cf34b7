/* Kernels of many kinds, in words that in_c.c and in_cuda.cu each define. They are compiled, and never run.
 */

KERNEL(saxpy, int n, float a, const float *restrict x, float *restrict y) {
    int i = GRID_THREAD(x);
    if (i < n)
        y[i] += a * x[i];
}

KERNEL(strided_triad, long n, double *restrict a, const double *restrict b, const double *restrict c) {
    EACH(i, n)
        a[i] = b[i] + 3 * c[i];
}

KERNEL_2D(stencil, int n, double *restrict to, const double *restrict u) {
    int x = GRID_THREAD(x), y = GRID_THREAD(y), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        to[i] = 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
}

KERNEL_2D(matmul, int n, float *restrict c, const float *restrict a, const float *restrict b) {
    SHARED(float, left, 256);
    SHARED(float, right, 256);
    int x = THREAD(x), y = THREAD(y), row = BLOCK(y) * 16 + y, column = BLOCK(x) * 16 + x;
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        left[y * 16 + x] = a[row * n + first + x];
        right[y * 16 + x] = b[(first + y) * n + column];
        SYNC();
        for (int k = 0; k < 16; k++)
            sum += left[y * 16 + k] * right[k * 16 + x];
        SYNC();
    }
    c[row * n + column] = sum;
}

KERNEL_2D(transpose, int n, float *restrict to, const float *restrict from) {
    SHARED(float, tile, 32 * 33);
    int x = THREAD(x), y = THREAD(y);
    for (int k = 0; k < 32; k += 8)
        tile[(y + k) * 33 + x] = from[(BLOCK(y) * 32 + y + k) * n + BLOCK(x) * 32 + x];
    SYNC();
    for (int k = 0; k < 32; k += 8)
        to[(BLOCK(x) * 32 + y + k) * n + BLOCK(y) * 32 + x] = tile[x * 33 + y + k];
}

KERNEL(tree_sum, float *sums, const float *x) {
    SHARED(float, part, 256);
    int t = THREAD(x);
    part[t] = x[GRID_THREAD(x)];
    for (int half = THREADS(x) / 2; half > 0; half /= 2) {
        SYNC();
        if (t < half)
            part[t] += part[t + half];
    }
    if (t == 0)
        sums[BLOCK(x)] = part[0];
}

KERNEL(warp_sum, int n, float *sum, const float *x) {
    int i = GRID_THREAD(x);
    float v = i < n ? x[i] : 0;
    for (int distance = 16; distance > 0; distance /= 2)
        v += SHUFFLE_DOWN(v, distance);
    if (THREAD(x) % 32 == 0)
        ATOMIC_ADD(sum, v);
}

KERNEL(warp_scan, int *x) {
    int i = GRID_THREAD(x), v = x[i];
    for (int distance = 1; distance < 32; distance *= 2) {
        int below = SHUFFLE_UP(v, distance);
        v += THREAD(x) % 32 >= distance ? below : 0;
    }
    x[i] = v;
}

KERNEL(warp_rows, int rows, double *y, const int *starts, const int *columns, const double *a,
       const double *x) {
    int row = GRID_THREAD(x) / 32, lane = THREAD(x) % 32;
    if (row >= rows)
        return;
    double sum = 0;
    for (int k = starts[row] + lane; k < starts[row + 1]; k += 32)
        sum += a[k] * x[columns[k]];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += SHUFFLE_XOR(sum, distance);
    if (lane == 0)
        y[row] = sum;
}

KERNEL(warp_filter, int *count, float *to, const float *from) {
    float v = from[GRID_THREAD(x)];
    unsigned kept = BALLOT(v > 0), lane = (unsigned)THREAD(x) % 32;
    int first = lane == 0 ? ATOMIC_ADD(count, COUNT_BITS(kept)) : 0;
    first = SHUFFLE(first, 0);
    if (v > 0)
        to[first + COUNT_BITS(kept & ((1U << lane) - 1))] = v;
}

KERNEL(histogram, int n, float *bins, const unsigned char *x, const float *weights) {
    SHARED(float, own, 256);
    int i = GRID_THREAD(x);
    own[THREAD(x)] = 0;
    SYNC();
    if (i < n)
        ATOMIC_ADD(&own[x[i]], weights[i]);
    SYNC();
    ATOMIC_ADD(&bins[THREAD(x)], own[THREAD(x)]);
}

KERNEL(tally, int *most, unsigned *ring, unsigned *counts, const int *x) {
    int v = x[GRID_THREAD(x)];
    ATOMIC_MAX(most + v % 64, v);
    ATOMIC_ADD(counts + ATOMIC_INC(ring, 99U), 1U);
}

CONSTANT float taps[9];

KERNEL(filter, int n, float *restrict y, const float *restrict x) {
    int i = GRID_THREAD(x);
    if (i >= n)
        return;
    float sum = 0;
    for (int k = 0; k < 9; k++)
        sum += taps[k] * x[i + k];
    y[i] = sum;
}

TABLE float masses[8] = {0.000511F, 0.1057F, 0.1396F, 0.4937F, 0.9383F, 1.777F, 80.38F, 91.19F};

KERNEL(look_up, float *restrict energy, const float *restrict momentum, const int *restrict kind) {
    int i = GRID_THREAD(x);
    energy[i] = sqrtf(momentum[i] * momentum[i] + masses[kind[i]] * masses[kind[i]]);
}

typedef struct columns {
    float *x, *y, *z;
    const float *speed;
    int count;
} columns;

KERNEL(struct_of_arrays, columns c, float step) {
    int i = GRID_THREAD(x);
    if (i >= c.count)
        return;
    c.x[i] += step * c.speed[i];
    c.y[i] += step * c.speed[i];
    c.z[i] -= step * c.speed[i];
}

typedef struct __attribute__((aligned(16))) body {
    float x, y, z, mass;
} body;

KERNEL(n_body, int n, float *restrict pull, const body *restrict bodies) {
    body own = bodies[GRID_THREAD(x)];
    float sum = 0;
    for (int j = 0; j < n; j++) {
        body other = bodies[j];
        float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        float inverse = rsqrtf(x * x + y * y + z * z + 0.01F);
        sum += other.mass * inverse * inverse * inverse * x;
    }
    pull[GRID_THREAD(x)] = sum;
}

KERNEL(escape_time, int *steps, const float *re, const float *im) {
    int i = GRID_THREAD(x), step = 0;
    float x = 0, y = 0;
    for (; step < 256 && x * x + y * y < 4; step++) {
        float next = x * x - y * y + re[i];
        y = 2 * x * y + im[i];
        x = next;
    }
    steps[i] = step;
}

KERNEL(search, int edges, int *bins, const float *edge, const float *x) {
    int i = GRID_THREAD(x), low = 0, high = edges;
    while (low < high) {
        int middle = (low + high) / 2;
        if (edge[middle] <= x[i])
            low = middle + 1;
        else
            high = middle;
    }
    bins[i] = low;
}

KERNEL(hash, unsigned long long *state, unsigned *draws, unsigned range) {
    int i = GRID_THREAD(x);
    unsigned long long z = state[i] += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    draws[i] = (unsigned)(z >> 32) % range;
}

KERNEL(halves, HALF *restrict y, const HALF *restrict x, float a) {
    int i = GRID_THREAD(x);
    y[i] = (HALF)(a * (float)x[i] + (float)y[i]);
}

#define MATH(name, T, expression)                                                                            \
    KERNEL(name, int n, T *restrict to, const T *restrict xs, const T *restrict ys) {                        \
        int i = GRID_THREAD(x);                                                                              \
        if (i < n) {                                                                                         \
            T x = xs[i], y __attribute__((unused)) = ys[i];                                                  \
            to[i] = expression;                                                                              \
        }                                                                                                    \
    }

MATH(damped_wave, float, expf(x) * sinf(x))
MATH(box_muller, float, sqrtf(-2 * logf(x)) * cosf(6.2831853F * y))
MATH(gelu, float, 0.5F * x * (1 + tanhf(0.7978846F * (x + 0.044715F * x * x * x))))
MATH(normal_cdf, float, 0.5F * (1 + erff(x / y)))
MATH(power_law, float, powf(x, y))
MATH(angle, float, atan2f(y, x))
MATH(likelihood, double, log(x) - exp(y))
MATH(phase, double, sin(x) * cos(y))
