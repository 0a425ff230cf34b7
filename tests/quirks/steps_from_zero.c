/* FAILS on pocl: wrong value */
#include "cases.h"

// clang-format off
CASE(step_from_zero, float, float, float, , o[i] = nextafterf(0, a[i]), b[i] = nextafterf(-0.0F, b[i]))
