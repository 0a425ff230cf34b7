/* FAILS on sm_75: wrong value
 * FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(neighbours_of_a_signed_byte, unsigned, unsigned, int8_t, ,
     const unsigned *middle = a + 200; const int8_t k = b[i];
     o[i] = middle[k] + 3 * middle[(int8_t)(k + 1)] + 5 * middle[(int8_t)(k - 1)])
CASE(byte_index_that_wraps, unsigned, unsigned, uint8_t, , o[i] = (a + 200)[(int8_t)(b[i] / 2 + 127)])
CASE(byte_index_with_its_sign_flipped, unsigned, unsigned, int8_t, ,
     const unsigned *middle = a + 200; o[i] = middle[b[i]] + 3 * middle[(int8_t)(b[i] + 128)])
