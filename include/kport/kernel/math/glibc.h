/* What glibc gets wrong in <math.h>. These mends work as those of mends.h do. */
#ifndef KPORT_KERNEL_MATH_GLIBC_H
#define KPORT_KERNEL_MATH_GLIBC_H

#include <kport/kernel/libc/math.h>

#ifndef KP_DETAIL_WITHOUT_zero_remainders
double kp_detail_mendremainder(double x, double y) {
    double __r = remainder(x, y);
    return __r == 0 ? copysign(0, x) : __r;
}
#endif

#endif
