#include <kport/kernel.h>

/* One explicit step of the heat equation on a square. Its edge stays as it is. */
KP_KERNEL_2D void heat_step(kp_acc acc, kp_idx size, float rate, const float *restrict now,
                            float *restrict next) {
    kp_for_elements_nd(p, acc, KP_AT(1, 1), KP_VEC(size - 1, size - 1)) {
        kp_idx i = p.y * size + p.x;
        next[i] = now[i] + rate * (now[i - 1] + now[i + 1] + now[i - size] + now[i + size] - 4 * now[i]);
    }
}
