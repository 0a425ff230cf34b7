/* <stdlib.h> for kernels: the absolute values and the divisions. */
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

/* Where a source has such a name of its own, kportcc says so. */
#if !defined(div_t) && !defined(KP_DETAIL_OWN_div_t)
typedef struct {
    int quot, rem;
} div_t;
#if !defined(div) && !defined(KP_DETAIL_OWN_div)
KP_INLINE div_t div(int n, int by) {
    return (div_t){n / by, n % by};
}
#endif
#endif

#if !defined(ldiv_t) && !defined(KP_DETAIL_OWN_ldiv_t)
typedef struct {
    long quot, rem;
} ldiv_t;
#if !defined(ldiv) && !defined(KP_DETAIL_OWN_ldiv)
KP_INLINE ldiv_t ldiv(long n, long by) {
    return (ldiv_t){n / by, n % by};
}
#endif
#endif

#if !defined(lldiv_t) && !defined(KP_DETAIL_OWN_lldiv_t)
typedef struct {
    long long quot, rem;
} lldiv_t;
#if !defined(lldiv) && !defined(KP_DETAIL_OWN_lldiv)
KP_INLINE lldiv_t lldiv(long long n, long long by) {
    return (lldiv_t){n / by, n % by};
}
#endif
#endif

#endif
