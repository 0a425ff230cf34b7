/* FAILS on x86-64-v3: wrong value */
#include "cases.h"

// clang-format off
CASE(repeating_key, uint8_t, uint8_t, int64_t, b[i] = ROW,
     const int64_t length = b[0]; uint8_t *restrict row = o + i * ROW; const uint8_t *restrict key = a;
     for (unsigned j = 0; j < length; j++) row[j] ^= key[j % 4])
CASE(sum_around_a_ring, unsigned, unsigned, uint64_t, b[i] = ROW - i % 3,
     unsigned sum = 0; const uint64_t length = b[i];
     for (unsigned j = 0; j < length; j++) sum += a[j & 15]; o[i] = sum)
CASE(fill_a_ring, int, int, int64_t, b[i] = ROW,
     const int64_t length = b[0]; int *restrict ring = o + i * ROW; const int *restrict from = a;
     for (unsigned j = 0; j < length; j++) ring[j % 8] = from[j])
