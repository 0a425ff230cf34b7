/* FAILS on gfx90a: crash "is misaligned"
 * FAILS on gfx1100: crash "is misaligned"
 * GIVES packed_members on 1 thread: [29, 95] */
#include "kernels.h"

KP_DEVICE_GLOBAL volatile struct __attribute__((packed)) {
    short before;
    int64_t wide;
    int *place;
} packed_rows[3] = {{1, 2, 0}, {3, 4, 0}};

KP_KERNEL void packed_members(kp_acc acc, int *x) {
    for (int i = x[63]; i < x[63] + 2; i++) {
        packed_rows[i + 1].wide += packed_rows[i].wide << 32 | 5;
        packed_rows[i].place = x + i;
        *packed_rows[i].place = (int)(packed_rows[i + 1].wide >> 32) * 10 + (int)packed_rows[i + 1].wide;
    }
}
