/* Ordinary C that GPU back ends have got wrong. The host compiles it too, as the reference. */
#ifndef KP_CONFORMANCE_AWKWARD_H
#define KP_CONFORMANCE_AWKWARD_H

#include <kport/types.h>

typedef struct __attribute__((packed)) record {
    unsigned low : 5, middle : 12;
    signed high : 7;
    unsigned char after;
    uint64_t wide : 35, rest : 5;
    unsigned char last;
    int16_t unaligned;
} record;

typedef struct triple {
    unsigned char parts[3];
} triple;

typedef struct pair {
    float a, b;
} pair;

__attribute__((noinline)) static pair swapped(pair p, triple t) {
    return (pair){p.b + (float)t.parts[2], p.a};
}

static inline uint64_t churn_fields(record *r, uint32_t seed) {
    r->middle = (r->middle + seed) & 0xfff;
    r->high /= 2;
    r->wide ^= seed;
    r->unaligned = (int16_t)(r->unaligned >> 3);
    record copy = *r;
    return (uint64_t)copy.low + copy.middle + (uint64_t)copy.high + copy.after + (uint64_t)copy.wide +
           copy.rest + copy.last;
}

static inline uint64_t churn_bits(uint32_t seed) {
    uint64_t wide = (uint64_t)seed * seed;
    int counts = __builtin_popcount(seed) + __builtin_clzll(wide | 1) + __builtin_ctz(seed | 256) +
                 __builtin_abs((int16_t)seed);
    return (uint64_t)counts + __builtin_bswap32(seed) + (seed << 7 | seed >> 25) +
           (uint64_t)((int8_t)seed / 3);
}

static inline uint64_t churn(record *r, uint32_t seed) {
    union {
        float real;
        uint32_t bits;
        unsigned char bytes[4];
    } both = {.real = (float)(seed >> 12)};
    int grid[3][4] = {{1, 2}, [2] = {[3] = 9}}, *row = grid[seed % 3],
        *cell = seed & 1 ? row : &row[seed % 4];
    const unsigned char *either = seed & 2 ? &r->after : both.bytes + 2, *maybe = seed & 4 ? NULL : either;
    triple t = {{both.bytes[1], both.bytes[3], *either}}, copy = t;
    pair p = swapped((pair){1, (float)(seed & 255)}, copy);
    uint64_t total = both.bits + (uint64_t)(cell - row) + (uint64_t)*cell + (maybe ? *maybe : 7U) +
                     (uint64_t)p.a + (cell < row + 2);
    switch (seed % 7 & 3) {
    case 0: total += 11; __attribute__((fallthrough));
    case 1: total *= 3; break;
    case 3: total -= seed > 1000 && total % 2; break;
    default: break;
    }
    return total + churn_fields(r, seed) + churn_bits(seed);
}

#endif
