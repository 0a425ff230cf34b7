/* FAILS on x86-64: wrong value
 * FAILS on intel: wrong value */
#include "cases.h"

// clang-format off
CASE(difference_of_infinities, double, float, int, , o[i] = fdim(-INFINITY, -INFINITY), a[i] = fdimf(INFINITY, INFINITY))
