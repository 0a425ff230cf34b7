/* FAILS on sm_75: wrong value */
#include "cases.h"

// clang-format off
CASE(float_scaled_far, float, float, int, b[i] = i % 2 ? b[i] : -120 - i % 40, o[i] = ldexpf(a[i], b[i]))
CASE(double_scaled_far, double, double, int, b[i] = i % 2 ? b[i] : -1020 - i % 70, o[i] = ldexp(a[i], b[i]))
