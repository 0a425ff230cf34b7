/* The special functions of CUDA's math API. Each is worked out in double, also for a float. */
#ifndef KPORT_KERNEL_SUPPLIED_SPECIAL_H
#define KPORT_KERNEL_SUPPLIED_SPECIAL_H

#include <kport/kernel/libc/math.h>

#define KP_DETAIL_SPECIAL __attribute__((__nodebug__))
#define KP_DETAIL_PART static __attribute__((__nodebug__))

/* These few need no doubles for a float, since ordinary kernels use them. */
#define KP_DETAIL_ELEMENTARY(T, f)                                                                           \
    KP_DETAIL_SUPPLIED T sinpi##f(T x) {                                                                     \
        const T __whole = rint##f(x), __rest = x - __whole, __size = fabs##f(__rest);                        \
        const T __sine = __size <= (T)0.25 ? sin##f((T)M_PI * __size) : cos##f((T)M_PI * ((T)0.5 - __size)); \
        return __rest == 0 ? copysign##f(0, x)                                                               \
                           : copysign##f(__sine, floor##f(__whole / 2) * 2 == __whole ? __rest : -__rest);   \
    }                                                                                                        \
    KP_DETAIL_SUPPLIED T cospi##f(T x) {                                                                     \
        const T __whole = rint##f(x), __size = fabs##f(x - __whole);                                         \
        const T __cosine =                                                                                   \
            __size <= (T)0.25 ? cos##f((T)M_PI * __size) : sin##f((T)M_PI * ((T)0.5 - __size));              \
        return floor##f(__whole / 2) * 2 == __whole || __cosine == 0 ? __cosine : -__cosine;                 \
    }                                                                                                        \
    KP_DETAIL_SUPPLIED T exp10##f(T x) {                                                                     \
        return pow##f(10, x);                                                                                \
    }                                                                                                        \
    KP_DETAIL_SUPPLIED T rcbrt##f(T x) {                                                                     \
        return 1 / cbrt##f(x);                                                                               \
    }                                                                                                        \
    KP_DETAIL_SUPPLIED T norm##f(int __count, const T *x) {                                                  \
        T __size = 0;                                                                                        \
        for (int __i = 0; __i < __count; __i++)                                                              \
            __size = hypot##f(__size, x[__i]);                                                               \
        return __size;                                                                                       \
    }

KP_DETAIL_ELEMENTARY(float, f)
KP_DETAIL_ELEMENTARY(double, )

KP_DETAIL_SPECIAL double erfcx(double x) {
    if (x > 20) {
        double __sum = 1;
        for (int __k = 12; __k > 0; __k--)
            __sum = 1 - __sum * (__k - 0.5) / x / x;
        return __sum * (M_2_SQRTPI / 2) / x;
    }
    const double __square = x * x, __rounded = exp(__square) * erfc(x);
    return isinf(__rounded) ? __rounded : fma(__rounded, fma(x, x, -__square), __rounded);
}

KP_DETAIL_SPECIAL double normcdf(double x) {
    const double __low_of_root = -4.8336466567264565e-17, z = -x * M_SQRT1_2;
    const double __lost = fma(-x, M_SQRT1_2, -z) - x * __low_of_root, __tail = erfc(z) / 2;
    return z > 1 && z < 30 ? __tail - 2 * z * __lost * __tail : __tail;
}

/* Newton's method on the logarithm of erfc, for y up to 1/2. That is concave, so no step goes astray. */
KP_DETAIL_PART double __inverse_of_tail(double y) {
    double x = sqrt(-log(y));
    for (int __step = 0; __step < 6; __step++) {
        const double __scaled = erfcx(x);
        x += (y > 1e-300 ? log(erfc(x) / y) : log(__scaled) - x * x - log(y)) * __scaled / M_2_SQRTPI;
    }
    return y == 0 ? INFINITY : x;
}

KP_DETAIL_PART double __inverse_of_middle(double y) {
    double x = y / M_2_SQRTPI;
    for (int __step = 0; __step < 4; __step++)
        x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    return copysign(x, y);
}

KP_DETAIL_SPECIAL double erfinv(double y) {
    return fabs(y) <= 0.5 ? __inverse_of_middle(y) : copysign(__inverse_of_tail(1 - fabs(y)), y);
}

KP_DETAIL_SPECIAL double erfcinv(double y) {
    return y < 0.5 ? __inverse_of_tail(y) : erfinv(1 - y);
}

KP_DETAIL_SPECIAL double normcdfinv(double __p) {
    return 0 - M_SQRT2 * erfcinv(2 * __p);
}

/* Hankel's expansion for large x, as its terms k = 0, 1, 2 and 3 modulo 4. */
KP_DETAIL_PART void __hankel_sums(int __order, double x, double __sums[4]) {
    double __term = 1;
    __sums[0] = __sums[1] = __sums[2] = __sums[3] = 0;
    for (int __k = 0; __k < 40; __k++) {
        __sums[__k % 4] += __term;
        __term *= (4.0 * __order * __order - (2 * __k + 1) * (2 * __k + 1)) / (8 * (__k + 1)) / x;
    }
}

KP_DETAIL_PART double __modified_bessel(int __order, double x) {
    double __sums[4], __sum = 1;
    if (x > 20) {
        __hankel_sums(__order, x, __sums);
        return x > 1000
                   ? INFINITY
                   : exp(x / 2) * ((__sums[0] - __sums[1] + __sums[2] - __sums[3]) / sqrt(2 * M_PI * x)) *
                         exp(x / 2);
    }
    for (int __k = 40; __k > 0; __k--)
        __sum = 1 + __sum * (x * x / 4) / (__k * (__k + __order));
    return __order ? __sum * x / 2 : __sum;
}

