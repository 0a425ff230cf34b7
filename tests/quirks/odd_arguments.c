/* FAILS on intel: wrong value */
#include "cases.h"

// clang-format off
typedef struct colour { uint8_t r, g, b; } colour;
typedef struct point { int16_t x, y, z; } point;
typedef struct date { uint8_t a, b, c, d, e, f, g, h, i, j, k; } date;
__attribute__((noinline)) static int brightness(colour p) { return p.r + 2 * p.g + 4 * p.b; }
__attribute__((noinline)) static int moved(point p, int by) { p.z ^= by; return p.x + 3 * p.z; }
__attribute__((noinline)) static int ends(date d) { return d.a + 256 * d.k; }
CASE(three_bytes_by_value, int, uint8_t, int, , o[i] = brightness(((colour *)a)[i]))
CASE(three_shorts_that_the_helper_changes, int, int16_t, int, ,
     const point p = ((point *)a)[i]; o[i] = moved(p, b[i]) + moved(p, 1) + p.z)
CASE(eleven_bytes_by_value, int, uint8_t, int, , o[i] = ends(((date *)a)[i]))
