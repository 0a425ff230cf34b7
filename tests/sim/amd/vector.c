/* What each vector instruction on integers computes. */
#include "amd.h"

// clang-format off

#define CLAMPED(T, x) LEAST(MOST(x, (s64)LOWEST_OF(T)), (s64)(T)~LOWEST_OF(T))

#define COMPARISONS(type, T)                                                                                 \
    OP2("v_cmp_eq_" type, bit, T, T, a == b)                                                                 \
    OP2("v_cmp_ne_" type, bit, T, T, a != b)                                                                 \
    OP2("v_cmp_lt_" type, bit, T, T, a < b)                                                                  \
    OP2("v_cmp_le_" type, bit, T, T, a <= b)                                                                 \
    OP2("v_cmp_gt_" type, bit, T, T, a > b)                                                                  \
    OP2("v_cmp_ge_" type, bit, T, T, a >= b)

#define NUMBERS(type, T)                                                                                     \
    COMPARISONS(type, T)                                                                                     \
    OP2("v_add_" type, T, T, T, (u32)a + (u32)b)                                                             \
    OP2("v_sub_" type, T, T, T, (u32)a - (u32)b)                                                             \
    OP2("v_subrev_" type, T, T, T, (u32)b - (u32)a)                                                          \
    OP2("v_add_" type ".clamp", T, T, T, CLAMPED(T, (s64)a + b))                                             \
    OP2("v_sub_" type ".clamp", T, T, T, CLAMPED(T, (s64)a - b))                                             \
    OP2("v_subrev_" type ".clamp", T, T, T, CLAMPED(T, (s64)b - a))                                          \
    OP2("v_min_" type, T, T, T, LEAST(a, b))                                                                 \
    OP2("v_max_" type, T, T, T, MOST(a, b))                                                                  \
    OP3("v_min3_" type, T, T, T, T, LEAST(LEAST(a, b), c))                                                   \
    OP3("v_max3_" type, T, T, T, T, MOST(MOST(a, b), c))                                                     \
    OP3("v_med3_" type, T, T, T, T, MIDDLE(a, b, c))                                                         \
    OP3("v_minmax_" type, T, T, T, T, MOST(LEAST(a, b), c))                                                  \
    OP3("v_maxmin_" type, T, T, T, T, LEAST(MOST(a, b), c))

NUMBERS("u16", u16) NUMBERS("i16", s16) NUMBERS("u32", u32) NUMBERS("i32", s32)
COMPARISONS("u64", u64) COMPARISONS("i64", s64)

