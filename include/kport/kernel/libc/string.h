/* <string.h> for kernels: the mem functions. */
#ifndef KPORT_KERNEL_LIBC_STRING_H
#define KPORT_KERNEL_LIBC_STRING_H

#include <kport/kernel/libc/hosted.h>

#define memcpy(...) __builtin_memcpy(__VA_ARGS__)
#define memmove(...) __builtin_memmove(__VA_ARGS__)
#define memset(...) __builtin_memset(__VA_ARGS__)

KP_INLINE int memcmp(const void *left, const void *right, size_t bytes) {
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < bytes; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

KP_INLINE void *memchr(const void *start, int byte, size_t bytes) {
    for (const unsigned char *p = start; bytes; p++, bytes--)
        if (*p == (unsigned char)byte)
            return (void *)p;
    return NULL;
}

#endif
