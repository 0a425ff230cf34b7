/* spread.c */
#include <kport/kernel.h>

KP_KERNEL_2D void spread(kp_acc acc, kp_idx side, const float *restrict now, float *restrict next) {
    kp_for_elements_nd(p, acc, KP_AT(1, 1), KP_VEC(side - 1, side - 1)) {
        kp_idx i = p.y * side + p.x;
        next[i] = 0.2F * (now[i] + now[i - 1] + now[i + 1] + now[i - side] + now[i + side]);
    }
}
