#include <kport/kernel.h>

/* One explicit step of the heat equation, for the rows `first..end-1` of a slab. */
KP_KERNEL_2D void step_rows(kp_acc acc, kp_idx width, kp_idx first, kp_idx end, const float *restrict now,
                            float *restrict next) {
    kp_for_elements_nd(p, acc, KP_AT(1, first), KP_VEC(width - 1, end)) {
        kp_idx i = p.y * width + p.x;
        next[i] = now[i] + 0.25F * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i]);
    }
}
