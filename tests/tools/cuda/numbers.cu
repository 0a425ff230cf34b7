// What must give the same bits as on a card: intrinsics, named roundings and half floats.
#include "common.cuh"

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

KERNEL integers(int *x) {
    const unsigned a = scrambled(x, 1) >> threadIdx.x % 33 / 2 * 2 % 32,
                   b = threadIdx.x % 9 ? scrambled(x, 2) : 0, c = scrambled(x, 3);
    const unsigned long long wide = (unsigned long long)b << 32 | a, other = (unsigned long long)c * c * c;
    results(x) << __popc(a) << __popcll(wide) << __clz(b) << __clzll(wide) << __ffs(b) << __ffsll(wide)
               << __brev(a) << __brevll(wide) << __byte_perm(a, b, c & 0x7777) << __mul24(b, c)
               << __umul24(b, c) << __mulhi(b, c) << __umulhi(b, c) << __mul64hi(wide, other)
               << __umul64hi(wide, other) << __sad(b, c, a) << __usad(b, c, a) << __hadd(int(b), int(c))
               << __rhadd(b, c) << __uhadd(b, c) << __urhadd(b, c) << __funnelshift_l(a, b, c)
               << __funnelshift_r(a, b, c) << __funnelshift_lc(a, b, c % 50) << __funnelshift_rc(a, b, c % 50)
               << __dp4a(int(b), int(c), 5) << __dp4a(b, c, 5U) << min(a, int(b)) << max(int(b), int(c))
               << abs(int(c)) << llmin(wide, other) << umax(a, c) << __ldg(x + 128 * ROOM)
               << __ldcv(x + 128 * ROOM) << __ldcs(x + 128 * ROOM);
}

// Of any size, and some are special.
__device__ float any_float(const int *x, unsigned salt) {
    const float special[] = {0,
                             -0.0F,
                             1,
                             -2.5F,
                             3e38F,
                             1e-44F,
                             __int_as_float(0x7f800000),
                             __int_as_float(0x7fc00000),
                             2147483648.0F,
                             0.5F};
    const unsigned bits = scrambled(x, salt), kind = scrambled(x, salt + 50) % 40;
    return kind < 10   ? special[kind]
           : kind < 20 ? __uint_as_float(bits)
                       : float(int(bits)) / float(1U << kind % 20 * 3 / 2);
}

__device__ double any_double(const int *x, unsigned salt) {
    const double real = any_float(x, salt);
    return threadIdx.x % 4   ? real / 3
           : threadIdx.x % 8 ? real
                             : __hiloint2double(int(scrambled(x, salt)), 12345);
}

#define EACH_WAY(name, ...)                                                                                  \
    name##_rn(__VA_ARGS__) << name##_rz(__VA_ARGS__) << name##_ru(__VA_ARGS__) << name##_rd(__VA_ARGS__)

KERNEL float_roundings(int *x) {
    const float a = any_float(x, 1), b = any_float(x, 2);
    const int n = threadIdx.x == 9 ? 0x7fffffff : int(scrambled(x, 3)) >> threadIdx.x % 12;
    results(x) << EACH_WAY(__fadd, a, b) << EACH_WAY(__fsub, a, a) << EACH_WAY(__fmul, a, b)
               << EACH_WAY(__fdiv, a, b) << EACH_WAY(__fsqrt, a) << EACH_WAY(__frcp, a)
               << EACH_WAY(__float2int, a) << EACH_WAY(__float2uint, a) << EACH_WAY(__float2ll, b)
               << EACH_WAY(__int2float, n) << EACH_WAY(__uint2float, n)
               << EACH_WAY(__ll2float, n * 1234567891LL) << __saturatef(a) << __fmaf_rn(a, b, 1)
               << __float_as_uint(1);
}

