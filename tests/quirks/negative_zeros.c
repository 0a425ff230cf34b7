/* FAILS on intel: wrong value */
#include "cases.h"

// clang-format off
CASE(whole_part, float, float, double, a[i] = (i % 9 - 6) / 4.0F; b[i] = (i % 7 - 5) / 4.0,
     o[i] = (float)(int)a[i], b[i] = (int)b[i])
