/* What the benchmark times kportcc on. */
#include "bodies.h"

#include <kport/kernel.h>

KP_KERNEL void prices(kp_acc acc, kp_idx n, float *restrict out, const float *restrict price) {
    kp_for_elements(i, acc, n)
        out[i] = call_price(price[i], 1, 2);
}
