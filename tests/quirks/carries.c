/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(sum_of_two_words, unsigned, unsigned, unsigned, ,
     const unsigned low = a[i] + b[i], high = a[n + i] + b[n + i], whole = high + (low < a[i]);
     o[i] = low, o[n + i] = whole, o[2 * n + i] = (whole < high) + (high < a[n + i]))
CASE(carry_out_of_64_bits, uint64_t, unsigned, unsigned, ,
     o[i] = ((uint64_t)(a[i] + b[i]) << 32 | a[n + i]) + b[n + i]; o[n + i] = o[i] < b[n + i])
