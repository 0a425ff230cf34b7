/* What LLVM's back end for AMD gets wrong without the quirks. */
#include "cases.h"

// clang-format off
/* narrow_divisions */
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

/* dot_products */
CASE(product_under_an_or, unsigned, uint8_t, uint8_t, ,
     o[i] = a[4 * i] * b[4 * i] + (a[4 * i + 1] * b[4 * i + 1] | o[i]))
CASE(square_and_its_low_bit, unsigned, unsigned, unsigned, , const unsigned x = a[i] & 255; o[i] = x * x + (x * x & 1))
CASE(products_of_12_bits, unsigned, unsigned, unsigned, ,
     o[i] += (a[i] & 0xfff) * (b[i] & 0xfff) + (a[i + 1] & 0xfff) * (b[i + 1] & 0xfff))
CASE(doubled_product_of_bytes, int8_t, int, int16_t, ,
     const uint64_t x = (int8_t)b[i + 1], y = (int8_t)b[i], z = (int8_t)a[i + 1]; o[i] = (int8_t)(x * x + y * z + y * z))
CASE(products_and_a_carry, uint64_t, int64_t, int8_t, ,
     o[i] = (unsigned)((uint8_t)b[4 * i] * (uint8_t)o[i] + (a[i] < b[i]) + (uint8_t)a[i + 1] * (uint8_t)b[0] + b[i]))

/* sign_bytes */
CASE(sign_in_packed_bytes, unsigned, int, unsigned, ,
     o[i] = (a[i] >> 16 & 0xffff0000) | (b[i] & 0xff) | (b[i] >> 8 & 0xff00))

/* masked_factors */
CASE(sum_with_a_product_of_24_bits, uint64_t, unsigned, unsigned, ,
     o[i] += (uint64_t)(a[i] & 0xffffff) * (b[i] & 0xffffff))

/* short_shifts */
CASE(high_byte_of_a_short, unsigned, int16_t, unsigned, , o[i] = (uint16_t)((int16_t)(a[i] + b[i]) >> 8) ^ b[i])

/* carries */
CASE(sum_of_two_words, unsigned, unsigned, unsigned, ,
     const unsigned low = a[i] + b[i], high = a[n + i] + b[n + i], whole = high + (low < a[i]);
     o[i] = low, o[n + i] = whole, o[2 * n + i] = (whole < high) + (high < a[n + i]))
CASE(carry_out_of_64_bits, uint64_t, unsigned, unsigned, ,
     o[i] = ((uint64_t)(a[i] + b[i]) << 32 | a[n + i]) + b[n + i]; o[n + i] = o[i] < b[n + i])

/* unordered_selects */
CASE(constant_for_a_nan, float, float, float, ,
     const bool differs = islessgreater(a[i], 2.718F); o[i] = differs ? b[i] : 2.718F; a[300 + i] = differs & (b[i] > 1))

/* truth_tables */
CASE(bits_used_twice, unsigned, unsigned, unsigned, ,
     const uint64_t x = b[i] & ~((uint64_t)b[i] & a[i]), y = x ^ o[i]; o[300 + i] = x, o[600 + i] = y;
     o[i] = ~(~((y ^ x) ^ ~(o[i] | x)) | (y & x)))

/* hoisted_values */
CASE(pairs_filled_up_to_a_break, int, int, int64_t, b[i] = 3,
     const int64_t count = b[0]; const int first = (int)(i % 8);
     for (int64_t round = 0; round < count; round++) {
         int values[2], seen[2];
         values[0] = 0, seen[0] = 0;
         for (int64_t k = 0; k < 2; k++) {
             const int64_t at = first + k;
             int value = 1;
             if (at) {
                 const int64_t before = at - 1;
                 if (before >= count) break;
                 value = a[before];
             }
             values[k] = value, seen[k] = 1;
         }
         o[2 * i] = values[0], o[2 * i + 1] = seen[0];
     })

/* uneven_variables */
CASE(three_shorts_moved_down, int, int8_t, int, ,
     union { int16_t with_sign[3]; uint16_t without[3]; } u; memcpy(&u, a + i, sizeof u);
     memmove(u.with_sign, u.with_sign + 1, 4); o[i] = u.with_sign[2] + 3 * u.without[2 - (uint8_t)a[i + 1] % 3])
