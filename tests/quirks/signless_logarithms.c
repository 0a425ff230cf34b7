/* FAILS on pocl: wrong value */
#include "cases.h"

// clang-format off
CASE(sign_of_a_logarithm, int, float, double, a[i] = i % 2 ? -0.0F : -0x1p-140F; b[i] = i % 2 ? -0.0 : -0x1p-1074,
     o[i] = !!signbit(log1pf(a[i])) + 2 * !!signbit(log1p(b[i])))
