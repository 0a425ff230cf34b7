/* FAILS on gfx90a: slow compile
 * ONLY on gfx90a */
#include "kernels.h"

#define LEVEL(n)                                                                                             \
    if (x[t + (n)] > (n)) {                                                                                  \
        sum += x[n];
#define DOWN() LEVEL(__COUNTER__)
#define UP() }
#define CALL_4(F) F() F() F() F()
#define CALL_32(F) CALL_4(F) CALL_4(F) CALL_4(F) CALL_4(F) CALL_4(F) CALL_4(F) CALL_4(F) CALL_4(F)
#define CALL_128(F) CALL_32(F) CALL_32(F) CALL_32(F) CALL_32(F)
#define CALL_512(F) CALL_128(F) CALL_128(F) CALL_128(F) CALL_128(F)
#define CALL_1920(F) CALL_512(F) CALL_512(F) CALL_512(F) CALL_128(F) CALL_128(F) CALL_128(F)

KP_KERNEL void deep_in_tests(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    int sum = x[t];
    CALL_1920(DOWN)
    CALL_1920(UP)
    x[t] = sum;
}
