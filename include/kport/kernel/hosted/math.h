#include <kport/kernel/libc/math.h>

#include_next <math.h>
