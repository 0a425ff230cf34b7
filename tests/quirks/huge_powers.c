/* FAILS on sm_75: wrong value
 * FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(huge_power, double, double, double, b[i] = i % 2 ? 0x1p1023 : -0x1p1020, o[i] = pow(a[i], b[i]))
