/* Bodies with loops and branches of their own, in the C that kport and OpenCL share. branching.ispc has the
 * same. Every input lies between 0.5 and 1.5. */
#ifndef KP_BENCH_BRANCHING_H
#define KP_BENCH_BRANCHING_H

#include "sizes.h"

static inline int escape_time(int i) {
    float re = (float)(i % PICTURE) * (3.0F / (float)PICTURE) - 2,
          im = (float)(int)(i / PICTURE) * (2.0F / (float)PICTURE) - 1;
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < 100 && x * x + y * y <= 4; steps++) {
        float next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    return steps;
}

static inline float next_uniform(unsigned *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (float)(int)(*state >> 8) * (1.0F / 16777216);
}

/* The mean squared radius of eight points in a ball. */
static inline float sample_ball(int i) {
    unsigned state = (unsigned)i * 2654435761U + 12345;
    float sum = 0;
    for (int found = 0; found < 8;) {
        float x = next_uniform(&state), y = next_uniform(&state), z = next_uniform(&state);
        float square = x * x + y * y + z * z;
        if (square > 1)
            continue;
        sum += square;
        found++;
    }
    return sum / 8;
}

static inline int find_bin(const float *edges, float value) {
    int low = 0, high = EDGES;
    while (low < high) {
        int middle = (low + high) >> 1;
        if (edges[middle] <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline float fifth_root(float value) {
    float a = 1000 * value * value, x = 0.01F * a + 1;
    for (int steps = 0; steps < 40; steps++) {
        float fourth = x * x * x * x, change = (fourth * x - a) / (5 * fourth);
        x -= change;
        if (change < 1e-5F * x && change > -1e-5F * x)
            break;
    }
    return x;
}

static inline void invert(float *to, const float *from) {
    float m[4][8];
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            m[row][column] =
                from[4 * row + column] + (column == (row + (int)(8 * from[0])) % 4 ? 8.0F : 0.0F);
            m[row][4 + column] = row == column ? 1.0F : 0.0F;
        }
    for (int step = 0; step < 4; step++) {
        int pivot = step;
        for (int row = step + 1; row < 4; row++)
            if (m[row][step] * m[row][step] > m[pivot][step] * m[pivot][step])
                pivot = row;
        float scale = 1 / m[pivot][step];
        for (int column = 0; column < 8; column++) {
            float held = m[pivot][column];
            m[pivot][column] = m[step][column];
            m[step][column] = held * scale;
        }
        for (int row = 0; row < 4; row++) {
            float factor = m[row][step];
            for (int column = 0; column < 8 && row != step; column++)
                m[row][column] -= factor * m[step][column];
        }
    }
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            to[4 * row + column] = m[row][4 + column];
}

static inline float row_times_column(int n, const float *a, const float *b, int y, int x) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    return sum;
}

#endif
