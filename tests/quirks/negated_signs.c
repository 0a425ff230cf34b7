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
#define BITS ((unsigned)a[i])
CASE(complement_of_one_less, int, int, int, SOME_ARE_LEAST, o[i] = ~(int)(BITS - 1) >> 31)
CASE(one_more_than_the_complement, int, int, int, SOME_ARE_LEAST, o[i] = (int)(~BITS + 1) >> 31)
CASE(terms_that_cancel, int, int, int, SOME_ARE_LEAST, o[i] = (int)((unsigned)b[i] - (BITS + (unsigned)b[i])) >> 31)
CASE(less_its_double, int, int, int, SOME_ARE_LEAST, o[i] = (int)(BITS - 2 * BITS) >> 31)
CASE(top_bit_of_a_complement, unsigned, int, int, SOME_ARE_LEAST, o[i] = (~BITS + 1) >> 31)
CASE(test_of_a_complement, int, int, int, SOME_ARE_LEAST, o[i] = (int)(~BITS + 1) < 0 ? -1 : 0)
CASE(negated_test, int, int, int, SOME_ARE_LEAST, o[i] = -((int)(~BITS + 1) < 0))
CASE(in_two_shifts, int, int, int, SOME_ARE_LEAST, o[i] = (int)(~BITS + 1) >> 16 >> 15)
CASE(after_a_mask, int, int, int, SOME_ARE_LEAST, o[i] = (int)((0U - BITS) & 0x80000000U) >> 31)
CASE(after_a_mask_of_a_complement, int, int, int, SOME_ARE_LEAST, o[i] = (int)((~BITS + 1) & 0xffff0000U) >> 31)
CASE(of_a_wider_copy, int64_t, int, int, SOME_ARE_LEAST, o[i] = (int64_t)(int)(~BITS + 1) >> 40)
CASE(through_memory, int, int, int, SOME_ARE_LEAST, b[i] = (int)(0U - BITS); o[i] = b[i] >> 31)
CASE(by_a_count_that_cancels, int, int, int, SOME_ARE_LEAST, o[i] = (int)(~BITS + 1) >> ((b[i] | 31) & 31))
CASE(of_a_short, short, short, int, a[i] = i % 3 ? a[i] : INT16_MIN, o[i] = (short)(~a[i] + 1) >> 15)
CASE(mask_by_a_test, int, int, int, SOME_ARE_LEAST, o[i] = (int)(0U - BITS) < 0 ? b[i] : 0)
CASE(test_as_a_number, int, int, int, SOME_ARE_LEAST, o[i] = (int)(0U - BITS) < 0)
CASE(test_of_the_top_bit, int, int, int, SOME_ARE_LEAST, o[i] = (0U - BITS) & 0x80000000U ? -1 : 0)
CASE(unsigned_test, int, int, int, SOME_ARE_LEAST, o[i] = 0U - BITS >= 0x80000000U ? -1 : 0)
CASE(unsigned_quotient, unsigned, int, int, SOME_ARE_LEAST, o[i] = (0U - BITS) / 0x80000000U)
CASE(by_a_mask_of_ones, int, int, int, SOME_ARE_LEAST, unsigned m = b[i] | ~b[i]; o[i] = (int)((BITS ^ m) - m) >> 31)
static int negated(int x) { return (int)(0U - (unsigned)x); }
static int sign_mask(int x) { return x >> 31; }
__attribute__((noinline)) static int negated_apart(int x) { return negated(x); }
__attribute__((noinline)) static int sign_mask_apart(int x) { return sign_mask(x); }
CASE(across_helpers, int, int, int, SOME_ARE_LEAST, o[i] = sign_mask(negated(a[i])))
CASE(across_helpers_out_of_line, int, int, int, SOME_ARE_LEAST, o[i] = sign_mask_apart(negated_apart(a[i])))
CASE(into_a_helper, int, int, int, SOME_ARE_LEAST, o[i] = sign_mask_apart(negated(a[i])))
CASE(out_of_a_helper, int, int, int, SOME_ARE_LEAST, o[i] = negated_apart(a[i]) >> 31)
CASE(through_an_array, int, int, int, SOME_ARE_LEAST, int own[3]; for (int k = 0; k < 3; k++) own[k] = negated(a[i] + k * (a[i] < 0));
     o[i] = 0; for (int k = 0; k < 3; k++) o[i] += own[k] >> 31)
