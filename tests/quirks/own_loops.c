/* FAILS on intel: wrong value
 * NEEDS: avx512f
 * ONLY on intel pocl */
#include "cases.h"

// clang-format off
CASE(total_less_some, uint64_t, int64_t, int16_t, ,
     uint64_t total = o[i];
     for (int k = 0; k < n; k++) if (a[k] & 1) total -= (uint64_t)(int)((unsigned)b[k] << 15);
     o[i] = total)
