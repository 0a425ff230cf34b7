/* FAILS on intel: wrong value */
#include "cases.h"

// clang-format off
CASE(subnormal_float_by_itself, float, float, float, a[i] = b[i] = 5e-39F, o[i] = fmodf(a[i], b[i]))
CASE(subnormal_double_by_itself, double, double, double, a[i] = -1e-308; b[i] = 1e-308, o[i] = fmod(a[i], b[i]))
