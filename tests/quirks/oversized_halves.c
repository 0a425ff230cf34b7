/* FAILS on gfx1100: wrong value */
#include "cases.h"

// clang-format off
/* Both ways load the first of the three, so it comes out of a phi. */
CASE(short_loaded_on_two_ways, int16_t, int16_t, unsigned, ,
     int16_t left = a[768 + i];
     for (unsigned k = 0; k < 5 && b[i] & 1; k++) {
         if (((uint8_t *)b)[4096 + i] != 255) break;
         left = (int16_t)(left - a[256 + i]);
     }
     o[i] = left;
     int16_t three[3] = {a[256 + i], a[512 + i], 1};
     three[b[512 + i] % 3] ^= a[1280 + i];
     o[256 + i] = three[0], o[512 + i] = three[1])
