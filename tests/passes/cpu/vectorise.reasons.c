// The reasons that need kport's own code, or a long body.
// RUN: kport-opt --passes=vectorise --vectors=always -O2 -g -I %source/include %s | FileCheck %s
#include <kport/kernel.h>

#define TIMES_4(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__

KP_KERNEL void prints(kp_acc acc, kp_idx n, const int *x) {
    // CHECK-DAG: line [[@LINE+1]]: not vectorised: it prints
    kp_for_elements(i, acc, n)
        kp_printf(acc, "%d\n", x[i]);
}

KP_KERNEL void asserts(kp_acc acc, kp_idx n, const int *x) {
    // CHECK-DAG: line [[@LINE+1]]: vectorised
    kp_for_elements(i, acc, n)
        kp_assert(acc, x[i]);
}

KP_KERNEL void always_overlaps(kp_acc acc, kp_idx n, int *x) {
    // CHECK-DAG: line [[@LINE+1]]: not vectorised: an iteration may read or overwrite
    kp_for_elements(i, acc, n)
        if (x[i])
            x[i + 3] = 1;
}

KP_KERNEL void writes_much(kp_acc acc, kp_idx n, int *x) {
    // CHECK-DAG: line [[@LINE+1]]: not vectorised: it has too many reads and writes
    kp_for_elements(i, acc, n) {
        int *at = x + i;
        TIMES_4(TIMES_4(TIMES_4(TIMES_4(*(at += n) = 1;))))
    }
}