KP_DETAIL_SPECIAL double cyl_bessel_i0(double x) {
    return __modified_bessel(0, fabs(x));
}
KP_DETAIL_SPECIAL double cyl_bessel_i1(double x) {
    return copysign(__modified_bessel(1, fabs(x)), x);
}

typedef struct __bessel_values {
    double j0, j1, y0, y1, jn;
} __bessel_values;

/* Miller's recurrence, down from an order at which J is as good as 0. Neumann's series then give Y. */
KP_DETAIL_PART __bessel_values __bessel_by_recurrence(int __n, double x) {
    double __above = 0, __j = 1e-200, __total = 0, __even = 0, __odd = 0, __wanted = 0;
    for (int __k = (int)fmax(__n, x) + 40 + 6 * (int)sqrt(__n); __k > 0; __k--) {
        const double __signed_j = __k / 2 % 2 ? -__j : __j, __below = 2 * __k / x * __j - __above;
        const double __scale = fabs(__below) > 1e100 ? 1e-100 : 1;
        __wanted = __scale * (__k == __n ? __j : __wanted);
        __total = __scale * (__total + (__k % 2 ? 0 : 2 * __j));
        __even = __scale * (__even + (__k % 2 ? 0 : 4 * __signed_j / __k));
        __odd =
            __scale * (__odd + (__k % 2 && __k > 1 ? 4.0 * __k * __signed_j / ((double)__k * __k - 1) : 0));
        __above = __scale * __j, __j = __scale * __below;
    }
    __total += __j;
    const double __euler = 0.57721566490153286, __l = log(x / 2) + __euler, j0 = __j / __total,
                 j1 = __above / __total;
    return (__bessel_values){j0, j1, M_2_PI * (__l * j0 - __even / __total),
                             M_2_PI * ((__l - 1) * j1 - j0 / x - __odd / __total), __wanted / __total};
}

/* For x >= 0. */
KP_DETAIL_PART __bessel_values __bessel(double x) {
    if (x < 1e-20)
        return (__bessel_values){1, x / 2, M_2_PI * (log(x) - 0.11593151565841245), -M_2_PI / x, 0};
    if (x <= 20)
        return __bessel_by_recurrence(0, x);
    double __a[4], __b[4];
    __hankel_sums(0, x, __a);
    __hankel_sums(1, x, __b);
    const double __size = M_2_SQRTPI / 2 / sqrt(x), __s = isinf(x) ? 0 : __size * (sin(x) - cos(x)),
                 __c = isinf(x) ? 0 : __size * (sin(x) + cos(x));
    return (__bessel_values){(__a[0] - __a[2]) * __c - (__a[1] - __a[3]) * __s,
                             (__b[0] - __b[2]) * __s + (__b[1] - __b[3]) * __c,
                             (__a[0] - __a[2]) * __s + (__a[1] - __a[3]) * __c,
                             (__b[1] - __b[3]) * __s - (__b[0] - __b[2]) * __c, 0};
}

KP_DETAIL_PART double __recur_upwards(int __n, double x, double __first, double __second) {
    for (int __k = 1; __k <= __n && !isinf(__first); __k++) {
        const double __next = 2 * __k / x * __second - __first;
        __first = __second, __second = __next;
    }
    return __n < 0 ? NAN : __first;
}

KP_DETAIL_SPECIAL double jn(int __n, double x) {
    const double __size = fabs(x), __sign = __n % 2 ? copysign(1, x) : 1;
    if (__n > 1 && __size < 1e-20)
        return __sign * pow(__size / 2, __n) / tgamma(kp_min(__n, 100) + 1);
    if (__n > 1 && __size < __n)
        return __sign * __bessel_by_recurrence(__n, __size).jn;
    const __bessel_values __first = __bessel(__size);
    return __sign * __recur_upwards(__n, __size, __first.j0, __first.j1);
}

KP_DETAIL_SPECIAL double yn(int __n, double x) {
    const __bessel_values __first = __bessel(fabs(x));
    return x < 0 ? NAN : __recur_upwards(__n, fabs(x), __first.y0, __first.y1);
}

KP_DETAIL_SPECIAL double j0(double x) {
    return jn(0, x);
}
KP_DETAIL_SPECIAL double j1(double x) {
    return jn(1, x);
}
KP_DETAIL_SPECIAL double y0(double x) {
    return yn(0, x);
}
KP_DETAIL_SPECIAL double y1(double x) {
    return yn(1, x);
}
KP_DETAIL_SPECIAL float jnf(int __n, float x) {
    return (float)jn(__n, x);
}
KP_DETAIL_SPECIAL float ynf(int __n, float x) {
    return (float)yn(__n, x);
}

#define KP_DETAIL_BY_DOUBLE(name)                                                                            \
    KP_DETAIL_SPECIAL float name##f(float x) {                                                               \
        return (float)name(x);                                                                               \
    }
KP_DETAIL_BY_DOUBLE(erfinv)
KP_DETAIL_BY_DOUBLE(erfcinv)
KP_DETAIL_BY_DOUBLE(erfcx)
KP_DETAIL_BY_DOUBLE(normcdf)
KP_DETAIL_BY_DOUBLE(normcdfinv)
KP_DETAIL_BY_DOUBLE(cyl_bessel_i0)
KP_DETAIL_BY_DOUBLE(cyl_bessel_i1)
KP_DETAIL_BY_DOUBLE(j0)
KP_DETAIL_BY_DOUBLE(j1)
KP_DETAIL_BY_DOUBLE(y0)
KP_DETAIL_BY_DOUBLE(y1)

#endif
