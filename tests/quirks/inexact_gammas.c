/* FAILS on sm_75: wrong value
 * FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(gamma_of_a_double, int, double, double, a[i] = i % 200 * 1.7 - 170.35; b[i] = tgamma(a[i]),
     o[i] = fabs(tgamma(a[i]) / b[i] - 1) < 1e-14)
CASE(gamma_of_a_float, int, float, float, a[i] = i % 200 / 3.0F - 32.3F; b[i] = tgammaf(a[i]),
     o[i] = fabsf(tgammaf(a[i]) / b[i] - 1) < 2e-6F)
