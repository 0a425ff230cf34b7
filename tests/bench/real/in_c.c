/* No pointer is `restrict` and no sum may be reordered, since most users say neither. */
#include "helpers.h"

#include <kport/kernel.h>

KP_KERNEL void total(kp_acc acc, int n, float *sum, const float *x) {
    kp_for_elements(i, acc, n)
        kp_atomic_add(acc, sum, x[i]);
}

KP_KERNEL void filter(kp_acc acc, int n, int *kept, const float *x, int *count) {
    kp_for_elements(i, acc, n)
        if (x[i] > 1)
            kept[kp_atomic_add(acc, count, 1)] = (int)i;
}

KP_KERNEL void deposit(kp_acc acc, int n, float *grid, const float *x, const float *charge) {
    kp_for_elements(i, acc, n) {
        const float place = (x[i] - 0.5F) * (CELLS - 1), q = charge[i];
        const int cell = (int)place;
        kp_atomic_add(acc, &grid[cell], q * ((float)cell + 1 - place));
        kp_atomic_add(acc, &grid[cell + 1], q * (place - (float)cell));
    }
}

KP_KERNEL void brightest(kp_acc acc, int n, int *most, const float *x, const int *energy) {
    kp_for_elements(i, acc, n)
        kp_atomic_max(acc, &most[(int)((x[i] - 0.5F) * (CELLS - 1))], energy[i] % 1000);
}

KP_KERNEL void swap_axes(kp_acc acc, int nx, int ny, int nz, float *out, const float *in) {
    kp_for_elements(i, acc, nx * ny * nz) {
        const kp_idx x = i % nx, y = i / nx % ny, z = i / nx / ny;
        out[(y * nz + z) * nx + x] = in[i];
    }
}

KP_KERNEL_2D void median(kp_acc acc, int w, int h, unsigned char *out, const unsigned char *in) {
    kp_for_elements_nd(p, acc, KP_VEC(w, h))
        out[p.y * w + p.x] = median_at(in, w, h, (int)p.x, (int)p.y);
}

KP_KERNEL_2D void lattice(kp_acc acc, int w, int h, float *out, const float *in) {
    kp_for_elements_nd(p, acc, KP_VEC(w, h)) {
        const int x = (int)p.x;
        collide(out, in, w, h, x, (int)p.y, (x + w - 1) % w, (x + 1) % w);
    }
}

KP_KERNEL void blend4(kp_acc acc, int n, atom *out, const atom *a, const atom *b) {
    kp_for_elements(i, acc, n) {
        const atom u = a[i], v = b[i];
        out[i] = (atom){u.x * u.charge + v.x, u.y * u.charge + v.y, u.z * u.charge + v.z, v.charge};
    }
}

KP_KERNEL void normals(kp_acc acc, int n, float *out, const float *a, const float *b) {
    kp_for_elements(i, acc, n) {
        const float *u = a + 3 * i, *v = b + 3 * i;
        const float x = u[1] * v[2] - u[2] * v[1], y = u[2] * v[0] - u[0] * v[2];
        const float z = u[0] * v[1] - u[1] * v[0], scale = 1 / sqrtf(x * x + y * y + z * z + 1);
        out[3 * i] = x * scale;
        out[3 * i + 1] = y * scale;
        out[3 * i + 2] = z * scale;
    }
}

KP_KERNEL void forces(kp_acc acc, int n, atom *out, const atom *atoms, const int *neighbours) {
    kp_for_elements(i, acc, n)
        out[i] = force_on((int)i, atoms, neighbours);
}

KP_KERNEL void push(kp_acc acc, int n, particle *particles) {
    kp_for_elements(i, acc, n)
        advance(&particles[i]);
}

KP_KERNEL_2D void matmul(kp_acc acc, int rows, int columns, int inner, float *c, const float *a,
                         const float *b) {
    KP_SHARED(float[16], from_a, 64);
    KP_SHARED(float[64], from_b, 16);
    const kp_vec thread = kp_index(acc, KP_BLOCK_THREADS), block = kp_index(acc, KP_GRID_BLOCKS);
    const kp_idx top = 64 * block.y, left = 64 * block.x;
    float sums[4][4] = {{0}};
    for (int start = 0; start < inner; start += 16) {
        for (int r = 0; r < 4; r++) {
            from_a[4 * thread.y + r][thread.x] = a[(top + 4 * thread.y + r) * inner + start + thread.x];
            from_b[thread.y][4 * thread.x + r] = b[(start + thread.y) * columns + left + 4 * thread.x + r];
        }
        kp_sync_block(acc);
        for (int k = 0; k < 16; k++)
            for (int r = 0; r < 4; r++)
                for (int s = 0; s < 4; s++)
                    sums[r][s] += from_a[4 * thread.y + r][k] * from_b[k][4 * thread.x + s];
        kp_sync_block(acc);
    }
    for (int r = 0; r < 4; r++)
        for (int s = 0; s < 4; s++)
            if (top + 4 * thread.y + r < rows)
                c[(top + 4 * thread.y + r) * columns + left + 4 * thread.x + s] = sums[r][s];
}

KP_KERNEL_2D void grey(kp_acc acc, int w, int h, unsigned char *out, const unsigned char *rgb) {
    kp_for_elements_nd(p, acc, KP_VEC(w, h))
        out[p.y * w + p.x] = grey_of(&rgb[3 * (p.y * w + p.x)]);
}

