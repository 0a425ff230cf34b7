/* What each computing opcode means. The rounding of a float, `.ftz` and `.sat` are not part of the names. */
#include "ptx.h"

// clang-format off

/* ---- Integers ---- */

/* The sources of an operation that wraps are taken as unsigned, so that C wraps too. */
#define ANY_SIGN(name, n) name ".u" #n " " name ".s" #n " " name ".b" #n
#define WRAPPING(n)                                                                                          \
    OP1(ANY_SIGN("mov", n) " mov.f" #n, u##n, u##n, a)                                                       \
    OP3(ANY_SIGN("selp", n) " selp.f" #n, u##n, u##n, u##n, bit, c & 1 ? a : b)                              \
    OP2(ANY_SIGN("add", n), u##n, u##n, u##n, a + b)                                                         \
    OP2(ANY_SIGN("sub", n), u##n, u##n, u##n, a - b)                                                         \
    OP2(ANY_SIGN("mul.lo", n), u##n, u##n, u##n, 1U * a * b)                                                 \
    OP3(ANY_SIGN("mad.lo", n), u##n, u##n, u##n, u##n, 1U * a * b + c)                                       \
    OP1("neg.s" #n, u##n, u##n, -a)                                                                          \
    OP1("abs.s" #n, u##n, u##n, (s##n)a < 0 ? 0U - a : a)                                                    \
    OP2("and.b" #n, u##n, u##n, u##n, a & b)                                                                 \
    OP2("or.b" #n, u##n, u##n, u##n, a | b)                                                                  \
    OP2("xor.b" #n, u##n, u##n, u##n, a ^ b)                                                                 \
    OP1("not.b" #n, u##n, u##n, ~a)                                                                          \
    OP2("shl.b" #n, u##n, u##n, u32, b < n ? (u64)a << b : 0)                                                \
    OP2("shr.u" #n " shr.b" #n, u##n, u##n, u32, b < n ? a >> b : 0)                                         \
    OP2("shr.s" #n, s##n, s##n, u32, a >> LEAST(b, n - 1))                                                   \
    OP2("div.u" #n, u##n, u##n, u##n, b ? a / b : UINT64_MAX)                                                \
    OP2("rem.u" #n, u##n, u##n, u##n, b ? a % b : UINT64_MAX)                                                \
    OP2("div.s" #n, s##n, s##n, s##n, b == -1 ? (s64)-(u64)a : b ? a / b : -1)                               \
    OP2("rem.s" #n, s##n, s##n, s##n, b == -1 ? 0 : b ? a % b : -1)                                          \
    OP2(ANY_SIGN("setp.eq", n), bit, u##n, u##n, a == b)                                                     \
    OP2(ANY_SIGN("setp.ne", n), bit, u##n, u##n, a != b)

#define ORDERED(T, WIDE)                                                                                     \
    OP2("min." #T, T, T, T, LEAST(a, b))                                                                     \
    OP2("max." #T, T, T, T, MOST(a, b))                                                                      \
    OP2("mul.hi." #T, T, T, T, (WIDE)a * b >> 8 * sizeof a)                                                  \
    OP2("setp.lt." #T " setp.lo." #T, bit, T, T, a < b)                                                      \
    OP2("setp.le." #T " setp.ls." #T, bit, T, T, a <= b)                                                     \
    OP2("setp.gt." #T " setp.hi." #T, bit, T, T, a > b)                                                      \
    OP2("setp.ge." #T " setp.hs." #T, bit, T, T, a >= b)

#define WIDENING(T, WIDE)                                                                                    \
    ORDERED(T, WIDE)                                                                                         \
    OP2("mul.wide." #T, WIDE, T, T, (WIDE)a * b)                                                             \
    OP3("mad.wide." #T, WIDE, T, T, u64, (u64)((WIDE)a * b) + c)

/* A field is cut off at the top of its register. */
#define BITS(n)                                                                                              \
    OP1("popc.b" #n, u32, u##n, __builtin_popcountll(a))                                                     \
    OP1("clz.b" #n, u32, u##n, leading_zeros(a, n))                                                          \
    OP1("bfind.u" #n, u32, u##n, n - 1 - leading_zeros(a, n))                                                \
    OP1("bfind.shiftamt.u" #n, u32, u##n, a ? leading_zeros(a, n) : UINT32_MAX)                              \
    OP1("brev.b" #n, u##n, u##n, reversed_bits(a, n))                                                        \
    OP3("bfe.u" #n, u##n, u##n, u8, u8, unsigned_field(a, b, c))                                             \
    OP3("bfe.s" #n, s##n, s##n, u8, u8, signed_field(a, b, c))                                               \
    OP4("bfi.b" #n, u##n, u##n, u##n, u8, u8, c < n ? b ^ ((b ^ a << c) & low_bits(d) << c) : b)

WRAPPING(16) WRAPPING(32) WRAPPING(64)
WIDENING(u16, u32) WIDENING(s16, s32) WIDENING(u32, u64) WIDENING(s32, s64) ORDERED(u64, u128) ORDERED(s64, s128)
BITS(32) BITS(64)

static u32 permuted(u64 bytes, u32 selectors) {
    u32 result = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        u8 byte = (u8)(bytes >> 8 * (selectors & 7));
        result |= (selectors & 8 ? (u32)(byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

#define BYTE_PRODUCT(T, at) (u32)((T)(a >> (at)) * (T)(b >> (at)))
#define DOT(T) BYTE_PRODUCT(T, 0) + BYTE_PRODUCT(T, 8) + BYTE_PRODUCT(T, 16) + BYTE_PRODUCT(T, 24) + c

OP3("dp4a.s32.s32", u32, u32, u32, u32, DOT(s8))
OP3("dp4a.u32.u32", u32, u32, u32, u32, DOT(u8))
OP3("sad.s32", u32, s32, s32, u32, (u32)MOST(a, b) - (u32)LEAST(a, b) + c)
OP3("sad.u32", u32, u32, u32, u32, MOST(a, b) - LEAST(a, b) + c)
OP2("mul24.lo.s32", u32, s32, s32, signed_field(a, 0, 24) * signed_field(b, 0, 24))
OP2("mul24.lo.u32", u32, u32, u32, unsigned_field(a, 0, 24) * unsigned_field(b, 0, 24))
/* The place of the nth set bit from `base` on, upwards or downwards. */
static u32 nth_set_bit(u32 bits, u32 base, s32 n) {
    if (n == 0)
        return base < 32 && bits >> base & 1 ? base : UINT32_MAX;
    for (const s32 step = n > 0 ? 1 : -1; base < 32; base += (u32)step)
        if (bits >> base & 1 && (n -= step) == 0)
            return base;
    return UINT32_MAX;
}

OP3("fns.b32", u32, u32, u32, s32, nth_set_bit(a, b, c))
OP3("prmt.b32", u32, u32, u32, u32, permuted((u64)b << 32 | a, c))
OP4("lop3.b32", u32, u32, u32, u32, u32, by_table(a, b, c, d))
OP3("shf.l.wrap.b32", u32, u32, u32, u32, ((u64)b << 32 | a) << (c & 31) >> 32)
OP3("shf.r.wrap.b32", u32, u32, u32, u32, ((u64)b << 32 | a) >> (c & 31))
OP3("shf.l.clamp.b32", u32, u32, u32, u32, ((u64)b << 32 | a) << LEAST(c, 32) >> 32)
OP3("shf.r.clamp.b32", u32, u32, u32, u32, ((u64)b << 32 | a) >> LEAST(c, 32))

/* ---- Predicates, which are the lowest bit, and addresses ---- */

OP1("mov.pred cvta.global.u64 cvta.const.u64 cvta.param.u64 cvta.to.global.u64 cvta.to.const.u64 cvta.to.param.u64", u64, u64, a)
OP1("not.pred", bit, bit, ~a)
OP2("and.pred", bit, bit, bit, a & b)
OP2("or.pred", bit, bit, bit, a | b)
OP2("xor.pred", bit, bit, bit, a ^ b)
OP1("cvta.shared.u64", u64, u64, a + SHARED_WINDOW)
OP1("cvta.local.u64", u64, u64, a + PRIVATE_WINDOW)
OP1("cvta.to.shared.u64", u64, u64, a - SHARED_WINDOW)
OP1("cvta.to.local.u64", u64, u64, a - PRIVATE_WINDOW)
OP1("isspacep.shared", bit, u64, a >> 32 == SHARED_WINDOW >> 32)
OP1("isspacep.local", bit, u64, a >> 32 == PRIVATE_WINDOW >> 32)
OP1("isspacep.global", bit, u64, a < SHARED_WINDOW)

/* ---- Floating point ---- */

/* Only double arithmetic keeps the sign and the payload of a NaN. */
static f16 tidy_f16(f16 x) { return x == x ? x : to_f16(0x7fff); }
static f32 tidy_f32(f32 x) { return x == x ? x : to_f32(0x7fffffff); }
static f64 tidy_f64(f64 x) { return x; }

/* `f` is the suffix of libm's functions. A half float goes through a double, which rounds as once. */
#define FLOATS(T, f)                                                                                         \
    OP2("add." #T, T, T, T, tidy_##T(a + b))                                                                 \
    OP2("sub." #T, T, T, T, tidy_##T(a - b))                                                                 \
    OP2("mul." #T, T, T, T, tidy_##T(a * b))                                                                 \
    OP2("div." #T, T, T, T, tidy_##T(a / b))                                                                 \
    OP3("fma." #T " mad." #T, T, T, T, T, tidy_##T((T)fma##f(a, b, c)))                                      \
    OP1("rcp." #T, T, T, tidy_##T(1 / a))                                                                    \
    OP1("sqrt." #T, T, T, tidy_##T((T)sqrt##f(a)))                                                           \
    OP1("neg." #T, T, T, -a)                                                                                 \
    OP1("abs." #T, T, T, fabs##f(a))                                                                         \
    OP2("copysign." #T, T, T, T, copysign##f(b, a))                                                          \
    OP2("min." #T, T, T, T, tidy_##T((T)least_number(a, b)))                                                 \
    OP2("max." #T, T, T, T, tidy_##T((T)most_number(a, b)))                                                  \
    OP1("cvt." #T "." #T, T, T, tidy_##T(a))                                                                 \
    OP1("cvt.rni." #T "." #T, T, T, tidy_##T((T)rint##f(a)))                                                 \
    OP1("cvt.rzi." #T "." #T, T, T, tidy_##T((T)trunc##f(a)))                                                \
    OP1("cvt.rmi." #T "." #T, T, T, tidy_##T((T)floor##f(a)))                                                \
    OP1("cvt.rpi." #T "." #T, T, T, tidy_##T((T)ceil##f(a)))                                                 \
    OP2("setp.eq." #T, bit, T, T, a == b)                                                                    \
    OP2("setp.ne." #T, bit, T, T, a < b || a > b)                                                            \
    OP2("setp.lt." #T, bit, T, T, a < b)                                                                     \
    OP2("setp.le." #T, bit, T, T, a <= b)                                                                    \
    OP2("setp.gt." #T, bit, T, T, a > b)                                                                     \
    OP2("setp.ge." #T, bit, T, T, a >= b)                                                                    \
    OP2("setp.equ." #T, bit, T, T, !(a < b || a > b))                                                        \
    OP2("setp.neu." #T, bit, T, T, a != b)                                                                   \
    OP2("setp.ltu." #T, bit, T, T, !(a >= b))                                                                \
    OP2("setp.leu." #T, bit, T, T, !(a > b))                                                                 \
    OP2("setp.gtu." #T, bit, T, T, !(a <= b))                                                                \
    OP2("setp.geu." #T, bit, T, T, !(a < b))                                                                 \
    OP2("setp.num." #T, bit, T, T, a == a && b == b)                                                         \
    OP2("setp.nan." #T, bit, T, T, a != a || b != b)

FLOATS(f16, ) FLOATS(f32, f) FLOATS(f64, )

/* A divisor past 2^126 has no normal reciprocal. */
OP2("div.approx.f32", f32, f32, f32, tidy_f32(fabsf(b) > 0x1p126F ? a * copysignf(0, b) : faithful((f64)a / b)))
OP2("div.full.f32", f32, f32, f32, tidy_f32(faithful((f64)a / b)))
OP1("rcp.approx.f32", f32, f32, tidy_f32(faithful(1.0 / a)))
OP1("sqrt.approx.f32", f32, f32, tidy_f32(faithful(sqrt((f64)a))))
OP1("rsqrt.approx.f32", f32, f32, tidy_f32(faithful(1 / sqrt((f64)a))))
OP1("ex2.approx.f32", f32, f32, tidy_f32(faithful(exp2((f64)a))))
OP1("lg2.approx.f32", f32, f32, tidy_f32(faithful(log2((f64)a))))
OP1("sin.approx.f32", f32, f32, tidy_f32(faithful(sin((f64)a))))
OP1("cos.approx.f32", f32, f32, tidy_f32(faithful(cos((f64)a))))
OP1("rcp.approx.f64", f64, f64, roughly(1 / a))
OP1("rsqrt.approx.f64", f64, f64, roughly(1 / sqrt(a)))
OP1("rsqrt.f64", f64, f64, 1 / sqrt(a))

/* ---- Conversions ---- */

/* A NaN becomes 0, or only the top bit if either type has 64. */
#define TO_INTEGER(T, F, way, rounded)                                                                       \
    OP1("cvt." way "." #T "." #F, T, F, SATURATED(T, rounded, sizeof(T) == 8 || sizeof a == 8 ? UINT64_C(1) << (8 * sizeof(T) - 1) : 0))
#define WITH_FLOAT(T, F) OP1("cvt." #F "." #T, F, T, a) TO_INTEGER(T, F, "rzi", a)
#define CONVERSIONS(T)                                                                                       \
    OP1("cvt.u8." #T, u8, T, a) OP1("cvt.s8." #T, s8, T, a) OP1("cvt.u16." #T, u16, T, a) OP1("cvt.s16." #T, s16, T, a) \
    OP1("cvt.u32." #T " cvt.s32." #T " cvt.u64." #T " cvt.s64." #T, s64, T, a)                               \
    WITH_FLOAT(T, f16) WITH_FLOAT(T, f32) WITH_FLOAT(T, f64)
#define ROUNDINGS(T, F) TO_INTEGER(T, F, "rni", rint((f64)a)) TO_INTEGER(T, F, "rmi", floor((f64)a)) TO_INTEGER(T, F, "rpi", ceil((f64)a))

CONVERSIONS(u8) CONVERSIONS(u16) CONVERSIONS(u32) CONVERSIONS(u64)
CONVERSIONS(s8) CONVERSIONS(s16) CONVERSIONS(s32) CONVERSIONS(s64)
ROUNDINGS(s32, f32) ROUNDINGS(s32, f64) ROUNDINGS(s64, f32) ROUNDINGS(s64, f64) ROUNDINGS(u32, f32) ROUNDINGS(s32, f16)
OP1("cvt.f16.f32", f16, f32, tidy_f16((f16)a))
OP1("cvt.f16.f64", f16, f64, a)
OP1("cvt.f32.f16", f32, f16, tidy_f32(a))
OP1("cvt.f32.f64", f32, f64, a)
OP1("cvt.f64.f16", f64, f16, a)
OP1("cvt.f64.f32", f64, f32, a)
