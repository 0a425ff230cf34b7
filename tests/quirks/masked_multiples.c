/* FAILS on pocl: wrong value */
#include "cases.h"

// clang-format off
CASE(every_fifth_around_a_ring, int, int, int, ,
     int *restrict row = o + i * ROW; const int *restrict ring = a;
     for (int j = 0; j < ROW; j++) row[j] = ring[j * 5 & 63])
