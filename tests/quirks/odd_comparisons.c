/* FAILS on x86-64-v3: wrong value */
#include "cases.h"

// clang-format off
typedef struct pixel { uint8_t r, g, b; } pixel;
static bool is_as_red_as_blue(pixel p) { return p.r == p.b; }
CASE(ends_of_three_bytes, int, uint8_t, uint8_t, a[i] = i % 3 == 1 ? a[i] : i / 3 % 2 * 77 + (i % 12 == 0),
     o[i] = is_as_red_as_blue(((pixel *)a)[i]))
