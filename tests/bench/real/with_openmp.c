/* Each work as one writes it for a CPU: reductions in place of atomics, the inner loop along memory, and the
 * edges apart. */
#include "../contender.h"
#include "helpers.h"

static void total(int n, float *restrict result, const float *restrict x) {
    float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += x[i];
    *result = sum;
}

static void filter(int n, int *restrict kept, const float *restrict x, int *count) {
    enum { PART = 1000 };
    *count = 0;
#pragma omp parallel for
    for (int first = 0; first < n; first += PART) {
        int own[PART], found = 0, start;
        for (int i = first; i < first + PART && i < n; i++) {
            own[found] = i;
            found += x[i] > 1;
        }
#pragma omp atomic capture
        start = *count += found;
        memcpy(kept + start - found, own, sizeof *own * (size_t)found);
    }
}

static void deposit(int n, float *grid, const float *restrict x, const float *restrict charge) {
    memset(grid, 0, sizeof *grid * (CELLS + 1));
#pragma omp parallel for reduction(+ : grid[ : CELLS + 1])
    for (int i = 0; i < n; i++) {
        const float place = (x[i] - 0.5F) * (CELLS - 1), q = charge[i];
        const int cell = (int)place;
        grid[cell] += q * ((float)cell + 1 - place);
        grid[cell + 1] += q * (place - (float)cell);
    }
}

static void brightest(int n, int *most, const float *restrict x, const int *restrict energy) {
    memset(most, 0, sizeof *most * CELLS);
#pragma omp parallel for reduction(max : most[ : CELLS])
    for (int i = 0; i < n; i++) {
        int *cell = &most[(int)((x[i] - 0.5F) * (CELLS - 1))];
        *cell = energy[i] % 1000 > *cell ? energy[i] % 1000 : *cell;
    }
}

static void swap_axes(int nx, int ny, int nz, float *restrict out, const float *restrict in) {
#pragma omp parallel for
    for (int z = 0; z < nz; z++)
        for (int y = 0; y < ny; y++)
            for (int x = 0; x < nx; x++)
                out[(y * nz + z) * nx + x] = in[(z * ny + y) * nx + x];
}

static void median(int w, int h, unsigned char *restrict out, const unsigned char *restrict in) {
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const unsigned char *above = &in[clamped(y - 1, 0, h - 1) * w], *row = &in[y * w],
                            *below = &in[clamped(y + 1, 0, h - 1) * w];
        unsigned char *restrict to = &out[y * w];
        const int last = w - 1;
        to[0] = median_at(in, w, h, 0, y);
        for (int x = 1; x < last; x++) {
            unsigned char v[9] = {above[x - 1], above[x],     above[x + 1], row[x - 1],  row[x],
                                  row[x + 1],   below[x - 1], below[x],     below[x + 1]};
            to[x] = median_of_nine(v);
        }
        to[last] = median_at(in, w, h, last, y);
    }
}

static void lattice(int w, int h, float *restrict out, const float *restrict in) {
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        collide(out, in, w, h, 0, y, w - 1, 1);
#pragma omp simd
        for (int x = 1; x < w - 1; x++)
            collide(out, in, w, h, x, y, x - 1, x + 1);
        collide(out, in, w, h, w - 1, y, w - 2, 0);
    }
}

static void blend4(int n, atom *restrict out, const atom *restrict a, const atom *restrict b) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        out[i].x = a[i].x * a[i].charge + b[i].x;
        out[i].y = a[i].y * a[i].charge + b[i].y;
        out[i].z = a[i].z * a[i].charge + b[i].z;
        out[i].charge = b[i].charge;
    }
}

static void normals(int n, float *restrict out, const float *restrict a, const float *restrict b) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        const float *u = &a[3 * i], *v = &b[3 * i];
        const float x = u[1] * v[2] - u[2] * v[1], y = u[2] * v[0] - u[0] * v[2];
        const float z = u[0] * v[1] - u[1] * v[0], scale = 1 / sqrtf(x * x + y * y + z * z + 1);
        out[3 * i] = x * scale;
        out[3 * i + 1] = y * scale;
        out[3 * i + 2] = z * scale;
    }
}

static void forces(int n, atom *restrict out, const atom *restrict atoms, const int *restrict neighbours) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        out[i] = force_on(i, atoms, neighbours);
}

static void push(int n, particle *particles) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        advance(&particles[i]);
}

static void matmul(int rows, int columns, int inner, float *restrict c, const float *restrict a,
                   const float *restrict b) {
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        memset(&c[row * columns], 0, sizeof *c * (size_t)columns);
        for (int k = 0; k < inner; k++)
#pragma omp simd
            for (int column = 0; column < columns; column++)
                c[row * columns + column] += a[row * inner + k] * b[k * columns + column];
    }
}