KP_KERNEL_2D void sobel(kp_acc acc, int w, int h, unsigned char *out, const unsigned char *in) {
    kp_for_elements_nd(p, acc, KP_VEC(w, h))
        if (p.x > 0 && p.x < w - 1 && p.y > 0 && p.y < h - 1)
            out[p.y * w + p.x] = edge_at(in, w, (int)p.x, (int)p.y);
}

KP_KERNEL_2D void by_columns(kp_acc acc, int rows, int columns, float *c, const float *a, const float *b) {
    kp_for_elements_nd(p, acc, KP_VEC(rows, columns))
        c[p.x * columns + p.y] = a[p.x * columns + p.y] + 2 * b[p.x * columns + p.y];
}

KP_KERNEL_3D void thin_grid(kp_acc acc, int nx, int ny, int nz, float *out, const float *in) {
    kp_for_elements_nd(p, acc, KP_AT(0, 1, 1), KP_VEC(nx, ny - 1, nz - 1)) {
        const int i = (int)((p.z * ny + p.y) * nx + p.x);
        out[i] = diffused(in, nx, ny, i);
    }
}

KP_KERNEL void row_products(kp_acc acc, int rows, int columns, float *y, const float *a, const float *x) {
    kp_for_elements(row, acc, rows) {
        float sum = 0;
        for (int k = 0; k < columns; k++)
            sum += a[row * columns + k] * x[k];
        y[row] = sum;
    }
}

KP_KERNEL void plain_sum(kp_acc acc, int n, float *sum, const float *x) {
    float own = 0;
    kp_for_elements(i, acc, n)
        own += x[i];
    kp_atomic_add(acc, sum, own);
}

KP_KERNEL void striding_map(kp_acc acc, int n, float *out, const float *a, const float *b) {
    kp_for_elements(i, acc, n)
        out[i] = a[i] > b[i] ? a[i] - b[i] : 0.1F * a[i];
}

KP_KERNEL void striding_dot(kp_acc acc, int n, float *sum, const float *a, const float *b) {
    float own = 0;
    kp_for_elements(i, acc, n)
        own += a[i] * b[i];
    own = kp_block_sum(acc, own);
    if (kp_once_per_block(acc))
        kp_atomic_add(acc, sum, own);
}

KP_KERNEL void halves(kp_acc acc, int n, uint16_t *out, const uint16_t *a, const uint16_t *b) {
    kp_for_elements(i, acc, n)
        ((_Float16 *)out)[i] =
            (_Float16)((float)((const _Float16 *)a)[i] * 0.75F + (float)((const _Float16 *)b)[i]);
}

KP_KERNEL void nearest(kp_acc acc, int n, int count, int features, int *label, const float *points,
                       const float *centres) {
    kp_for_elements(i, acc, n)
        label[i] = nearest_to(points + i * features, centres, count, features);
}

KP_KERNEL void layer_norm(kp_acc acc, int rows, int columns, float *out, const float *in, const float *gain) {
    kp_for_elements(row, acc, rows) {
        const float *x = in + row * columns;
        float sum = 0, squares = 0;
        for (int k = 0; k < columns; k++) {
            sum += x[k];
            squares += x[k] * x[k];
        }
        const float mean = sum / (float)columns, scale = 1 / sqrtf(squares / (float)columns - mean * mean);
        for (int k = 0; k < columns; k++)
            out[row * columns + k] = (x[k] - mean) * scale * gain[k];
    }
}

KP_KERNEL void attention(kp_acc acc, int n, int count, float *out, const float *queries, const float *keys) {
    kp_for_elements(i, acc, n)
        attend(out + i * HEAD, queries + i * HEAD, keys, count);
}

KP_KERNEL void hashes(kp_acc acc, int n, uint32_t *out, const uint32_t *keys) {
    kp_for_elements(i, acc, n)
        out[i] = hash_of(keys[i]);
}

KP_KERNEL void frontier(kp_acc acc, int n, int *is_next, const unsigned char *is_open, const int *edges) {
    kp_for_elements(node, acc, n)
        if (is_open[node])
            visit_neighbours(is_next, edges, (int)node);
}

KP_KERNEL void philox(kp_acc acc, int n, uint32_t *out) {
    kp_for_elements(i, acc, n)
        draw_four(out + 4 * i, (uint32_t)i);
}

KP_KERNEL void look_up(kp_acc acc, int n, float *out, const float *x, const float *table) {
    kp_for_elements(i, acc, n)
        out[i] = interpolated(table, x[i]);
}

KP_KERNEL void wavefront(kp_acc acc, int n, int *next, const int *last, const unsigned char *cost) {
    kp_for_elements(i, acc, n)
        next[i] = cost[i] + least_of(last[i > 0 ? i - 1 : 0], last[i], last[i < n - 1 ? i + 1 : i]);
}

KP_KERNEL void small_launch(kp_acc acc, int n, float *y, const float *x) {
    kp_for_elements(i, acc, n)
        y[i] = 0.5F * y[i] + x[i];
}

KP_KERNEL void decay(kp_acc acc, int n, double *out, const double *t) {
    kp_for_elements(i, acc, n)
        out[i] = decayed(t[i]);
}
