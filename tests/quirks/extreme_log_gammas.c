/* FAILS on sm_75: wrong value */
#include "cases.h"

// clang-format off
CASE(log_gamma_at_its_ends, int, float, float, a[i] = i % 2 ? -INFINITY : i % 4 ? 0x1p-140F : -0x1p-100F; b[i] = lgammaf(a[i]),
     const float found = lgammaf(a[i]); o[i] = found == b[i] || fabsf(found - b[i]) < 1e-4F)
