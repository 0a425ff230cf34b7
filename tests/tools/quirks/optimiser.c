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
