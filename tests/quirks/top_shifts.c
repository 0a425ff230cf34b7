/* FAILS on sm_75: wrong value */
#include "cases.h"

// clang-format off
CASE(shift_to_the_top, int64_t, int, int, a[i] = i % 3 - 1, if ((unsigned)a[i] + 1 < 2) o[i] = (int)((unsigned)a[i] << 31))
CASE(shift_to_the_top_of_a_short, int, int16_t, int, a[i] = i % 3 - 1,
     if (a[i] == 0 || a[i] == -1) o[i] = (int16_t)(a[i] * 32768))
