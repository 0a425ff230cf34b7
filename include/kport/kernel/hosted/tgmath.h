#include <complex.h>
#include <math.h>

#include <kport/kernel/libc/tgmath.h>
