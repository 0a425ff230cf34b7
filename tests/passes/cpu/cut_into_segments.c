// A long loop is cut where a guess stops holding.
// RUN: kport-opt --passes=cut_into_segments -O2 -I %source/include %s | FileCheck %s
// RUN: kport-opt --passes=cut_into_segments -O2 --targets=x86-64 -I %source/include %s \
// RUN:   | FileCheck %s --check-prefix=OLD
// OLD-NOT: in_segment
#include <kport/kernel.h>

// A test flips once, so one copy serves all segments.
// CHECK-LABEL: define {{.*}} @kp_simple_inner(
// CHECK: %in_segment = phi
// CHECK-NOT: in_segment.loose
// CHECK: ret void
KP_KERNEL void inner(kp_acc acc, kp_idx n, float *x) {
    kp_for_elements(i, acc, n)
        if (i < n - 7)
            x[i] = 1;
}

// A period may be short, so a loose copy keeps the remainder. The steady one has none.
// CHECK-LABEL: define {{.*}} @kp_simple_repeats(
// CHECK: %burst = phi
// CHECK: %in_segment = phi
// CHECK-NOT: rem i64
// CHECK: %in_segment.loose = phi
// CHECK: rem i64
KP_KERNEL void repeats(kp_acc acc, kp_idx n, kp_idx m, float *x, const float *y) {
    kp_for_elements(i, acc, n)
        x[i] = y[i % m];
}

// Whole vectors keep to a short, constant period, and no address needs the minimum.
// CHECK-LABEL: define {{.*}} @kp_simple_needless(
// CHECK-NOT: in_segment
// CHECK: ret void
KP_KERNEL void needless(kp_acc acc, kp_idx n, kp_idx *x, const kp_idx *y) {
    kp_for_elements(i, acc, n)
        x[i] = y[i & 31] + kp_min(i, n / 2);
}
