/* FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
CASE(sign_in_packed_bytes, unsigned, int, unsigned, ,
     o[i] = (a[i] >> 16 & 0xffff0000) | (b[i] & 0xff) | (b[i] >> 8 & 0xff00))
