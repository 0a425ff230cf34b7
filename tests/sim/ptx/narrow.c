/* Pairs of half floats, brain floats, and comparisons that give a float. nvcc writes these, and kportcc does
 * not. */
#include "ptx.h"

static f32 widened(u32 brain) {
    return to_f32((u64)brain << 16);
}

static u16 narrowed(f64 x) {
    enum { DIGITS = 8, LEAST_EXPONENT = -126 };
    const f64 unit = ldexp(1, MOST(isnormal(x) ? ilogb(x) : 0, LEAST_EXPONENT) + 1 - DIGITS);
    return isnan(x) ? 0x7fff : (u16)(from_f32((f32)(rint(x / unit) * unit)) >> 16);
}

static f64 half_at(u32 pair, int part) {
    return to_f16(pair >> 16 * part);
}

static f64 brain_at(u32 pair, int part) {
    return widened((u16)(pair >> 16 * part));
}

// clang-format off
#define OF_HALVES(meaning, part) (u32)from_f16((f16)meaning(half_at(a, part), half_at(b, part), half_at(c, part)))
#define OF_BRAINS(meaning, part) (u32)narrowed(meaning(brain_at(a, part), brain_at(b, part), brain_at(c, part)))
#define OF_PAIRS(name, C, meaning) \
    OP3(name ".f16x2", u32, u32, u32, C, OF_HALVES(meaning, 0) | OF_HALVES(meaning, 1) << 16)

#define SUM(x, y, z) (x + y)
#define PRODUCT(x, y, z) (x * y)
#define IS_LESS(x, y, z) (x < y)

OF_PAIRS("add", none, SUM)
OF_PAIRS("mul", none, PRODUCT)
OF_PAIRS("fma", u32, fma)
OF_PAIRS("set.lt.f16x2", none, IS_LESS)
OP2("cvt.f16x2.f32", u32, f32, f32, from_f16((f16)a) << 16 | from_f16((f16)b))
OP2("set.nan.f16.f16", f16, f16, f16, a != a || b != b)

OP3("fma.bf16", u16, u32, u32, u32, OF_BRAINS(fma, 0))
OP3("fma.bf16x2", u32, u32, u32, u32, OF_BRAINS(fma, 0) | OF_BRAINS(fma, 1) << 16)
OP1("cvt.bf16.f32", u16, f32, narrowed(a))
OP1("abs.bf16", u16, u16, a & 0x7fff)
OP1("neg.bf16", u16, u16, a ^ 0x8000)
OP2("min.bf16", u16, u16, u16, narrowed(least_number(widened(a), widened(b))))
OP2("max.bf16", u16, u16, u16, narrowed(most_number(widened(a), widened(b))))

OP2("set.lt.f32.f32", f32, f32, f32, a < b)
OP2("set.ne.f32.f32", f32, f32, f32, a < b || a > b)
OP2("set.neu.f32.f32", f32, f32, f32, a != b)
OP2("set.geu.f32.f32", f32, f32, f32, !(a < b))
OP2("set.nan.f32.f32", f32, f32, f32, a != a || b != b)
