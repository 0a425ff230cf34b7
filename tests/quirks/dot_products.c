/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(product_under_an_or, unsigned, uint8_t, uint8_t, ,
     o[i] = a[4 * i] * b[4 * i] + (a[4 * i + 1] * b[4 * i + 1] | o[i]))
CASE(square_and_its_low_bit, unsigned, unsigned, unsigned, , const unsigned x = a[i] & 255; o[i] = x * x + (x * x & 1))
CASE(products_of_12_bits, unsigned, unsigned, unsigned, ,
     o[i] += (a[i] & 0xfff) * (b[i] & 0xfff) + (a[i + 1] & 0xfff) * (b[i + 1] & 0xfff))
CASE(doubled_product_of_bytes, int8_t, int, int16_t, ,
     const uint64_t x = (int8_t)b[i + 1], y = (int8_t)b[i], z = (int8_t)a[i + 1]; o[i] = (int8_t)(x * x + y * z + y * z))
CASE(products_and_a_carry, uint64_t, int64_t, int8_t, ,
     o[i] = (unsigned)((uint8_t)b[4 * i] * (uint8_t)o[i] + (a[i] < b[i]) + (uint8_t)a[i + 1] * (uint8_t)b[0] + b[i]))
CASE(product_and_its_shift, unsigned, uint8_t, uint8_t, ,
     const unsigned p = a[4 * i] * b[4 * i]; o[i] = a[4 * i + 1] * b[4 * i + 1] + (p + (p << 25)))
CASE(signed_sum_of_64_bits, uint64_t, unsigned, unsigned, ,
     o[i] = (uint64_t)((int64_t)(int8_t)a[i + 1] * (int8_t)b[i + 1]) + ((uint64_t)((int64_t)(int8_t)a[i] * (int8_t)b[i]) + o[i]))
CASE(unsigned_sum_of_64_bits, uint64_t, unsigned, unsigned, ,
     o[i] = (uint64_t)(uint8_t)a[i + 1] * (uint8_t)b[i + 1] + ((uint64_t)(uint8_t)a[i] * (uint8_t)b[i] + o[i]))
CASE(widened_products, uint64_t, int8_t, int8_t, ,
     o[i] = (uint64_t)(a[4 * i] * b[4 * i]) + ((uint64_t)(a[4 * i + 1] * b[4 * i + 1]) + o[i]))
