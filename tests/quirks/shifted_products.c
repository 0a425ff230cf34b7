/* FAILS on x86-64-v3: wrong value
 * FAILS on intel: wrong value */
#include "cases.h"

// clang-format off
CASE(sign_of_a_product, int16_t, int16_t, int16_t, , o[i] = (int16_t)((int64_t)a[i] * b[i] >> 32))
CASE(product_in_fixed_point, int16_t, int16_t, int16_t, , o[i] = (int16_t)((int64_t)a[i] * b[i] >> 20))
CASE(product_with_a_gain, int16_t, int16_t, int16_t, b[0] = -12345,
     o[i] = (int16_t)((uint64_t)((int64_t)a[i] * b[0]) >> 24))
CASE(doubled_product, int16_t, int16_t, int16_t, , o[i] = (int16_t)((int64_t)a[i] * b[i] * 2 >> 32))
CASE(both_ends_of_a_product, int16_t, int16_t, int16_t, ,
     const int64_t p = a[i] * (int64_t)-30001; o[i] = (int16_t)(p >> 49), b[i] = (int16_t)((uint64_t)p >> 55))
