/* On Intel's runtime the address is random, and right by chance in one run of 32.
 * FAILS on pocl: wrong value
 * GIVES shared_pages on 2 threads: [0, 0]
 * ONLY on pocl intel */
#include "kernels.h"

typedef struct page {
    _Alignas(4096) int first;
} page;

KP_KERNEL void shared_pages(kp_acc acc, int *x) {
    KP_SHARED(char, before, 3);
    KP_SHARED(page, one, 2);
    KP_SHARED(char, between, 3);
    KP_SHARED(page, other, 2);
    const void *volatile places[] = {one, other, before, between};
    x[thread_of(acc)] = (int)((uintptr_t)places[thread_of(acc) % 2] % 4096);
}
