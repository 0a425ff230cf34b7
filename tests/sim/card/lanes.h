/* Arithmetic for all lanes at once. Each value travels as 64 bits, whatever its type. */
#ifndef KP_SIM_LANES_H
#define KP_SIM_LANES_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef int8_t s8;
typedef uint16_t u16;
typedef int16_t s16;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64, none, bit;
typedef int64_t s64;
__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 s128;
__extension__ typedef _Float16 f16;
typedef float f32;
typedef float flushed; /* a float whose subnormals are zero, going in or coming out */
typedef double f64;

typedef enum value_type {
    TYPE_none,
    TYPE_bit,
    TYPE_u8,
    TYPE_s8,
    TYPE_u16,
    TYPE_s16,
    TYPE_f16,
    TYPE_u32,
    TYPE_s32,
    TYPE_f32,
    TYPE_u64,
    TYPE_s64,
    TYPE_f64,
    TYPE_flushed = TYPE_f32
} value_type;

static inline unsigned bits_of_type(value_type type) {
    return type >= TYPE_u64 ? 64 : type >= TYPE_u32 ? 32 : type >= TYPE_u16 ? 16 : type >= TYPE_u8 ? 8 : 1;
}

static inline bool is_float_type(value_type type) {
    return type == TYPE_f16 || type == TYPE_f32 || type == TYPE_f64;
}

#define CARRY_INTEGER(T)                                                                                     \
    static inline T to_##T(u64 bits) {                                                                       \
        return (T)bits;                                                                                      \
    }                                                                                                        \
    static inline u64 from_##T(T value) {                                                                    \
        return (u64)value;                                                                                   \
    }
#define CARRY_FLOAT(T, U)                                                                                    \
    static inline T to_##T(u64 bits) {                                                                       \
        return (union {                                                                                      \
                   U bits;                                                                                   \
                   T value;                                                                                  \
               }){.bits = (U)bits}                                                                           \
            .value;                                                                                          \
    }                                                                                                        \
    static inline u64 from_##T(T value) {                                                                    \
        return (union {                                                                                      \
                   U bits;                                                                                   \
                   T value;                                                                                  \
               }){.value = value}                                                                            \
            .bits;                                                                                           \
    }

// clang-format off
CARRY_INTEGER(none) CARRY_INTEGER(bit)
CARRY_INTEGER(u8) CARRY_INTEGER(u16) CARRY_INTEGER(u32) CARRY_INTEGER(u64)
CARRY_INTEGER(s8) CARRY_INTEGER(s16) CARRY_INTEGER(s32) CARRY_INTEGER(s64)
CARRY_FLOAT(f16, u16) CARRY_FLOAT(f32, u32) CARRY_FLOAT(f64, u64)

