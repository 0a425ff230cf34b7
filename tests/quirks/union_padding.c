/* FAILS on sm_75: wrong value
 * FAILS on gfx90a: wrong value */
#include "cases.h"

// clang-format off
typedef union message { struct { uint16_t kind; uint32_t from, to; } head; uint8_t bytes[12]; } message;
typedef struct letter { uint8_t stamp; message inside; } letter;
static message message_at(const uint8_t *p) { message m; memcpy(&m, p, sizeof m); return m; }
static letter letter_at(const uint8_t *p) { return (letter){1, message_at(p)}; }
static int third_byte(message m) { return m.bytes[2]; }
__attribute__((noinline)) static int any_byte(letter l, int at) { return l.inside.bytes[at & 3] + l.stamp; }
CASE(union_returned, int, uint8_t, int, , o[i] = message_at(a + i).bytes[2])
CASE(union_returned_in_a_struct, int, uint8_t, int, , o[i] = letter_at(a + i).inside.bytes[3])
CASE(union_passed, int, uint8_t, int, , message m; memcpy(&m, a + i, sizeof m); o[i] = third_byte(m))
CASE(union_passed_out_of_line, int, uint8_t, int, ,
     letter l = {.stamp = 3}; memcpy(&l.inside, a + i, sizeof l.inside); o[i] = any_byte(l, b[i]))
