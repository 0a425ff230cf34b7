/* FAILS on x86-64-v3: wrong value */
#include "cases.h"

// clang-format off
CASE(read_then_clear, int, int, int, ,
     int old = -1; if (b[i] > 0) { old = a[i]; a[i] = 0; } o[i] = old)
CASE(swap_where_less, double, double, float, ,
     double mine = o[i]; if (b[i] < 2) { const double theirs = a[i]; a[i] = mine; mine = theirs; } o[i] = mine)
