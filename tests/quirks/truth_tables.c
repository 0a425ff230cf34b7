/* FAILS on gfx950: wrong value */
#include "cases.h"

// clang-format off
CASE(bits_used_twice, unsigned, unsigned, unsigned, ,
     const uint64_t x = b[i] & ~((uint64_t)b[i] & a[i]), y = x ^ o[i]; o[300 + i] = x, o[600 + i] = y;
     o[i] = ~(~((y ^ x) ^ ~(o[i] | x)) | (y & x)))
