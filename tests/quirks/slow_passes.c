/* It takes minutes to show the time itself. This shows that slsr has run: it makes sums of the products.
 * FAILS on sm_75: code lacks ", 500;\s+mul\.lo\.s32"
 * ONLY on sm_75 */
#include "kernels.h"

#define STEP(n) (x[t + (n)] ? y[n] = (t + (n)) * step : 0);
// clang-format off
#define EIGHT(F, n)                                                                                          \
    F(8 * (n))                                                                                               \
    F(8 * (n) + 1) F(8 * (n) + 2) F(8 * (n) + 3) F(8 * (n) + 4) F(8 * (n) + 5) F(8 * (n) + 6) F(8 * (n) + 7)
#define STEPS_8(n)                                                                                           \
    STEP(8 * (n))                                                                                            \
    STEP(8 * (n) + 1)                                                                                        \
    STEP(8 * (n) + 2)                                                                                        \
    STEP(8 * (n) + 3) STEP(8 * (n) + 4) STEP(8 * (n) + 5) STEP(8 * (n) + 6) STEP(8 * (n) + 7)
#define STEPS_64(n) EIGHT(STEPS_8, n)
// clang-format on

KP_KERNEL void many_products(kp_acc acc, const int *x, volatile int *y, int t, int step) {
    *y = t * step;
    STEPS_64(0) STEPS_64(1) STEPS_64(2) STEPS_64(3) STEPS_64(4) STEPS_64(5) STEPS_64(6) STEPS_64(7)
}
