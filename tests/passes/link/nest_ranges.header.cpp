// The header marks its ranges. A loop over groups has no runs, and stays one loop.
// RUN: kport-opt --passes=nest_ranges %s | FileCheck %s
#include <kport/kernel.hpp>

// CHECK-LABEL: define {{.*}}by_elements{{.*}}(ptr {{.*}}, ptr
// CHECK: run.next:
// CHECK: ret void
KP_KERNEL void by_elements(kp_acc acc, int *x) {
    for (kp_idx i : kp::uniform_elements(acc))
        x[i] = 0;
}

// CHECK-LABEL: define {{.*}}by_groups{{.*}}(ptr {{.*}}, ptr
// CHECK-NOT: run.next
// CHECK: ret void
KP_KERNEL void by_groups(kp_acc acc, int *x) {
    for (kp_idx i : kp::uniform_groups(acc))
        x[i] = 0;
}