#define SHIFTS(n)                                                                                            \
    OP1("v_mov_b" #n, u##n, u##n, a)                                                                         \
    OP2("v_lshlrev_b" #n, u##n, u32, u##n, 1U * b << a % n)                                                  \
    OP2("v_lshrrev_b" #n, u##n, u32, u##n, b >> a % n)                                                       \
    OP2("v_ashrrev_i" #n, s##n, u32, s##n, b >> a % n)
#define LOGIC(n)                                                                                             \
    OP1("v_not_b" #n, u##n, u##n, ~a)                                                                        \
    OP2("v_and_b" #n, u##n, u##n, u##n, a & b)                                                               \
    OP2("v_or_b" #n, u##n, u##n, u##n, a | b)                                                                \
    OP2("v_xor_b" #n, u##n, u##n, u##n, a ^ b)                                                               \
    OP3("v_cndmask_b" #n, u##n, u##n, u##n, bit, c ? b : a)                                                  \
    OP4("v_bitop3_b" #n, u##n, u##n, u##n, u##n, u32, by_table(a, b, c, d))

SHIFTS(16) SHIFTS(32) SHIFTS(64) LOGIC(16) LOGIC(32)

/* Bytes 0 to 7, the signs of their odd ones, zero, and ones. */
static u32 permuted(u64 bytes, u32 selectors) {
    u32 result = 0;
    for (unsigned i = 0; i < 4; i++) {
        u8 n = (u8)(selectors >> 8 * i);
        u8 byte = (u8)(n < 8 ? bytes >> 8 * n : n < 12 ? -(bytes >> (16 * (n - 8) + 15) & 1) : n == 12 ? 0 : 0xff);
        result |= (u32)byte << 8 * i;
    }
    return result;
}

static u32 dot_of_bytes(u32 a, u32 b, bool is_signed) {
    u32 sum = 0;
    for (int i = 0; i < 32; i += 8)
        sum += is_signed ? (u32)((s8)(a >> i) * (s8)(b >> i)) : (a >> i & 255) * (b >> i & 255);
    return sum;
}

#define U24(x) ((u64)(x) & 0xffffff)
#define I24(x) signed_field(x, 0, 24)

OP1("v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", u32, u32, a)
OP2("v_first_b32", u32, u32, u32, a)
OP2("v_xnor_b32", u32, u32, u32, ~(a ^ b))
OP3("v_or3_b32", u32, u32, u32, u32, a | b | c)
OP3("v_xor3_b32", u32, u32, u32, u32, a ^ b ^ c)
OP3("v_and_or_b32", u32, u32, u32, u32, (a & b) | c)
OP3("v_lshl_or_b32", u32, u32, u32, u32, a << b % 32 | c)
OP3("v_add3_u32", u32, u32, u32, u32, a + b + c)
OP3("v_xad_u32", u32, u32, u32, u32, (a ^ b) + c)
OP3("v_add_lshl_u32", u32, u32, u32, u32, (a + b) << c % 32)
OP3("v_lshl_add_u32", u32, u32, u32, u32, (a << b % 32) + c)
OP3("v_lshl_add_u64", u64, u64, u32, u64, (a << b % 8) + c)
OP3("v_sad_u32", u32, u32, u32, u32, MOST(a, b) - LEAST(a, b) + c)
OP3("v_bfe_u32", u32, u32, u32, u32, unsigned_field(a, b % 32, c % 32))
OP3("v_bfe_i32", s32, s32, u32, u32, signed_field(a, b % 32, c % 32))
OP3("v_bfi_b32", u32, u32, u32, u32, (a & b) | (~a & c))
OP2("v_bfm_b32", u32, u32, u32, low_bits(a % 32) << b % 32)
OP1("v_bfrev_b32", u32, u32, reversed_bits(a, 32))
OP3("v_alignbit_b32", u32, u32, u32, u32, ((u64)a << 32 | b) >> c % 32)
OP3("v_alignbyte_b32", u32, u32, u32, u32, ((u64)a << 32 | b) >> c % 4 * 8)
OP3("v_perm_b32", u32, u32, u32, u32, permuted((u64)a << 32 | b, c))
OP2("v_bcnt_u32_b32", u32, u32, u32, (u32)__builtin_popcount(a) + b)
OP2("v_mbcnt_lo_u32_b32", u32, u32, u32, (u32)__builtin_popcountll(a & low_bits(lane)) + b)
OP2("v_mbcnt_hi_u32_b32", u32, u32, u32, (u32)__builtin_popcountll(a & low_bits(lane) >> 32) + b)
OP1("v_ffbh_u32 v_clz_i32_u32", u32, u32, a ? leading_zeros(a, 32) : UINT32_MAX)
OP1("v_ffbl_b32 v_ctz_i32_b32", s32, u32, a ? __builtin_ctz(a) : -1)
OP1("v_cvt_u32_u16", u32, u16, a)
OP1("v_cvt_i32_i16", s32, s16, a)
OP2("v_cvt_pk_u16_u32", u32, u32, u32, LEAST(a, 0xffff) | LEAST(b, 0xffff) << 16)
OP2("v_cvt_pk_i16_i32", u32, s32, s32, (u16)CLAMPED(s16, a) | (u32)CLAMPED(s16, b) << 16)
OP2("v_mul_lo_u16", u16, u16, u16, 1U * a * b)
OP3("v_mad_u16 v_mad_i16", u16, u16, u16, u16, 1U * a * b + c)
OP3("v_mad_u32_u16", u32, u16, u16, u32, 1U * a * b + c)
OP3("v_mad_i32_i16", u32, s16, s16, u32, (u32)(a * b) + c)
OP2("v_mul_u32_u24", u32, u32, u32, U24(a) * U24(b))
OP2("v_mul_i32_i24", s32, s32, s32, I24(a) * I24(b))
OP2("v_mul_hi_u32_u24", u32, u32, u32, U24(a) * U24(b) >> 32)
OP2("v_mul_hi_i32_i24", s32, s32, s32, I24(a) * I24(b) >> 32)
OP3("v_mad_u32_u24", u32, u32, u32, u32, U24(a) * U24(b) + c)
OP3("v_mad_i32_i24", s32, s32, s32, s32, I24(a) * I24(b) + c)
OP3("v_dot4_u32_u8", u32, u32, u32, u32, dot_of_bytes(a, b, false) + c)
OP3("v_dot4_i32_i8 v_dot4c_i32_i8", u32, u32, u32, u32, dot_of_bytes(a, b, true) + c)
FLAGGED("v_mad_u64_u32", u64, u32, u32, u64, (u64)a * b + c, (u64)a * b + c < c)
FLAGGED("v_mad_i64_i32", u64, s32, s32, s64, (u64)((s64)a * b) + (u64)c, ((s128)a * b + c) >> 64 & 1)
