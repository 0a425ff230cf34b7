/* FAILS on gfx90a: crash "misaligned" */
#include "cases.h"

// clang-format off
CASE(three_shorts_moved_down, int, int8_t, int, ,
     union { int16_t with_sign[3]; uint16_t without[3]; } u; memcpy(&u, a + i, sizeof u);
     memmove(u.with_sign, u.with_sign + 1, 4); o[i] = u.with_sign[2] + 3 * u.without[2 - (uint8_t)a[i + 1] % 3])
