/* The special functions of CUDA's math API. Each is worked out in double, also for a float. */
#ifndef KPORT_KERNEL_SUPPLIED_SPECIAL_H
#define KPORT_KERNEL_SUPPLIED_SPECIAL_H

#include <kport/kernel/libc/math.h>

#define KP_DETAIL_SPECIAL __attribute__((nodebug))
#define KP_DETAIL_PART static __attribute__((nodebug))

/* These few need no doubles for a float, since ordinary kernels use them. */
#define KP_DETAIL_ELEMENTARY(T, f)                                                                           \
    KP_DETAIL_SUPPLIED T sinpi##f(T x) {                                                                     \
        const T whole = rint##f(x), rest = x - whole, size = fabs##f(rest);                                  \
        const T sine = size <= (T)0.25 ? sin##f((T)M_PI * size) : cos##f((T)M_PI * ((T)0.5 - size));         \
        return rest == 0 ? copysign##f(0, x)                                                                 \
                         : copysign##f(sine, floor##f(whole / 2) * 2 == whole ? rest : -rest);               \
    }                                                                                                        \
    KP_DETAIL_SUPPLIED T cospi##f(T x) {                                                                     \
        const T whole = rint##f(x), size = fabs##f(x - whole);                                               \
        const T cosine = size <= (T)0.25 ? cos##f((T)M_PI * size) : sin##f((T)M_PI * ((T)0.5 - size));       \
        return floor##f(whole / 2) * 2 == whole || cosine == 0 ? cosine : -cosine;                           \
    }                                                                                                        \
    KP_DETAIL_SUPPLIED T exp10##f(T x) {                                                                     \
        return pow##f(10, x);                                                                                \
    }                                                                                                        \
    KP_DETAIL_SUPPLIED T rcbrt##f(T x) {                                                                     \
        return 1 / cbrt##f(x);                                                                               \
    }                                                                                                        \
    KP_DETAIL_SUPPLIED T norm##f(int count, const T *x) {                                                    \
        T size = 0;                                                                                          \
        for (int i = 0; i < count; i++)                                                                      \
            size = hypot##f(size, x[i]);                                                                     \
        return size;                                                                                         \
    }

KP_DETAIL_ELEMENTARY(float, f)
KP_DETAIL_ELEMENTARY(double, )

KP_DETAIL_SPECIAL double erfcx(double x) {
    if (x > 20) {
        double sum = 1;
        for (int k = 12; k > 0; k--)
            sum = 1 - sum * (k - 0.5) / x / x;
        return sum * (M_2_SQRTPI / 2) / x;
    }
    const double square = x * x, rounded = exp(square) * erfc(x);
    return isinf(rounded) ? rounded : fma(rounded, fma(x, x, -square), rounded);
}

KP_DETAIL_SPECIAL double normcdf(double x) {
    const double low_of_root = -4.8336466567264565e-17, z = -x * M_SQRT1_2;
    const double lost = fma(-x, M_SQRT1_2, -z) - x * low_of_root, tail = erfc(z) / 2;
    return z > 1 && z < 30 ? tail - 2 * z * lost * tail : tail;
}

/* Newton's method on the logarithm of erfc, for y up to 1/2. That is concave, so no step goes astray. */
KP_DETAIL_PART double inverse_of_tail(double y) {
    double x = sqrt(-log(y));
    for (int step = 0; step < 6; step++) {
        const double scaled = erfcx(x);
        x += (y > 1e-300 ? log(erfc(x) / y) : log(scaled) - x * x - log(y)) * scaled / M_2_SQRTPI;
    }
    return y == 0 ? INFINITY : x;
}

KP_DETAIL_PART double inverse_of_middle(double y) {
    double x = y / M_2_SQRTPI;
    for (int step = 0; step < 4; step++)
        x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    return copysign(x, y);
}

KP_DETAIL_SPECIAL double erfinv(double y) {
    return fabs(y) <= 0.5 ? inverse_of_middle(y) : copysign(inverse_of_tail(1 - fabs(y)), y);
}

KP_DETAIL_SPECIAL double erfcinv(double y) {
    return y < 0.5 ? inverse_of_tail(y) : erfinv(1 - y);
}

KP_DETAIL_SPECIAL double normcdfinv(double p) {
    return 0 - M_SQRT2 * erfcinv(2 * p);
}

/* Hankel's expansion for large x, as its terms k = 0, 1, 2 and 3 modulo 4. */
KP_DETAIL_PART void hankel_sums(int order, double x, double sums[4]) {
    double term = 1;
    sums[0] = sums[1] = sums[2] = sums[3] = 0;
    for (int k = 0; k < 40; k++) {
        sums[k % 4] += term;
        term *= (4.0 * order * order - (2 * k + 1) * (2 * k + 1)) / (8 * (k + 1)) / x;
    }
}

