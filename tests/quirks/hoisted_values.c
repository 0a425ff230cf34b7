/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
/* Setting a lane costs nothing, so it is hoisted out of its branch. The stores keep the branches apart. */
typedef int two_ints __attribute__((vector_size(8)));
CASE(pair_changed_on_some_ways, int, int, int, b[i] = i,
     const int way = b[i]; two_ints pair; memcpy(&pair, a + 2 * i, sizeof pair);
     if (way & 2) {
         if (way & 8 || b[n + i] > 0) pair[1] = 3, o[i] = 1;
         else o[n + i] = 2;
     } else if (way & 1) {
         o[2 * n + i] = 3;
     } else {
         o[3 * n + i] = 4;
         if (way & 8) pair[1] = 3, o[4 * n + i] = 5;
         else o[5 * n + i] = 6;
     }
     memcpy(a + 2 * i, &pair, sizeof pair))
