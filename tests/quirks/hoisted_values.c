/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(pairs_filled_up_to_a_break, int, int, int64_t, b[i] = 3,
     const int64_t count = b[0]; const int first = (int)(i % 8);
     for (int64_t round = 0; round < count; round++) {
         int values[2], seen[2];
         values[0] = 0, seen[0] = 0;
         for (int64_t k = 0; k < 2; k++) {
             const int64_t at = first + k;
             int value = 1;
             if (at) {
                 const int64_t before = at - 1;
                 if (before >= count) break;
                 value = a[before];
             }
             values[k] = value, seen[k] = 1;
         }
         o[2 * i] = values[0], o[2 * i + 1] = seen[0];
     })