KP_DETAIL_PART double modified_bessel(int order, double x) {
    double sums[4], sum = 1;
    if (x > 20) {
        hankel_sums(order, x, sums);
        return isinf(x)
                   ? x
                   : exp(x / 2) * ((sums[0] - sums[1] + sums[2] - sums[3]) / sqrt(2 * M_PI * x)) * exp(x / 2);
    }
    for (int k = 40; k > 0; k--)
        sum = 1 + sum * (x * x / 4) / (k * (k + order));
    return order ? sum * x / 2 : sum;
}

KP_DETAIL_SPECIAL double cyl_bessel_i0(double x) {
    return modified_bessel(0, fabs(x));
}
KP_DETAIL_SPECIAL double cyl_bessel_i1(double x) {
    return copysign(modified_bessel(1, fabs(x)), x);
}

typedef struct bessel_values {
    double j0, j1, y0, y1, jn;
} bessel_values;

/* Miller's recurrence, down from an order at which J is as good as 0. Neumann's series then give Y. */
KP_DETAIL_PART bessel_values bessel_by_recurrence(int n, double x) {
    double above = 0, j = 1e-200, total = 0, even = 0, odd = 0, wanted = 0;
    for (int k = (int)fmax(n, x) + 40 + 6 * (int)sqrt(n); k > 0; k--) {
        const double signed_j = k / 2 % 2 ? -j : j, below = 2 * k / x * j - above;
        const double scale = fabs(below) > 1e100 ? 1e-100 : 1;
        wanted = scale * (k == n ? j : wanted);
        total = scale * (total + (k % 2 ? 0 : 2 * j));
        even = scale * (even + (k % 2 ? 0 : 4 * signed_j / k));
        odd = scale * (odd + (k % 2 && k > 1 ? 4.0 * k * signed_j / ((double)k * k - 1) : 0));
        above = scale * j, j = scale * below;
    }
    total += j;
    const double euler = 0.57721566490153286, l = log(x / 2) + euler, j0 = j / total, j1 = above / total;
    return (bessel_values){j0, j1, M_2_PI * (l * j0 - even / total),
                           M_2_PI * ((l - 1) * j1 - j0 / x - odd / total), wanted / total};
}

/* For x >= 0. */
KP_DETAIL_PART bessel_values bessel(double x) {
    if (x < 1e-20)
        return (bessel_values){1, x / 2, M_2_PI * (log(x) - 0.11593151565841245), -M_2_PI / x, 0};
    if (x <= 20)
        return bessel_by_recurrence(0, x);
    double a[4], b[4];
    hankel_sums(0, x, a);
    hankel_sums(1, x, b);
    const double size = 1 / sqrt(M_PI * x), s = isinf(x) ? 0 : size * (sin(x) - cos(x)),
                 c = isinf(x) ? 0 : size * (sin(x) + cos(x));
    return (bessel_values){(a[0] - a[2]) * c - (a[1] - a[3]) * s, (b[0] - b[2]) * s + (b[1] - b[3]) * c,
                           (a[0] - a[2]) * s + (a[1] - a[3]) * c, (b[1] - b[3]) * s - (b[0] - b[2]) * c, 0};
}

KP_DETAIL_PART double recur_upwards(int n, double x, double first, double second) {
    for (int k = 1; k <= n && !isinf(first); k++) {
        const double next = 2 * k / x * second - first;
        first = second, second = next;
    }
    return n < 0 ? NAN : first;
}

KP_DETAIL_SPECIAL double jn(int n, double x) {
    const double size = fabs(x), sign = n % 2 ? copysign(1, x) : 1;
    if (n > 1 && size < 1e-20)
        return sign * pow(size / 2, n) / tgamma(kp_min(n, 100) + 1);
    if (n > 1 && size < n)
        return sign * bessel_by_recurrence(n, size).jn;
    const bessel_values first = bessel(size);
    return sign * recur_upwards(n, size, first.j0, first.j1);
}

KP_DETAIL_SPECIAL double yn(int n, double x) {
    const bessel_values first = bessel(fabs(x));
    return x < 0 ? NAN : recur_upwards(n, fabs(x), first.y0, first.y1);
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
KP_DETAIL_SPECIAL float jnf(int n, float x) {
    return (float)jn(n, x);
}
KP_DETAIL_SPECIAL float ynf(int n, float x) {
    return (float)yn(n, x);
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
