/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(high_byte_of_a_short, unsigned, int16_t, unsigned, , o[i] = (uint16_t)((int16_t)(a[i] + b[i]) >> 8) ^ b[i])
