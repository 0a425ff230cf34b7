/* A small blob with each kind of record, for the fuzzer to start from. */
#include <kport/kernel.h>

KP_DEVICE_CONSTANT int factor = 3;

KP_KERNEL void scale(kp_acc acc, int offset, int *x) {
    x[kp_index(acc, KP_GRID_THREADS).x] = factor + offset;
}
