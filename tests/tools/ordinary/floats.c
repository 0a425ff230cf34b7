/* Each kernel runs as one thread on zeros, which it adds to its inputs so that no compiler knows them. */
#include <kport/kernel.h>
#include <math.h>

#define BITS(half) __builtin_bit_cast(uint16_t, half)

typedef struct point {
    _Float16 x, y;
    __bf16 weight;
} point;

static const _Float16 halves[] = {0.1F16, 3, 65504};
static const point origin = {1, 2, 3};

__attribute__((noinline)) static point moved(point p, _Float16 step) {
    p.x += step;
    p.weight = -p.weight;
    return p;
}

KP_KERNEL void half_arithmetic(kp_acc acc, int *x) {
    /* The product rounds to -1 - 2^-9, and loses its 2^-20. */
    _Float16 a = (_Float16)(1 + 0x1p-10F + (float)x[63]);
    x[0] = BITS(-a * a + 1);
    x[1] = BITS(halves[x[63]] / halves[x[63] + 1]);
    x[2] = BITS(halves[x[63] + 2] + 16);
    x[3] = (a > 1) + 2 * (a == a + 0x1p-12F16) + 4 * isnan(a) + 8 * isinf(a * halves[2]);
    point p = moved((&origin)[x[63]], a);
    x[4] = (int)(p.x * 100) + 1000 * (int)p.y;
    x[5] = BITS(p.weight * (__bf16)1.01F);
    _Float16 sum = 0;
    for (int i = 0; i < x[63] + 3000; i++)
        sum += 1;
    x[6] = (int)sum;
}

/* Rounding first to float would give the even neighbour in each. */
KP_KERNEL void half_rounding(kp_acc acc, int *x) {
    x[0] = BITS((_Float16)(1 + 0x1p-11 + 0x1p-40 + x[63]));
    x[1] = BITS((__bf16)(1 + 0x1p-8 + 0x1p-40 + x[63]));
    x[2] = BITS((__bf16)(-(INT64_C(1) << 40) - (INT64_C(1) << 32) - 1 + x[63]));
    x[3] = BITS((_Float16)(x[63] + 1e300));
    x[4] = BITS((_Float16)(x[63] - 1e-300));
}

/* Each half survives, and so does the float just below the midpoint to the next, where ties go to even. */
KP_KERNEL void every_half(kp_acc acc, int *x) {
    for (int n = x[63]; n < 0x7c00; n++) {
        float here = __builtin_bit_cast(_Float16, (uint16_t)n);
        float next = n == 0x7bff ? 65536.0F : __builtin_bit_cast(_Float16, (uint16_t)(n + 1));
        uint32_t middle = __builtin_bit_cast(uint32_t, (here + next) / 2);
        x[0] += BITS((_Float16)-here) == (n | 0x8000) &&
                BITS((_Float16)__builtin_bit_cast(float, middle - 1)) == n &&
                BITS((_Float16)__builtin_bit_cast(float, middle)) == n + n % 2 &&
                BITS((_Float16)__builtin_bit_cast(float, middle + 1)) == n + 1;
    }
}

KP_KERNEL void float_builtins(kp_acc acc, int *x) {
    float big = 1e9F + (float)x[63], half = 2.5F + (float)x[63];
    x[0] = (int)(__builtin_sinf(big) * 1e5F);
    x[1] = (int)__builtin_fmodf(big, 7);
    x[2] = (int)(__builtin_powf(half, 3) * 100 + __builtin_tanhf(half) * 100 + __builtin_ldexpf(half, 12));
    x[3] = (int)(__builtin_roundf(half) * 1000 + __builtin_rintf(half) * 100 +
                 __builtin_roundevenf(-half) * 10 + __builtin_ceilf(half));
    x[4] = __builtin_isnormal(half) + 2 * __builtin_isfinite(big * 1e38F) + 4 * __builtin_isnan(half) +
           8 * __builtin_issubnormal(half * 1e-40F) + 16 * !!__builtin_signbit(-half) +
           32 * __builtin_isinf(big * 1e38F);
    x[5] = (int)(__builtin_fminf(half, NAN) * 2 + __builtin_copysignf(100, -half) + __builtin_sqrtf(big));
}
