#include "least.h"

#include <kport/kernel.h>
#include <math.h>

static double add(double a, double b) {
    return a + b;
}

KP_TRANSFORM_REDUCE(least_index, least, lesser, ((least){INFINITY, -1}), (const float *x), i,
                    (least){x[i], (int)i})
KP_TRANSFORM_REDUCE(fused_dot, double, add, 0, (const double *x, const double *y), i, x[i] * y[i])
KP_TRANSFORM_REDUCE(log_sum, double, add, 0, (const double *x), i, log(x[i]))
