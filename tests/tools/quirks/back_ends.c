/* What LLVM's other back ends, and the OpenCL runtimes, get wrong without the quirks. */
#include "cases.h"

// clang-format off
/* shifted_products */
CASE(sign_of_a_product, int16_t, int16_t, int16_t, , o[i] = (int16_t)((int64_t)a[i] * b[i] >> 32))
CASE(product_in_fixed_point, int16_t, int16_t, int16_t, , o[i] = (int16_t)((int64_t)a[i] * b[i] >> 20))
CASE(product_with_a_gain, int16_t, int16_t, int16_t, b[0] = -12345,
     o[i] = (int16_t)((uint64_t)((int64_t)a[i] * b[0]) >> 24))
CASE(doubled_product, int16_t, int16_t, int16_t, , o[i] = (int16_t)((int64_t)a[i] * b[i] * 2 >> 32))
CASE(both_ends_of_a_product, int16_t, int16_t, int16_t, ,
     const int64_t p = a[i] * (int64_t)-30001; o[i] = (int16_t)(p >> 49), b[i] = (int16_t)((uint64_t)p >> 55))

/* odd_comparisons */
typedef struct pixel { uint8_t r, g, b; } pixel;
static bool is_as_red_as_blue(pixel p) { return p.r == p.b; }
CASE(ends_of_three_bytes, int, uint8_t, uint8_t, a[i] = i % 3 == 1 ? a[i] : i / 3 % 2 * 77 + (i % 12 == 0),
     o[i] = is_as_red_as_blue(((pixel *)a)[i]))

/* top_shifts */
CASE(shift_to_the_top, int64_t, int, int, a[i] = i % 3 - 1, if ((unsigned)a[i] + 1 < 2) o[i] = (int)((unsigned)a[i] << 31))
CASE(shift_to_the_top_of_a_short, int, int16_t, int, a[i] = i % 3 - 1,
     if (a[i] == 0 || a[i] == -1) o[i] = (int16_t)(a[i] * 32768))

/* masked_multiples */
CASE(every_fifth_around_a_ring, int, int, int, ,
     int *restrict row = o + i * ROW; const int *restrict ring = a;
     for (int j = 0; j < ROW; j++) row[j] = ring[j * 5 & 63])

/* union_padding */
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

/* narrow_indices */
CASE(neighbours_of_a_signed_byte, unsigned, unsigned, int8_t, ,
     const unsigned *middle = a + 200; const int8_t k = b[i];
     o[i] = middle[k] + 3 * middle[(int8_t)(k + 1)] + 5 * middle[(int8_t)(k - 1)])
CASE(byte_index_that_wraps, unsigned, unsigned, uint8_t, , o[i] = (a + 200)[(int8_t)(b[i] / 2 + 127)])
CASE(byte_index_with_its_sign_flipped, unsigned, unsigned, int8_t, ,
     const unsigned *middle = a + 200; o[i] = middle[b[i]] + 3 * middle[(int8_t)(b[i] + 128)])
