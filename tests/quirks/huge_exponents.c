/* FAILS on sm_75: wrong value */
#include "cases.h"

// clang-format off
CASE(two_huge_exponents, float, float, int, , o[i] = ldexpf(ldexpf(a[i], b[i] & INT32_MAX), b[i + 1] & INT32_MAX))
