#include "folded.h"

#include <math.h>

static least lesser(least a, least b) {
    return b.value < a.value ? b : a;
}

static float add(float a, float b) {
    return a + b;
}

KP_TRANSFORM_REDUCE(find_least, least, lesser, ((least){INFINITY, -1}), (const float *x), i, (least){x[i], i})
KP_TRANSFORM_REDUCE(compose_all, affine, compose, ((affine){1, 0}), (uint32_t odd, uint32_t shift), i,
                    (affine){odd + 2 * (uint32_t)i, shift ^ (uint32_t)i})
KP_TRANSFORM_REDUCE(add_all, float, add, 0, (const float *x), i, x[i])
