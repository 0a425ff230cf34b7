/* What each scalar instruction computes. Its flag is SCC. */
#include "amd.h"

// clang-format off

/* SCC says whether the result is not zero. */
#define TESTED(names, R, A, B, expression) FLAGGED(names, R, A, B, none, expression, (R)(expression))

#define BITS(n)                                                                                              \
    OP1("s_mov_b" #n " s_setreg_b" #n, u##n, u##n, a)                                                        \
    OP3("s_cselect_b" #n " s_cmov_b" #n, u##n, u##n, u##n, bit, c ? a : b)                                   \
    TESTED("s_not_b" #n, u##n, u##n, none, ~a)                                                               \
    TESTED("s_and_b" #n, u##n, u##n, u##n, a & b)                                                            \
    TESTED("s_or_b" #n, u##n, u##n, u##n, a | b)                                                             \
    TESTED("s_xor_b" #n, u##n, u##n, u##n, a ^ b)                                                            \
    TESTED("s_andn1_b" #n, u##n, u##n, u##n, ~a & b)                                                         \
    TESTED("s_andn2_b" #n, u##n, u##n, u##n, a & ~b)                                                         \
    TESTED("s_orn2_b" #n, u##n, u##n, u##n, a | ~b)                                                          \
    TESTED("s_nand_b" #n, u##n, u##n, u##n, ~(a & b))                                                        \
    TESTED("s_nor_b" #n, u##n, u##n, u##n, ~(a | b))                                                         \
    TESTED("s_xnor_b" #n, u##n, u##n, u##n, ~(a ^ b))                                                        \
    TESTED("s_lshl_b" #n, u##n, u##n, u32, a << b % n)                                                       \
    TESTED("s_lshr_b" #n, u##n, u##n, u32, a >> b % n)                                                       \
    TESTED("s_ashr_i" #n, s##n, s##n, u32, a >> b % n)                                                       \
    TESTED("s_bfe_u" #n, u##n, u##n, u32, unsigned_field(a, b % n, b >> 16 & 127))                           \
    TESTED("s_bfe_i" #n, s##n, s##n, u32, signed_field(a, b % n, b >> 16 & 127))                             \
    TESTED("s_bcnt1_i32_b" #n, u32, u##n, none, __builtin_popcountll(a))                                     \
    TESTED("s_bcnt0_i32_b" #n, u32, u##n, none, n - __builtin_popcountll(a))                                 \
    OP2("s_bfm_b" #n, u##n, u32, u32, low_bits(a % n) << b % n)                                              \
    OP1("s_brev_b" #n, u##n, u##n, reversed_bits(a, n))                                                      \
    OP1("s_ff1_i32_b" #n " s_ctz_i32_b" #n, s32, u##n, a ? __builtin_ctzll(a) : -1)                          \
    OP1("s_flbit_i32_b" #n " s_clz_i32_u" #n, u32, u##n, a ? leading_zeros(a, n) : UINT32_MAX)               \
    OP2("s_bitset0_b" #n, u##n, u32, u##n, b & ~(UINT64_C(1) << a % n))                                      \
    OP2("s_bitset1_b" #n, u##n, u32, u##n, b | UINT64_C(1) << a % n)                                         \
    OP2("s_bitcmp0_b" #n, bit, u##n, u32, !(a >> b % n & 1))                                                 \
    OP2("s_bitcmp1_b" #n, bit, u##n, u32, a >> b % n & 1)

BITS(32) BITS(64)

#define COMPARISONS(start, type, A, B)                                                                       \
    OP2(start "eq_" type, bit, A, B, a == b)                                                                 \
    OP2(start "lg_" type, bit, A, B, a != b)                                                                 \
    OP2(start "lt_" type, bit, A, B, a < b)                                                                  \
    OP2(start "le_" type, bit, A, B, a <= b)                                                                 \
    OP2(start "gt_" type, bit, A, B, a > b)                                                                  \
    OP2(start "ge_" type, bit, A, B, a >= b)

COMPARISONS("s_cmp_", "i32", s32, s32) COMPARISONS("s_cmpk_", "i32", s32, s16)
COMPARISONS("s_cmp_", "u32", u32, u32) COMPARISONS("s_cmpk_", "u32", u32, u16)
OP2("s_cmp_eq_u64", bit, u64, u64, a == b)
OP2("s_cmp_lg_u64", bit, u64, u64, a != b)

#define CARRYING(names, A, B, C, sum) FLAGGED(names, u32, A, B, C, sum, (sum) >> 32)
#define OVERFLOWING(names, A, B, sum) FLAGGED(names, u32, A, B, none, sum, (sum) != (s32)(sum))

CARRYING("s_add_u32 v_add_co_u32", u32, u32, none, (u64)a + b)
CARRYING("s_sub_u32 v_sub_co_u32", u32, u32, none, (u64)a - b)
CARRYING("v_subrev_co_u32", u32, u32, none, (u64)b - a)
CARRYING("s_addc_u32 v_addc_co_u32", u32, u32, bit, (u64)a + b + c)
CARRYING("s_subb_u32 v_subb_co_u32", u32, u32, bit, (u64)a - b - c)
CARRYING("v_subbrev_co_u32", u32, u32, bit, (u64)b - a - c)
CARRYING("s_lshl1_add_u32", u32, u32, none, ((u64)a << 1) + b)
CARRYING("s_lshl2_add_u32", u32, u32, none, ((u64)a << 2) + b)
CARRYING("s_lshl3_add_u32", u32, u32, none, ((u64)a << 3) + b)
CARRYING("s_lshl4_add_u32", u32, u32, none, ((u64)a << 4) + b)
OVERFLOWING("s_add_i32", s32, s32, (s64)a + b)
OVERFLOWING("s_sub_i32", s32, s32, (s64)a - b)
OVERFLOWING("s_addk_i32", s16, s32, (s64)a + b)
FLAGGED("s_min_i32", s32, s32, s32, none, LEAST(a, b), a < b)
FLAGGED("s_min_u32", u32, u32, u32, none, LEAST(a, b), a < b)
FLAGGED("s_max_i32", s32, s32, s32, none, MOST(a, b), a > b)
FLAGGED("s_max_u32", u32, u32, u32, none, MOST(a, b), a > b)
TESTED("s_abs_i32", u32, s32, none, a < 0 ? -(u32)a : (u32)a)
TESTED("s_absdiff_i32", u32, u32, u32, (s32)(a - b) < 0 ? b - a : a - b)
OP2("s_add_u64", u64, u64, u64, a + b)
OP2("s_sub_u64", u64, u64, u64, a - b)
OP2("s_mul_u64", u64, u64, u64, a * b)
OP2("s_mul_i32 v_mul_lo_u32", u32, u32, u32, a * b)
OP2("s_mulk_i32", u32, s16, s32, (s64)a * b)
OP2("s_mul_hi_u32 v_mul_hi_u32", u32, u32, u32, (u64)a * b >> 32)
OP2("s_mul_hi_i32 v_mul_hi_i32", s32, s32, s32, (s64)a * b >> 32)
OP1("s_movk_i32 s_sext_i32_i16", s32, s16, a)
OP1("s_sext_i32_i8", s32, s8, a)
OP1("s_flbit_i32 s_cls_i32 v_ffbh_i32 v_cls_i32", s32, s32, a == 0 || a == -1 ? -1 : __builtin_clrsb(a) + 1)
OP2("s_pack_ll_b32_b16", u32, u32, u32, (a & 0xffff) | b << 16)
OP2("s_pack_lh_b32_b16", u32, u32, u32, (a & 0xffff) | (b & 0xffff0000))
OP2("s_pack_hl_b32_b16", u32, u32, u32, a >> 16 | b << 16)
OP2("s_pack_hh_b32_b16", u32, u32, u32, a >> 16 | (b & 0xffff0000))
OP1("s_cvt_f16_f32", u32, f32, from_f16((f16)a))
OP1("s_cvt_hi_f32_f16", f32, u32, to_f16(a >> 16))
