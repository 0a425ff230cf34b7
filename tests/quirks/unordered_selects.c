/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(constant_for_a_nan, float, float, float, ,
     const bool differs = islessgreater(a[i], 2.718F); o[i] = differs ? b[i] : 2.718F; a[300 + i] = differs & (b[i] > 1))
