/* The memory of the contenders that need no device. It is staggered and on huge pages, as kport's is. */
#include "contender.h"

#include <stdlib.h>
#include <sys/mman.h>

void *copy_in(const void *from, size_t bytes) {
    enum { PAGE = 4096 };
    static size_t arrays;
    char *p = aligned_alloc(PAGE, (bytes / PAGE + 2) * PAGE);
    if (!p)
        give_up("out of memory");
    p += arrays++ * 1280 % PAGE;
    if (bytes >= 4 << 20)
        madvise(p + -(uintptr_t)p % PAGE, bytes - PAGE, MADV_HUGEPAGE);
#pragma omp parallel for
    for (size_t at = 0; at < bytes; at += PAGE)
        memcpy(p + at, (const char *)from + at, bytes - at < PAGE ? bytes - at : PAGE);
    return p;
}

void copy_out(void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
}
