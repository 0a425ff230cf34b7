/* What the kernels that a GIVES line names share. */
#ifndef QUIRKS_KERNELS_H
#define QUIRKS_KERNELS_H

#include <kport/kernel.h>

#define TIMES_2(...) __VA_ARGS__ __VA_ARGS__
#define TIMES_4(...) TIMES_2(TIMES_2(__VA_ARGS__))
#define TIMES_6(...) TIMES_2(__VA_ARGS__) TIMES_4(__VA_ARGS__)
#define TIMES_8(...) TIMES_2(TIMES_4(__VA_ARGS__))

static inline int thread_of(kp_acc acc) {
    return (int)kp_index(acc, KP_BLOCK_THREADS).x;
}

#endif
