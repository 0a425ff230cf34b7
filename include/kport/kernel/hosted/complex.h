#include <kport/kernel/libc/complex.h>
