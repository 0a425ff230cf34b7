/* The source of version-1.kpb, which is never built again: every later kport must load and run that file.
 * It was made by: kportcc --check --fibers --targets x86-64,aarch64,sm_75,gfx90a,gfx1100,spirv */
#include <kport/kernel.h>

typedef struct line {
    char sign;
    float slope;
    int32_t *values;
} line;

KP_DEVICE_CONSTANT int32_t offset = 7;
KP_DEVICE_GLOBAL int32_t launches;

KP_KERNEL_2D void draw(kp_acc acc, kp_idx width, kp_idx height, line l) {
    kp_for_elements_nd(p, acc, KP_VEC(width, height))
        l.values[p.y * width + p.x] = l.sign * (int32_t)(l.slope * (float)p.x) + (int32_t)p.y + offset;
    if (kp_once_per_grid(acc))
        launches++;
}

KP_KERNEL KP_MAX_BLOCK(64) void reverse(kp_acc acc, int32_t *x) {
    KP_SHARED(int32_t, first, 1);
    int32_t *all = kp_shared_dynamic(acc);
    kp_for_independent_group_elements(i, acc, 64)
        all[i] = x[i];
    if (kp_once_per_block(acc))
        *first = x[0];
    kp_sync_block(acc);
    kp_for_independent_group_elements(i, acc, 64)
        x[i] = all[63 - i] - *first;
}

KP_KERNEL KP_WARP_SIZE(32, 64) void swap_lanes(kp_acc acc, int32_t *x) {
    kp_idx i = kp_index(acc, KP_GRID_THREADS).x;
    x[i] = kp_warp_shuffle_xor(acc, x[i], 1);
}

KP_KERNEL void meet(kp_acc acc, int32_t *x) {
    kp_atomic_add(acc, &x[0], 1);
    kp_sync_grid(acc);
    if (kp_once_per_grid(acc))
        x[1] = x[0];
}

KP_KERNEL void complain(kp_acc acc, int32_t value) {
    kp_printf(acc, "# %s %d\n", "value", value);
    kp_assert(acc, value > 0);
}
