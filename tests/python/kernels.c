#include <complex.h>
#include <kport/kernel.h>

typedef struct track {
    float x[3];
    int8_t charge;
    double weight;
} track;

typedef struct node {
    const struct node *next;
    const float *values;
    unsigned small : 3;
    int negative : 9;
    union {
        int whole;
        float real;
    };
} node;

KP_DEVICE_CONSTANT float gains[2] = {1, 2};
KP_DEVICE_GLOBAL track last;

KP_KERNEL void saxpy(kp_acc acc, kp_idx n, float a, const float *x, float *y) {
    kp_for_elements(i, acc, n)
        y[i] += a * x[i];
}

KP_KERNEL void scalars(kp_acc acc, int8_t a, uint16_t b, uint64_t c, bool d, _Float16 e, __bf16 f,
                       float complex g, double *out) {
    const double all[] = {a, b, (double)c, d, (double)e, (double)f, crealf(g), cimagf(g)};
    kp_for_elements(i, acc, 8)
        out[i] = all[i];
}

KP_KERNEL void integers(kp_acc acc, int8_t a, uint32_t b, uint64_t c, int64_t *out) {
    if (kp_once_per_grid(acc))
        out[0] = (int64_t)a, out[1] = b, out[2] = (int64_t)c;
}

KP_KERNEL void move(kp_acc acc, kp_idx n, track *tracks, track by) {
    kp_for_elements(i, acc, n) {
        tracks[i].x[2] += gains[1] * by.x[2] * (float)by.charge;
        tracks[i].weight += by.weight;
    }
    if (kp_once_per_grid(acc))
        last = by;
}

KP_KERNEL void follow(kp_acc acc, node from, float *out) {
    if (kp_once_per_grid(acc))
        *out = from.values[from.small] + (float)from.negative + from.real + (from.next ? 1000.0F : 0);
}

KP_KERNEL void write_then_read(kp_acc acc, int *to, const int *from, int *seen) {
    if (kp_once_per_grid(acc)) {
        to[0] = 7;
        *seen = from[1];
    }
}

KP_KERNEL_2D void number(kp_acc acc, kp_idx width, kp_idx height, int *out) {
    kp_for_elements_nd(p, acc, KP_VEC(width, height))
        out[p.y * width + p.x] = (int)(10 * p.y + p.x);
}

KP_KERNEL void require_positive(kp_acc acc, int x) {
    kp_assert(acc, x > 0);
}

/* Ends when the host says so, and then reads the array. */
KP_KERNEL void await(kp_acc acc, const volatile int *flag, const int *values, int *out) {
    while (!*flag)
        ;
    if (kp_once_per_grid(acc))
        *out = values[12345];
}

/* It writes, takes a while, and then fails unless all is well. */
KP_KERNEL void count_then_require(kp_acc acc, int is_well, int steps, unsigned *count) {
    unsigned state = count[0]++;
    for (int step = 0; step < steps; step++)
        state = state * state + 3;
    count[1] = state;
    kp_assert(acc, is_well);
}

KP_KERNEL void add_apart(kp_acc acc, kp_idx n, const float *restrict x, const float y[restrict], float *sum) {
    kp_for_elements(i, acc, n)
        sum[i] = x[i] + y[i];
}

static int *scratch(kp_acc acc) {
    return kp_shared_dynamic(acc);
}

KP_KERNEL void reverse(kp_acc acc, int n, int *x) {
    kp_for_independent_group_elements(i, acc, n)
        scratch(acc)[i] = x[i];
    kp_sync_block(acc);
    kp_for_independent_group_elements(i, acc, n)
        x[i] = scratch(acc)[n - 1 - i];
}
