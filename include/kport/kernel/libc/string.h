/* <string.h> for kernels: the mem functions. */
#ifndef KPORT_KERNEL_LIBC_STRING_H
#define KPORT_KERNEL_LIBC_STRING_H

#include <kport/kernel/libc/hosted.h>

#define memcpy(...) __builtin_memcpy(__VA_ARGS__)
#define memmove(...) __builtin_memmove(__VA_ARGS__)
#define memset(...) __builtin_memset(__VA_ARGS__)

KP_INLINE int memcmp(const void *__left, const void *__right, size_t __bytes) {
    const unsigned char *__a = __left, *__b = __right;
    for (size_t __i = 0; __i < __bytes; __i++)
        if (__a[__i] != __b[__i])
            return __a[__i] - __b[__i];
    return 0;
}

KP_INLINE void *memchr(const void *__start, int __byte, size_t __bytes) {
    for (const unsigned char *__p = __start; __bytes; __p++, __bytes--)
        if (*__p == (unsigned char)__byte)
            return (void *)__p;
    return NULL;
}

#endif
