/* <stdlib.h> for kernels: the absolute values and the divisions. */
#ifndef KPORT_KERNEL_LIBC_STDLIB_H
#define KPORT_KERNEL_LIBC_STDLIB_H

#include <kport/kernel/libc/hosted.h>

KP_INLINE int abs(int __n) {
    return __n < 0 ? -__n : __n;
}
KP_INLINE long labs(long __n) {
    return __n < 0 ? -__n : __n;
}
KP_INLINE long long llabs(long long __n) {
    return __n < 0 ? -__n : __n;
}

/* Where a source has such a name of its own, kportcc says so. */
#if !defined(div_t) && !defined(KP_DETAIL_OWN_div_t)
typedef struct {
    int quot, rem;
} div_t;
#if !defined(div) && !defined(KP_DETAIL_OWN_div)
KP_INLINE div_t div(int __n, int __by) {
    return (div_t){__n / __by, __n % __by};
}
#endif
#endif

#if !defined(ldiv_t) && !defined(KP_DETAIL_OWN_ldiv_t)
typedef struct {
    long quot, rem;
} ldiv_t;
#if !defined(ldiv) && !defined(KP_DETAIL_OWN_ldiv)
KP_INLINE ldiv_t ldiv(long __n, long __by) {
    return (ldiv_t){__n / __by, __n % __by};
}
#endif
#endif

#if !defined(lldiv_t) && !defined(KP_DETAIL_OWN_lldiv_t)
typedef struct {
    long long quot, rem;
} lldiv_t;
#if !defined(lldiv) && !defined(KP_DETAIL_OWN_lldiv)
KP_INLINE lldiv_t lldiv(long long __n, long long __by) {
    return (lldiv_t){__n / __by, __n % __by};
}
#endif
#endif

#endif
