#include <kport/kernel/libc/tgmath.h>
