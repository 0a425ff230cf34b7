/* FAILS on sm_75: wrong value
 * FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
#define SOME_ARE_ZEROS a[i] = i % 3 ? a[i] : i % 2 ? 0.0F : -0.0F
CASE(negative_part, float, float, float, SOME_ARE_ZEROS, o[i] = a[i] < 0 ? a[i] : 0)
CASE(negative_part_of_a_double, double, double, double, SOME_ARE_ZEROS, o[i] = 0 > a[i] ? a[i] : 0)
CASE(both_parts, float, float, float, SOME_ARE_ZEROS, const bool is_negative = a[i] < 0;
     o[i] = is_negative ? 0 : a[i]; b[i] = is_negative ? a[i] : 0)
CASE(positive_part, float, float, float, SOME_ARE_ZEROS, o[i] = a[i] > 0 ? a[i] : 0)
CASE(at_least_minus_zero, float, float, float, SOME_ARE_ZEROS, o[i] = a[i] > -0.0F ? a[i] : -0.0F)
CASE(unless_at_least_zero, float, float, float, SOME_ARE_ZEROS, o[i] = a[i] >= 0 ? 0 : a[i])
CASE(unless_above_zero, float, float, float, SOME_ARE_ZEROS, o[i] = !(a[i] > 0) ? a[i] : 0)
CASE(less_than_an_integer, float, float, int, SOME_ARE_ZEROS; b[i] %= 2, o[i] = a[i] < (float)b[i] ? a[i] : (float)b[i])
CASE(of_two_numbers, float, int, int, a[i] %= 2; b[i] %= 2,
     const float x = -(float)a[i], y = (float)b[i]; o[i] = x < y ? x : y; o[300 + i] = y > x ? y : x; o[600 + i] = x > y ? y : x)
CASE(clamped, float, float, float, SOME_ARE_ZEROS, const float x = a[i] > -1 ? a[i] : -1; o[i] = x < 0 ? x : 0)
CASE(clamped_from_zero, float, float, float, SOME_ARE_ZEROS, o[i] = a[i] < 0 ? 0 : a[i] < 1 ? a[i] : 1)
