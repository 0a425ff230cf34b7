#include <kport/kernel/libc/math.h>