static inline f32 to_flushed(u64 bits) {
    // clang-format on
    return to_f32(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

static inline u64 from_flushed(f32 value) {
    return from_f32(to_flushed(from_f32(value)));
}

/* Of 1, 2, 4 or 8 bytes. */
static inline u64 load_bytes(const void *p, unsigned bytes, bool is_signed) {
    switch (bytes) {
    case 1: return is_signed ? (u64) * (const s8 *)p : *(const u8 *)p;
    case 2: return is_signed ? (u64) * (const s16 *)p : *(const u16 *)p;
    case 4: return is_signed ? (u64) * (const s32 *)p : *(const u32 *)p;
    default: return *(const u64 *)p;
    }
}

static inline void store_bytes(void *p, unsigned bytes, u64 value) {
    switch (bytes) {
    case 1: *(u8 *)p = (u8)value; break;
    case 2: *(u16 *)p = (u16)value; break;
    case 4: *(u32 *)p = (u32)value; break;
    default: *(u64 *)p = value;
    }
}

typedef void lane_function(unsigned count, u64 *restrict out, const u64 *const in[4]);

/* An instruction that only computes. Some give a second result of one bit, such as a carry. */
typedef struct operation {
    const char *names; /* between spaces */
    lane_function *result, *flag;
    value_type result_type, types[4];
} operation;

/* `expression` sees the sources as a, b, c and d, and the number of its `lane`. */
#define LANE_FUNCTION(name, R, A, B, C, D, expression)                                                       \
    static void name(unsigned count, u64 *restrict out, const u64 *const in[4]) {                            \
        const u64 *as = in[0], *bs = in[1], *cs = in[2], *ds = in[3];                                        \
        for (unsigned lane = 0; lane < count; lane++) {                                                      \
            __attribute__((unused)) const A a = to_##A(as[lane]);                                            \
            __attribute__((unused)) const B b = to_##B(bs[lane]);                                            \
            __attribute__((unused)) const C c = to_##C(cs[lane]);                                            \
            __attribute__((unused)) const D d = to_##D(ds[lane]);                                            \
            out[lane] = from_##R((R)(expression));                                                           \
        }                                                                                                    \
    }

#define LIST_OPERATION(id, names, flag, R, A, B, C, D)                                                       \
    __attribute__((constructor)) static void list_##id(void) {                                               \
        static const operation entry = {                                                                     \
            names, result_##id, flag, TYPE_##R, {TYPE_##A, TYPE_##B, TYPE_##C, TYPE_##D}};                   \
        add_operation(&entry);                                                                               \
    }

#define NUMBERED_OPERATION(id, names, R, A, B, C, D, expression)                                             \
    LANE_FUNCTION(result_##id, R, A, B, C, D, expression)                                                    \
    LIST_OPERATION(id, names, NULL, R, A, B, C, D)
#define NUMBERED_WITH_FLAG(id, names, R, A, B, C, expression, flag)                                          \
    LANE_FUNCTION(result_##id, R, A, B, C, none, expression)                                                 \
    LANE_FUNCTION(flag_##id, bit, A, B, C, none, (bool)(flag))                                               \
    LIST_OPERATION(id, names, flag_##id, R, A, B, C, none)
#define WITH_NUMBER(define, id, ...) define(id, __VA_ARGS__)

/* Each takes the names, the type of the result, those of the sources, and the meaning. */
#define OP4(...) WITH_NUMBER(NUMBERED_OPERATION, __COUNTER__, __VA_ARGS__)
#define OP3(names, R, A, B, C, expression) OP4(names, R, A, B, C, none, expression)
#define OP2(names, R, A, B, expression) OP4(names, R, A, B, none, none, expression)
#define OP1(names, R, A, expression) OP4(names, R, A, none, none, none, expression)
#define FLAGGED(...) WITH_NUMBER(NUMBERED_WITH_FLAG, __COUNTER__, __VA_ARGS__)

/* lanes.c */
void add_operation(const operation *added);
/* NULL for an unknown name. */
const operation *find_operation(const char *name);
/* What hardware with an error of up to one ulp may give: either neighbour of an inexact result. */
f32 faithful(f64 exact);
/* As faithful(), for the seeds of double division and roots, which have about 23 good bits. */
f64 roughly(f64 exact);

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))
#define MIDDLE(a, b, c) MOST(LEAST(a, b), LEAST(MOST(a, b), c))

/* A NaN loses, and -0 is less than +0. */
static inline f64 least_number(f64 a, f64 b) {
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static inline f64 most_number(f64 a, f64 b) {
    return isnan(b) || a > b || (a == b && signbit(b)) ? a : b;
}

/* Cuts off the fraction, and clamps to the range of an integer. */
#define SATURATED(T, x, of_nan)                                                                              \
    (isnan((f64)(x))                     ? (T)(of_nan)                                                       \
     : (f64)(x) <= (f64)LOWEST_OF(T)     ? LOWEST_OF(T)                                                      \
     : (f64)(x) >= (f64)(T)~LOWEST_OF(T) ? (T)~LOWEST_OF(T)                                                  \
                                         : (T)(x))
#define LOWEST_OF(T) ((T)((T) - 1 > 0 ? 0 : UINT64_C(1) << (8 * sizeof(T) - 1)))

static inline unsigned leading_zeros(u64 x, unsigned width) {
    return x ? (unsigned)__builtin_clzll(x) - (64 - width) : width;
}

static inline u64 reversed_bits(u64 x, unsigned width) {
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(x) >> (64 - width);
}

/* `count` bits from `first` on. Above bit 63 there are zeros, or copies of the sign. */
static inline u64 unsigned_field(u64 x, u64 first, u64 count) {
    return first > 63 ? 0 : count > 63 ? x >> first : x >> first & ((UINT64_C(1) << count) - 1);
}

static inline s64 signed_field(s64 x, u64 first, u64 count) {
    u64 spare = 64 - LEAST(count, 64);
    return count ? (s64)((u64)(x >> LEAST(first, 63)) << spare) >> spare : 0;
}

/* Any function of three bits, given as its truth table. */
static inline u32 by_table(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (unsigned row = 0; row < 8; row++)
        result |= table >> row & 1 ? (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) : 0;
    return result;
}

#endif
