/* warm.c */
#include <kport/kernel.h>

KP_KERNEL void warm(kp_acc acc, kp_idx side, float *plate) {
    kp_for_elements(i, acc, side * side) {
        kp_idx x = i % side, y = i / side;
        bool is_hot = x >= 96 && x < 160 && y >= 96 && y < 160;
        plate[i] = is_hot ? 100 : 0;
    }
}
