/* What the three versions of a work share. */
#ifndef KP_BENCH_REAL_HELPERS_H
#define KP_BENCH_REAL_HELPERS_H

#include "works.h"

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define HELPER static __device__ inline
#else
#define HELPER static inline
#endif

HELPER int clamped(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

HELPER void order(unsigned char *low, unsigned char *high) {
    const unsigned char a = *low, b = *high;
    *low = a < b ? a : b;
    *high = a < b ? b : a;
}

HELPER void order_three(unsigned char *a, unsigned char *b, unsigned char *c) {
    order(a, b);
    order(b, c);
    order(a, b);
}

/* With its rows and columns in order, a square has its median on the rising diagonal. */
HELPER unsigned char median_of_nine(unsigned char *v) {
    for (int row = 0; row < 9; row += 3)
        order_three(&v[row], &v[row + 1], &v[row + 2]);
    for (int column = 0; column < 3; column++)
        order_three(&v[column], &v[column + 3], &v[column + 6]);
    order_three(&v[2], &v[4], &v[6]);
    return v[4];
}

HELPER unsigned char median_at(const unsigned char *in, int w, int h, int x, int y) {
    unsigned char v[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            v[3 * dy + dx + 4] = in[clamped(y + dy, 0, h - 1) * w + clamped(x + dx, 0, w - 1)];
    return median_of_nine(v);
}

/* Each population comes from the neighbour against its direction, and relaxes. */
HELPER void collide(float *out, const float *in, int w, int h, int x, int y, int west, int east) {
    const int south = (y + h - 1) % h, north = (y + 1) % h;
    const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    float f[9], density = 0, ux = 0, uy = 0;
#pragma GCC unroll 9
    for (int q = 0; q < 9; q++) {
        const int from_x = cx[q] > 0 ? west : cx[q] < 0 ? east : x;
        const int from_y = cy[q] > 0 ? south : cy[q] < 0 ? north : y;
        f[q] = in[(q * h + from_y) * w + from_x];
        density += f[q];
        ux += (float)cx[q] * f[q];
        uy += (float)cy[q] * f[q];
    }
    ux /= density;
    uy /= density;
#pragma GCC unroll 9
    for (int q = 0; q < 9; q++) {
        const float weight = q == 0 ? 4.0F / 9 : q < 5 ? 1.0F / 9 : 1.0F / 36;
        const float along = 3 * ((float)cx[q] * ux + (float)cy[q] * uy);
        const float rest = weight * density * (1 + along + along * along / 2 - 1.5F * (ux * ux + uy * uy));
        out[(q * h + y) * w + x] = f[q] + 0.6F * (rest - f[q]);
    }
}

HELPER atom force_on(int i, const atom *atoms, const int *neighbours) {
    const atom own = atoms[i];
    atom force = {0, 0, 0, 0};
    for (int k = 0; k < NEIGHBOURS; k++) {
        const atom other = atoms[neighbours[i * NEIGHBOURS + k]];
        const float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
        const float square = dx * dx + dy * dy + dz * dz + 0.1F;
        if (square < 1) {
            const float strength = own.charge * other.charge / (square * square);
            force.x += strength * dx;
            force.y += strength * dy;
            force.z += strength * dz;
        }
    }
    return force;
}

HELPER void advance(particle *p) {
    const float pull = -0.01F / p->mass;
    p->vx += pull * p->x;
    p->vy += pull * p->y;
    p->vz += pull * p->z;
    p->x += 0.01F * p->vx;
    p->y += 0.01F * p->vy;
    p->z += 0.01F * p->vz;
}

HELPER unsigned char grey_of(const unsigned char *rgb) {
    return (unsigned char)(0.25F * (float)rgb[0] + 0.625F * (float)rgb[1] + 0.125F * (float)rgb[2]);
}

HELPER unsigned char edge_at(const unsigned char *in, int w, int x, int y) {
    const int i = y * w + x;
    const int across =
        in[i - w + 1] + 2 * in[i + 1] + in[i + w + 1] - in[i - w - 1] - 2 * in[i - 1] - in[i + w - 1];
    const int down =
        in[i + w - 1] + 2 * in[i + w] + in[i + w + 1] - in[i - w - 1] - 2 * in[i - w] - in[i - w + 1];
    const int strength = (across < 0 ? -across : across) + (down < 0 ? -down : down);
    return (unsigned char)(strength > 255 ? 255 : strength);
}

HELPER float diffused(const float *in, int nx, int ny, int i) {
    return 0.4F * in[i] + 0.15F * (in[i - nx] + in[i + nx] + in[i - nx * ny] + in[i + nx * ny]);
}

HELPER int nearest_to(const float *point, const float *centres, int count, int features) {
    int best = 0;
    float least = INFINITY;
    for (int c = 0; c < count; c++) {
        float square = 0;
        for (int f = 0; f < features; f++) {
            const float gap = point[f] - centres[c * features + f];
            square += gap * gap;
        }
        if (square < least) {
            least = square;
            best = c;
        }
    }
    return best;
}

/* The keys are the values too. */
HELPER void attend(float *out, const float *query, const float *keys, int count) {
    float sum[HEAD] = {0}, weights = 0;
    for (int k = 0; k < count; k++) {
        float score = 0;
        for (int d = 0; d < HEAD; d++)
            score += query[d] * keys[k * HEAD + d];
        const float weight = expf(score / HEAD);
        weights += weight;
        for (int d = 0; d < HEAD; d++)
            sum[d] += weight * keys[k * HEAD + d];
    }
    for (int d = 0; d < HEAD; d++)
        out[d] = sum[d] / weights;
}

HELPER uint32_t hash_of(uint32_t key) {
    for (int round = 0; round < 4; round++) {
        key = (key ^ key >> 15) * 0x2c1b3c6dU;
        key = (key << 13 | key >> 19) + 0x9e3779b9U;
    }
    return key >> 8;
}

HELPER void visit_neighbours(int *is_next, const int *edges, int node) {
    for (int e = node * NEIGHBOURS; e < (node + 1) * NEIGHBOURS; e++)
        if (edges[e] % 4 == 0)
            is_next[edges[e]] = 1;
}

/* Philox 4x32 with ten rounds (Salmon and others, 2011). */
HELPER void draw_four(uint32_t *out, uint32_t counter) {
    uint32_t a = counter, b = 0, c = 0, d = 0, key0 = 11, key1 = 13;
    for (int round = 0; round < 10; round++) {
        const uint64_t one = (uint64_t)a * 0xd2511f53U, other = (uint64_t)c * 0xcd9e8d57U;
        a = (uint32_t)(other >> 32) ^ b ^ key0;
        b = (uint32_t)other;
        c = (uint32_t)(one >> 32) ^ d ^ key1;
        d = (uint32_t)one;
        key0 += 0x9e3779b9U;
        key1 += 0xbb67ae85U;
    }
    out[0] = a >> 8;
    out[1] = b >> 8;
    out[2] = c >> 8;
    out[3] = d >> 8;
}

HELPER float interpolated(const float *table, float x) {
    const float place = (x - 0.5F) * (TABLE - 1);
    const int below = (int)place;
    return table[below] + (place - (float)below) * (table[below + 1] - table[below]);
}

HELPER int least_of(int a, int b, int c) {
    const int lesser = a < b ? a : b;
    return lesser < c ? lesser : c;
}

HELPER double decayed(double t) {
    return exp(-t) * cos(3 * t) + log(1 + t);
}

#endif
