/* <stdlib.h> for kernels: the absolute values. */
#ifndef KPORT_KERNEL_LIBC_STDLIB_H
#define KPORT_KERNEL_LIBC_STDLIB_H

#include <kport/kernel/libc/hosted.h>

KP_INLINE int abs(int n) {
    return n < 0 ? -n : n;
}
KP_INLINE long labs(long n) {
    return n < 0 ? -n : n;
}
KP_INLINE long long llabs(long long n) {
    return n < 0 ? -n : n;
}

#endif
