#include "awkward.h"
#include "types.h"

#include <kport/kernel.h>
#include <string.h>

KP_KERNEL void empty(kp_acc acc) {
    (void)acc;
}

KP_KERNEL void saxpy(kp_acc acc, kp_idx n, float a, const float *__restrict x, float *__restrict y) {
    kp_for_elements(i, acc, n)
        y[i] += a * x[i];
}

KP_KERNEL void add(kp_acc acc, kp_idx n, int step, int *x) {
    kp_for_elements(i, acc, n)
        x[i] += step;
}

KP_KERNEL void echo_scalars(kp_acc acc, char letter, int64_t wide, bool flag, short small, colour shade,
                            float real, uint8_t byte, int64_t *out) {
    if (!kp_once_per_grid(acc))
        return;
    const int64_t values[] = {letter, wide, flag, small, shade, (int64_t)real, byte};
    memcpy(out, values, sizeof values);
}

KP_KERNEL void echo_structs(kp_acc acc, char before, mixed m, padded p, char after, int64_t out[8]) {
    if (!kp_once_per_grid(acc))
        return;
    const int64_t values[] = {before, m.letter, m.wide, m.few[2], m.low + m.high, m.whole, p.value, after};
    memcpy(out, values, sizeof values);
}

KP_KERNEL void echo_odd_structs(kp_acc acc, char a, packed p, char b, loose l, char c, strict w, char d,
                                cache_line line, int64_t *out) {
    if (!kp_once_per_grid(acc))
        return;
    const int64_t values[] = {a, p.letter, p.wide, b, l.value, c, w.value, d, line.value};
    memcpy(out, values, sizeof values);
}

KP_KERNEL void echo_largest(kp_acc acc, largest value, unsigned char *out) {
    kp_for_elements(i, acc, sizeof value.bytes)
        out[i] = value.bytes[i];
}

KP_KERNEL void double_view(kp_acc acc, view v) {
    kp_for_elements(i, acc, v.count)
        kp_store_streaming(&v.to[i], 2 * v.from[i]);
}

KP_KERNEL void double_stored_view(kp_acc acc, const view *v) {
    double_view(acc, *v);
}

static void record_place(kp_acc acc, thread_place *places) {
    kp_vec at = kp_index(acc, KP_GRID_THREADS), size = kp_extent(acc, KP_GRID_THREADS);
    thread_place *own = &places[(at.z * size.y + at.y) * size.x + at.x];
    for (int level = KP_GRID_BLOCKS; level <= KP_THREAD_ELEMS; level++) {
        own->extent[level] = kp_extent(acc, (kp_level)level);
        own->index[level] = kp_index(acc, (kp_level)level);
    }
}

#define PLACES(mark, name)                                                                                   \
    mark void name(kp_acc acc, thread_place *places) {                                                       \
        record_place(acc, places);                                                                           \
    }
PLACES(KP_KERNEL, places_1d)
PLACES(KP_KERNEL_2D, places_2d)
PLACES(KP_KERNEL_3D, places_3d)

KP_KERNEL void count_once(kp_acc acc, int *counts) {
    kp_atomic_add(acc, &counts[0], kp_once_per_grid(acc));
    kp_atomic_add(acc, &counts[1], kp_once_per_block(acc));
    kp_atomic_max(acc, &counts[2], KP_SINGLE_THREAD_BLOCK);
}

static const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
static const char *const names[] = {"zero", "one"};

__attribute__((noinline)) static int sum(const int *values, int count) {
    int total = 0;
again:
    if (count == 0)
        return total;
    total += values[--count];
    goto again;
}

static int pick(int n) {
    switch (n) {
    case 0: return 40;
    case 1: return 7;
    case 2: return 19;
    case 3: return 3;
    default: return 0;
    }
}

KP_KERNEL void plain_c(kp_acc acc, kp_idx n, int *out) {
    kp_for_elements(i, acc, n) {
        int own[8];
        memset(own, 0, sizeof own);
        memcpy(own, primes, (size_t)(i % 8) * sizeof *own);
        memmove(own + 1, own, (size_t)(i % 7) * sizeof *own);
        out[i] = sum(own, 8) + sum(primes, (int)(i % 8)) + names[i % 2][1] + pick((int)(i % 5)) +
                 (memcmp(own, primes, 8) != 0);
    }
}

KP_KERNEL void awkward_c(kp_acc acc, kp_idx n, record *records, uint64_t *out) {
    kp_for_elements(i, acc, n)
        out[i] = churn(&records[i], (uint32_t)i * 2654435761U);
}

#define STACK(name, WORDS)                                                                                   \
    KP_KERNEL void name(kp_acc acc, int step, int *out) {                                                    \
        volatile int words[WORDS];                                                                           \
        kp_for_elements(i, acc) {                                                                            \
            for (int j = 0; j < (WORDS); j++)                                                                \
                words[j] = j + (int)i;                                                                       \
            kp_sync_block(acc);                                                                              \
            out[i] = words[step * i] + words[(WORDS) - 1];                                                   \
        }                                                                                                    \
    }
STACK(some_stack, SOME_STACK_WORDS)
STACK(deep_stack, DEEP_STACK_WORDS)

KP_KERNEL void arithmetic(kp_acc acc, const float *in, float *out) {
    if (!kp_once_per_grid(acc))
        return;
    out[0] = (in[0] + in[1]) - in[0];
    out[1] = in[2] * in[3];
    out[2] = in[1] / in[4];
    {
        KP_FP_REASSOCIATE
        out[3] = in[1] + in[4] + in[3];
    }
}

KP_DEVICE_GLOBAL int launches = 40;
KP_DEVICE_GLOBAL int *target;
KP_DEVICE_CONSTANT float weights[3] = {1, 2, 3};
KP_DEVICE_CONSTANT const mixed sample = {'k', -5, {1, 2, 3}, 6, 300, {.whole = 9}};

static int weigh(kp_idx i) {
    return (int)weights[i % 3] + sample.few[i % 3];
}

KP_KERNEL void use_variables(kp_acc acc, kp_idx n) {
    if (kp_once_per_grid(acc))
        kp_atomic_add(acc, &launches, 1);
    kp_for_elements(i, acc, n)
        target[i] = weigh(i);
}

KP_KERNEL void assert_below(kp_acc acc, int limit, int *out) {
    kp_for_elements(i, acc)
        out[i] = kp_assert(acc, i != limit) ? 1 : 2;
}

KP_KERNEL void print_values(kp_acc acc, int n, float real) {
    if (kp_once_per_grid(acc))
        kp_printf(acc, "%d|%5.2f|%s|%c|%lu|%#x|100%%\n", n, real, names[n & 1], 'k', UINT64_MAX, 255U);
}

KP_KERNEL void print_lines(kp_acc acc, kp_idx n) {
    kp_for_elements(i, acc, n)
        kp_printf(acc, "line %ld\n", i);
}