KERNEL double_roundings(int *x) {
    const double a = any_double(x, 1), b = any_double(x, 2);
    results(x) << EACH_WAY(__dadd, a, b) << EACH_WAY(__dmul, a, b) << EACH_WAY(__ddiv, a, b)
               << EACH_WAY(__dsqrt, a) << EACH_WAY(__double2float, a) << EACH_WAY(__double2int, a)
               << EACH_WAY(__ull2double, ~0ULL / (threadIdx.x + 1)) << __double2hiint(0.1)
               << __double2loint(0.1);
}

template <class Half, class Pair> __device__ void arithmetic(results &out, Half a, Half b, Half c) {
    const Pair v{a, b}, w{c, a};
    out << float(a + b) << float(a - b) << float(a * b) << float(-a) << float(__hfma(a, b, c))
        << float(__habs(a)) << float(__hmax(a, b)) << float(__hmin(a, b)) << int(a < b) << int(a != b)
        << int(__hne(a, b)) << int(__hgeu(a, b)) << int(__hisnan(a)) << __hisinf(a) << float(hfloor(a))
        << float(hrint(a)) << __low2float(__hadd2(v, w)) << __high2float(v * w)
        << __high2float(__hfma2(v, w, v)) << __low2float(__lowhigh2highlow(v)) << __high2float(__hlt2(v, w))
        << float(__shfl_xor_sync(0xffffffff, a, 1));
}

__device__ float moderate(const int *x, unsigned salt) {
    return threadIdx.x % 4 ? float(int(scrambled(x, salt))) / 3e7F : any_float(x, salt);
}

KERNEL halves(int *x) {
    const float real = moderate(x, 1);
    const __half a = __float2half(real);
    results out(x);
    arithmetic<__half, __half2>(out, a, moderate(x, 2), moderate(x, 3));
    out << float(__float2half_rz(real)) << float(__float2half_ru(real)) << float(__float2half_rd(real))
        << EACH_WAY(__half2int, a) << float(__int2half_rn(int(scrambled(x, 4)) >> 14))
        << float(__int2half_rz(int(scrambled(x, 4)) >> 14)) << int(__half_as_ushort(__half(1.5F)))
        << __half22float2(__floats2half2_rn(1.001F, real)).x << float(__double2half(any_double(x, 5)));
}

KERNEL brain_floats(int *x) {
    const float real = moderate(x, 1);
    results out(x);
    arithmetic<__nv_bfloat16, __nv_bfloat162>(out, __float2bfloat16(real), moderate(x, 2), moderate(x, 3));
    out << float(__float2bfloat16_rz(real)) << float(__float2bfloat16_ru(real))
        << __bfloat162int_rn(__float2bfloat16(real));
}

KERNEL complex_numbers(int *x) {
    const cuComplex z = make_cuComplex(float(threadIdx.x), 3), w = make_cuFloatComplex(2, -2);
    results(x) << cuCaddf(z, w) << cuCmulf(z, cuConjf(w)) << cuCrealf(cuCdivf(cuCmulf(z, w), w))
               << cuCabsf(make_cuComplex(3, 4))
               << cuCimag(cuCsub(cuComplexFloatToDouble(z), make_cuDoubleComplex(1, 1)));
}

template <class T> constexpr int is_float = sizeof(T) == 4;

KERNEL overloads(int *x) {
    results(x) << is_float<
                      decltype(sqrt(
                          1.0F))> << is_float<decltype(sqrt(1))> << is_float<decltype(pow(1.0F, 2))> << is_float<decltype(pow(1.0F, 2.0))> << is_float<decltype(pow(1.0F, 2.0F))> << is_float<decltype(pow(2, 2))> << is_float<decltype(max(1.0F, 2.0))> << is_float<decltype(fmax(1.0F, 2.0F))> << is_float<decltype(rsqrt(1.0F))> << is_float<decltype(atan2(1.0F, 2))> << abs(-1.5F)
               << abs(-2.5) << abs(-(3LL << 40)) << int(isnan(any_float(x, 1))) << int(isinf(any_float(x, 1)))
               << int(isfinite(any_double(x, 1))) << !!signbit(-0.0F) << min(any_float(x, 2), 7.0F);
}
