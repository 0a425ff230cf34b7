#include <kport/kernel/libc/complex.h>

#ifdef KP_DETAIL_HOST_MATH
#include_next <complex.h>
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif
