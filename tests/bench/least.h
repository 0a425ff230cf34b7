/* A minimum with its index. */
#ifndef KP_BENCH_LEAST_H
#define KP_BENCH_LEAST_H

typedef struct least {
    float value;
    int index;
} least;

static inline least lesser(least a, least b) {
    return b.value < a.value ? b : a;
}

#endif
