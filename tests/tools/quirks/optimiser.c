/* What LLVM's optimiser gets wrong without the quirks. */
#include "cases.h"

// clang-format off
/* masked_loads */
CASE(read_then_clear, int, int, int, ,
     int old = -1; if (b[i] > 0) { old = a[i]; a[i] = 0; } o[i] = old)
CASE(swap_where_less, double, double, float, ,
     double mine = o[i]; if (b[i] < 2) { const double theirs = a[i]; a[i] = mine; mine = theirs; } o[i] = mine)

/* wrapping_indices */
CASE(repeating_key, uint8_t, uint8_t, int64_t, b[i] = ROW,
     const int64_t length = b[0]; uint8_t *restrict row = o + i * ROW; const uint8_t *restrict key = a;
     for (unsigned j = 0; j < length; j++) row[j] ^= key[j % 4])
CASE(sum_around_a_ring, unsigned, unsigned, uint64_t, b[i] = ROW - i % 3,
     unsigned sum = 0; const uint64_t length = b[i];
     for (unsigned j = 0; j < length; j++) sum += a[j & 15]; o[i] = sum)
CASE(fill_a_ring, int, int, int64_t, b[i] = ROW,
     const int64_t length = b[0]; int *restrict ring = o + i * ROW; const int *restrict from = a;
     for (unsigned j = 0; j < length; j++) ring[j % 8] = from[j])

/* funnel_shifts */
typedef unsigned four __attribute__((vector_size(16)));
#ifdef __KPORTCC__
#define TOP_BITS(x, counts) __builtin_elementwise_fshl((four){0}, x, counts)
#else
#define TOP_BITS(x, counts) ((x) >> 1 >> (31 - (counts)))
#endif
CASE(lane_without_a_shift, unsigned, unsigned, int, ,
     const four counts = {1, 0, 5, 9}; four x; memcpy(&x, a + 4 * i, sizeof x);
     x = TOP_BITS(x, counts); memcpy(o + 4 * i, &x, sizeof x))

/* infinite_differences */
CASE(difference_of_infinities, double, float, int, , o[i] = fdim(-INFINITY, -INFINITY), a[i] = fdimf(INFINITY, INFINITY))

/* huge_exponents */
CASE(two_huge_exponents, float, float, int, , o[i] = ldexpf(ldexpf(a[i], b[i] & INT32_MAX), b[i + 1] & INT32_MAX))
