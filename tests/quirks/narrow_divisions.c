/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(remainder_of_24_bits, unsigned, unsigned, uint8_t, b[i] = 3 + i % 250; a[i] = (0xffffff / b[i] * b[i] - 1) << 8,
     o[i] = (a[i] >> 8) % b[i])
CASE(quotient_of_23_bits, uint64_t, unsigned, uint16_t, b[i] = 3 + 7 * i; a[i] = 0x7fffff / b[i] * b[i] - 1,
     o[i] = (uint64_t)(a[i] & 0x7fffff) / b[i])
CASE(signed_quotient_of_24_bits, int, int, int16_t, b[i] = 3 + 7 * i; a[i] = (i % 2 ? 256 : -256) * (0x7fffff / b[i] * b[i] - 1),
     o[2 * i] = (a[i] >> 8) / b[i], o[2 * i + 1] = (a[i] >> 8) % b[i])
CASE(least_byte_over_minus_one, int, int8_t, int8_t, b[i] = i % 2 ? -1 : b[i] | 1, o[i] = a[i] / b[i])
CASE(least_short_over_minus_one, int, int16_t, int16_t, b[i] = i % 2 ? -1 : b[i] | 1, o[i] = a[i] / b[i])
CASE(least_of_24_bits_over_minus_one, int, int, int8_t, b[i] = i % 2 ? -1 : b[i] | 1, o[i] = (a[i] >> 8) / b[i])
CASE(least_int_over_minus_one, int64_t, int, int, b[i] = i % 2 ? -1 : b[i] | 1, o[i] = (int64_t)a[i] / b[i])
