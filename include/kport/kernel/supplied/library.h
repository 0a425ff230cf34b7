/* The functions of libc and of the compiler's runtime that kportcc links into a module that calls them. */
#ifndef KPORT_KERNEL_SUPPLIED_LIBRARY_H
#define KPORT_KERNEL_SUPPLIED_LIBRARY_H

#include <kport/kernel/libc/math.h>

#define KP_DETAIL_SUPPLIED __attribute__((__always_inline__, __nodebug__))

#define KP_DETAIL_DIVISION(name, T)                                                                          \
    typedef struct {                                                                                         \
        T quot, rem;                                                                                         \
    } name##_t;                                                                                              \
    KP_DETAIL_SUPPLIED name##_t name(T __n, T __by) {                                                        \
        return (name##_t){__n / __by, __n % __by};                                                           \
    }

KP_DETAIL_DIVISION(div, int)
KP_DETAIL_DIVISION(ldiv, long)
KP_DETAIL_DIVISION(lldiv, long long)

/* The C++ library's algorithms and string_view call the next three. */
KP_DETAIL_SUPPLIED int memcmp(const void *__left, const void *__right, size_t __bytes) {
    const unsigned char *__a = __left, *__b = __right;
    for (size_t __i = 0; __i < __bytes; __i++)
        if (__a[__i] != __b[__i])
            return __a[__i] - __b[__i];
    return 0;
}

KP_DETAIL_SUPPLIED void *memchr(const void *__start, int __byte, size_t __bytes) {
    for (const unsigned char *__p = __start; __bytes; __p++, __bytes--)
        if (*__p == (unsigned char)__byte)
            return (void *)__p;
    return NULL;
}

KP_DETAIL_SUPPLIED size_t strlen(const char *__text) {
    size_t __length = 0;
    while (__text[__length])
        __length++;
    return __length;
}

#include <kport/kernel/supplied/special.h>

#define __REAL float
#define __NAME(name) name##f
#define __DIGITS 24
#define __LARGEST_EXPONENT 127
#define __MULTIPLY __mulsc3
#define __DIVIDE __divsc3
#include <kport/kernel/supplied/complex.h>

#define __REAL double
#define __NAME(name) name
#define __DIGITS 53
#define __LARGEST_EXPONENT 1023
#define __MULTIPLY __muldc3
#define __DIVIDE __divdc3
#include <kport/kernel/supplied/complex.h>

#endif
