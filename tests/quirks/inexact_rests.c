/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(subnormal_rest, float, float, float, b[i] = (float)(i + 3) * 0x1p-149F, o[i] = fmodf(a[i], b[i]))
CASE(sign_of_a_remainder, float, float, float, , o[i] = remainderf(a[i], b[i]))