static void grey(int w, int h, unsigned char *restrict out, const unsigned char *restrict rgb) {
#pragma omp parallel for simd
    for (int i = 0; i < w * h; i++)
        out[i] = grey_of(&rgb[3 * i]);
}

static void sobel(int w, int h, unsigned char *restrict out, const unsigned char *restrict in) {
#pragma omp parallel for
    for (int y = 1; y < h - 1; y++)
#pragma omp simd
        for (int x = 1; x < w - 1; x++)
            out[y * w + x] = edge_at(in, w, x, y);
}

static void by_columns(int rows, int columns, float *restrict c, const float *restrict a,
                       const float *restrict b) {
#pragma omp parallel for
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            c[row * columns + column] = a[row * columns + column] + 2 * b[row * columns + column];
}

static void thin_grid(int nx, int ny, int nz, float *restrict out, const float *restrict in) {
#pragma omp parallel for
    for (int z = 1; z < nz - 1; z++)
        for (int y = 1; y < ny - 1; y++)
            for (int x = 0; x < nx; x++)
                out[(z * ny + y) * nx + x] = diffused(in, nx, ny, (z * ny + y) * nx + x);
}

static void row_products(int rows, int columns, float *restrict y, const float *restrict a,
                         const float *restrict x) {
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < columns; k++)
            sum += a[row * columns + k] * x[k];
        y[row] = sum;
    }
}

static void plain_sum(int n, float *restrict result, const float *restrict x) {
    total(n, result, x);
}

static void striding_map(int n, float *restrict out, const float *restrict a, const float *restrict b) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        out[i] = a[i] > b[i] ? a[i] - b[i] : 0.1F * a[i];
}

static void striding_dot(int n, float *restrict result, const float *restrict a, const float *restrict b) {
    float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    *result = sum;
}

static void halves(int n, _Float16 *restrict out, const _Float16 *restrict a, const _Float16 *restrict b) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        out[i] = (_Float16)((float)a[i] * 0.75F + (float)b[i]);
}

static void nearest(int n, int count, int features, int *restrict label, const float *restrict points,
                    const float *restrict centres) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        label[i] = nearest_to(&points[i * features], centres, count, features);
}

static void layer_norm(int rows, int columns, float *restrict out, const float *restrict in,
                       const float *restrict gain) {
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        const float *x = &in[row * columns];
        float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
        for (int k = 0; k < columns; k++) {
            sum += x[k];
            squares += x[k] * x[k];
        }
        const float mean = sum / (float)columns, scale = 1 / sqrtf(squares / (float)columns - mean * mean);
#pragma omp simd
        for (int k = 0; k < columns; k++)
            out[row * columns + k] = (x[k] - mean) * scale * gain[k];
    }
}

static void attention(int n, int count, float *restrict out, const float *restrict queries,
                      const float *restrict keys) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        attend(&out[i * HEAD], &queries[i * HEAD], keys, count);
}

static void hashes(int n, uint32_t *restrict out, const uint32_t *restrict keys) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        out[i] = hash_of(keys[i]);
}

static void frontier(int n, int *restrict is_next, const unsigned char *restrict is_open,
                     const int *restrict edges) {
#pragma omp parallel for
    for (int node = 0; node < n; node++)
        if (is_open[node])
            visit_neighbours(is_next, edges, node);
}

static void philox(int n, uint32_t *restrict out) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        draw_four(&out[4 * i], (uint32_t)i);
}

static void look_up(int n, float *restrict out, const float *restrict x, const float *restrict table) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        out[i] = interpolated(table, x[i]);
}

static void wavefront(int n, int *restrict next, const int *restrict last,
                      const unsigned char *restrict cost) {
    next[0] = cost[0] + least_of(last[0], last[0], last[1]);
#pragma omp parallel for simd
    for (int i = 1; i < n - 1; i++)
        next[i] = cost[i] + least_of(last[i - 1], last[i], last[i + 1]);
    next[n - 1] = cost[n - 1] + least_of(last[n - 2], last[n - 1], last[n - 1]);
}

static void small_launch(int n, float *restrict y, const float *restrict x) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        y[i] = 0.5F * y[i] + x[i];
}

static void decay(int n, double *restrict out, const double *restrict t) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        out[i] = decayed(t[i]);
}

#define DEFINE(name, label, arguments, ...)                                                                  \
    static void run_##name(int m, void *const *b) {                                                          \
        name arguments;                                                                                      \
    }
REAL_WORKS(DEFINE, m, (WIDE * m))

static void (*chosen)(int m, void *const *buffers);

void start_contender(const work *w) {
#define CHOOSE(name, ...) chosen = is_named(w->kernel, #name) ? run_##name : chosen;
    REAL_WORKS(CHOOSE, m, n)
    if (!chosen)
        give_up("this is no real kernel");
}

void start_work(const work *w, void *const *buffers) {
    chosen((int)w->n, buffers);
}

void finish_work(void) {}
