/* One bug of each kind that KPORT_CHECK finds. docs/debugging.md walks through them. */
#include <kport/kernel.h>

KP_KERNEL void smooth(kp_acc acc, kp_idx n, const float *x, float *y) {
    kp_for_elements(i, acc, n)
        y[i] = (x[i] + x[i + 1]) / 2;
}

KP_KERNEL void reverse(kp_acc acc, float *x) {
    KP_SHARED(float, tile, 64);
    kp_for_independent_group_elements(i, acc)
        tile[i] = x[i];
    kp_for_independent_group_elements(i, acc)
        x[i] = tile[63 - i];
}

KP_KERNEL void count_positive(kp_acc acc, kp_idx n, const float *x) {
    KP_SHARED(int, count, 1);
    kp_for_elements(i, acc, n)
        kp_atomic_add(acc, count, x[i] > 0, KP_SCOPE_BLOCK);
}

KP_KERNEL void normalise(kp_acc acc, kp_idx n, float *x) {
    kp_for_elements(i, acc, n)
        x[i] /= kp_block_max(acc, x[i]);
}

KP_KERNEL_2D void clear_rows(kp_acc acc, kp_idx rows, float *x) {
    kp_for_elements_y(row, acc, rows)
        x[row] = 0;
}
