/* FAILS on intel: wrong value */
#include "cases.h"

// clang-format off
#define SOME_ARE_LEAST a[i] = i % 3 ? a[i] : INT32_MIN
CASE(sign_times_minus_one, int, int, int, SOME_ARE_LEAST, o[i] = (int)((unsigned)a[i] * ~0U) >> 31)
CASE(sign_of_a_negation, int, int, int, SOME_ARE_LEAST, o[i] = (int)(0U - (unsigned)a[i]) >> 31)
CASE(top_bit_of_a_negation, unsigned, int, int, SOME_ARE_LEAST, o[i] = (0U - (unsigned)a[i]) >> 31)
CASE(test_of_a_negation, int, int, int, SOME_ARE_LEAST, o[i] = (int)(0U - (unsigned)a[i]) < 0 ? -1 : 0)
CASE(sign_of_a_wrapped_difference, int, int, int, SOME_ARE_LEAST, o[i] = (int)((unsigned)b[i] - (unsigned)a[i]) >> 31)
CASE(sign_of_a_long_negation, int64_t, int64_t, int, a[i] = i % 3 ? a[i] : INT64_MIN,
     o[i] = (int64_t)(0U - (uint64_t)a[i]) >> 63)
