/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(sum_with_a_product_of_24_bits, uint64_t, unsigned, unsigned, ,
     o[i] += (uint64_t)(a[i] & 0xffffff) * (b[i] & 0xffffff))
CASE(sum_with_a_multiple_of_24_bits, uint64_t, unsigned, unsigned, , o[i] += (uint64_t)(a[i] & 0xffffff) * 1234567)
