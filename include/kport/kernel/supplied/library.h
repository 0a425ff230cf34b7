/* The functions of libc and of the compiler's runtime that kportcc links into a module that calls them. */
#ifndef KPORT_KERNEL_SUPPLIED_LIBRARY_H
#define KPORT_KERNEL_SUPPLIED_LIBRARY_H

#include <kport/kernel/libc/math.h>

#define KP_DETAIL_SUPPLIED __attribute__((always_inline, nodebug))

#define KP_DETAIL_DIVISION(name, T)                                                                          \
    typedef struct {                                                                                         \
        T quot, rem;                                                                                         \
    } name##_t;                                                                                              \
    KP_DETAIL_SUPPLIED name##_t name(T n, T by) {                                                            \
        return (name##_t){n / by, n % by};                                                                   \
    }

KP_DETAIL_DIVISION(div, int)
KP_DETAIL_DIVISION(ldiv, long)
KP_DETAIL_DIVISION(lldiv, long long)

/* The C++ library's algorithms and string_view call the next three. */
KP_DETAIL_SUPPLIED int memcmp(const void *left, const void *right, size_t bytes) {
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < bytes; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

KP_DETAIL_SUPPLIED void *memchr(const void *start, int byte, size_t bytes) {
    for (const unsigned char *p = start; bytes; p++, bytes--)
        if (*p == (unsigned char)byte)
            return (void *)p;
    return NULL;
}

KP_DETAIL_SUPPLIED size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

#include <kport/kernel/supplied/special.h>

#define REAL float
#define NAME(name) name##f
#define DIGITS 24
#define LARGEST_EXPONENT 127
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3
#include <kport/kernel/supplied/complex.h>

#define REAL double
#define NAME(name) name
#define DIGITS 53
#define LARGEST_EXPONENT 1023
#define MULTIPLY __muldc3
#define DIVIDE __divdc3
#include <kport/kernel/supplied/complex.h>

#endif
