// The functions beyond C's, whose results are compared within a tolerance.
#include "common.cuh"

template <class T> __device__ T between(const int *x, T low, T high) {
    return low + (high - low) * T(scrambled(x, 1) % 1024 + 1) / 1026;
}

#define FUNCTIONS(T, f)                                                                                      \
    const T unit = between<T>(x, -1, 1), wide = between<T>(x, -8, 8), far = between<T>(x, 0, 40),            \
            parts[] = {unit, wide, far};                                                                     \
    results(x) << sinpi##f(wide) << cospi##f(wide) << exp10##f(wide) << rcbrt##f(wide) << rsqrt##f(far)      \
               << erfinv##f(unit) << erfcinv##f(unit + 1) << erfcinv##f(exp##f(-2 * far)) << erfcx##f(far)   \
               << erfcx##f(wide) << normcdf##f(wide) << normcdfinv##f(unit / 2 + T(0.5))                     \
               << cyl_bessel_i0##f(far) << cyl_bessel_i1##f(wide) << 2 + j0##f(far) << 2 + j1##f(far)        \
               << 9 + y0##f(far) << 99 + y1##f(far) << 2 + jn##f(5, far) << 2 + yn##f(3, far + 3)            \
               << rhypot##f(unit, far) << norm3d##f(unit, wide, far) << rnorm4d##f(unit, wide, far, 1)       \
               << norm##f(3, parts)

KERNEL floats(int *x) {
    FUNCTIONS(float, f) << __expf(wide) << __logf(far + 2) << 2 + __sinf(unit) << __powf(far, unit)
                        << __fdividef(wide, far) << __exp10f(unit);
}

KERNEL doubles(int *x) {
    FUNCTIONS(double, );
}
