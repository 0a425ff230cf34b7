/* Each kernel has one thread, and `x` starts as zeros. */
#include <kport/kernel.h>

KP_KERNEL void as_a_float(kp_acc acc, int *x) {
    float *same = (float *)x + x[9];
    *x = 1, *same = 2;
    x[1] = *x;
}

KP_KERNEL void as_halves_of_a_word(kp_acc acc, int *x) {
    KP_SHARED(int64_t, word, 2);
    word[0] = 0;
    ((int16_t *)word)[x[9] + 1] = 3;
    x[0] = (int)word[0];
}

/* The loop cuts its own bound from 100 to 4. */
KP_KERNEL void over_its_bound(kp_acc acc, int *x) {
    const int *bound = x + 2 + x[9];
    float *y = (float *)x;
    x[2] = 100;
    kp_sync_block(acc);
    for (int i = 0; i < *bound; i++)
        y[i] = __builtin_bit_cast(float, 4);
}

/* Each store is of a type of kport's choosing. */
#define ATOMICS(name, T)                                                                                     \
    KP_KERNEL void name(kp_acc acc, int *x) {                                                                \
        KP_SHARED(T, bins, 2);                                                                               \
        bins[0] = bins[1] = 1;                                                                               \
        for (int i = 0; i < x[9] + 5; i++)                                                                   \
            kp_atomic_add(acc, &bins[x[10 + i]], 2, KP_SCOPE_BLOCK);                                         \
        x[0] = (int)bins[0];                                                                                 \
        kp_atomic_exchange(acc, &bins[x[9]], 7);                                                             \
        x[1] = (int)bins[0];                                                                                 \
        kp_atomic_max(acc, &bins[x[9]], 9);                                                                  \
        x[2] = (int)bins[0];                                                                                 \
    }

ATOMICS(atomics_on_floats, float)
ATOMICS(atomics_on_doubles, double)
ATOMICS(atomics_on_long_longs, long long)
