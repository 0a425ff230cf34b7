// The baselines in ISPC: branching.h, for the elements `first..end-1`.
#include "sizes.h"

static const uniform int SIDE = (uniform int)PICTURE;

export void escape(uniform int first, uniform int end, uniform int n, void *uniform buffers[]) {
    uniform int *uniform out = (uniform int *uniform)buffers[0];
    foreach (i = first ... end) {
        float re = (i % SIDE) * (3.0f / SIDE) - 2, im = (i / SIDE) * (2.0f / SIDE) - 1, x = 0, y = 0;
        int steps = 0;
        for (; steps < 100 && x * x + y * y <= 4; steps++) {
            float next = x * x - y * y + re;
            y = 2 * x * y + im;
            x = next;
        }
        out[i] = steps;
    }
}

static inline float next_uniform(unsigned int &state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (int)(state >> 8) * (1.0f / 16777216);
}

export void rejection(uniform int first, uniform int end, uniform int n, void *uniform buffers[]) {
    uniform float *uniform out = (uniform float *uniform)buffers[0];
    foreach (i = first ... end) {
        unsigned int state = (unsigned int)i * 2654435761u + 12345;
        float sum = 0;
        for (int found = 0; found < 8;) {
            float x = next_uniform(state), y = next_uniform(state), z = next_uniform(state);
            float square = x * x + y * y + z * z;
            if (square <= 1) {
                sum += square;
                found++;
            }
        }
        out[i] = sum / 8;
    }
}

export void search(uniform int first, uniform int end, uniform int n, void *uniform buffers[]) {
    uniform int *uniform out = (uniform int *uniform)buffers[0];
    uniform float *uniform edges = (uniform float *uniform)buffers[1], *uniform values = (uniform float *uniform)buffers[2];
    foreach (i = first ... end) {
        float value = values[i];
        int low = 0, high = EDGES;
        while (low < high) {
            int middle = (low + high) >> 1;
            if (edges[middle] <= value)
                low = middle + 1;
            else
                high = middle;
        }
        out[i] = low;
    }
}

export void newton(uniform int first, uniform int end, uniform int n, void *uniform buffers[]) {
    uniform float *uniform out = (uniform float *uniform)buffers[0], *uniform values = (uniform float *uniform)buffers[1];
    foreach (i = first ... end) {
        float a = 1000 * values[i] * values[i];
        float x = 0.01f * a + 1;
        for (uniform int steps = 0; steps < 40; steps++) {
            float fourth = x * x * x * x;
            float change = (fourth * x - a) / (5 * fourth);
            x -= change;
            if (abs(change) < 1e-5f * x)
                break;
        }
        out[i] = x;
    }
}

export void inverse(uniform int first, uniform int end, uniform int n, void *uniform buffers[]) {
    uniform float *uniform to = (uniform float *uniform)buffers[0], *uniform from = (uniform float *uniform)buffers[1];
    foreach (i = first ... end) {
        float m[4][8];
        int shift = (int)(8 * from[16 * i]);
        for (uniform int row = 0; row < 4; row++)
            for (uniform int column = 0; column < 4; column++) {
                m[row][column] = from[16 * i + 4 * row + column] + (column == ((row + shift) & 3) ? 8.0f : 0.0f);
                m[row][4 + column] = row == column ? 1.0f : 0.0f;
            }
        for (uniform int step = 0; step < 4; step++) {
            int pivot = step;
            for (uniform int row = step + 1; row < 4; row++)
                if (m[row][step] * m[row][step] > m[pivot][step] * m[pivot][step])
                    pivot = row;
            float scale = 1 / m[pivot][step];
            for (uniform int column = 0; column < 8; column++) {
                float held = m[pivot][column];
                m[pivot][column] = m[step][column];
                m[step][column] = held * scale;
            }
            for (uniform int row = 0; row < 4; row++) {
                float factor = m[row][step];
                for (uniform int column = 0; column < 8 && row != step; column++)
                    m[row][column] -= factor * m[step][column];
            }
        }
        for (uniform int row = 0; row < 4; row++)
            for (uniform int column = 0; column < 4; column++)
                to[16 * i + 4 * row + column] = m[row][4 + column];
    }
}

// Here the elements are rows.
export void naive_matmul(uniform int first, uniform int end, uniform int n, void *uniform buffers[]) {
    uniform float *uniform c = (uniform float *uniform)buffers[0];
    uniform float *uniform a = (uniform float *uniform)buffers[1], *uniform b = (uniform float *uniform)buffers[2];
    for (uniform int y = first; y < end; y++)
        foreach (x = 0 ... n) {
            float sum = 0;
            for (uniform int k = 0; k < n; k++)
                sum += a[y * n + k] * b[k * n + x];
            c[y * n + x] = sum;
        }
}
