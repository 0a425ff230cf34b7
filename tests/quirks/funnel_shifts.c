/* FAILS on x86-64: wrong value */
#include "cases.h"

// clang-format off
typedef unsigned four __attribute__((vector_size(16)));
#ifdef __KPORTCC__
#define TOP_BITS(x, counts) __builtin_elementwise_fshl((four){0}, x, counts)
#else
#define TOP_BITS(x, counts) ((x) >> 1 >> (31 - (counts)))
#endif
CASE(lane_without_a_shift, unsigned, unsigned, int, ,
     const four counts = {1, 0, 5, 9}; four x; memcpy(&x, a + 4 * i, sizeof x);
     x = TOP_BITS(x, counts); memcpy(o + 4 * i, &x, sizeof x))
