// A large helper stays apart where its copies would make a large kernel, unless it leads to a barrier.
// RUN: kport-opt --passes=plan_inlining %s | FileCheck %s
// RUN: not kport-opt --passes=plan_inlining -DHUGE %s 2>&1 | FileCheck %s --check-prefix=HUGE
#include <kport/kernel.h>

#define TEN(x) x x x x x x x x x x

// CHECK-DAG: define {{.*}} @counts.0({{.*}}) [[APART:#[0-9]+]]
// CHECK-DAG: define {{.*}} @meets.0({{.*}}) [[INLINE:#[0-9]+]]
// CHECK-DAG: attributes [[APART]] = { noinline {{.*}} "kport-apart"
// CHECK-DAG: attributes [[INLINE]] = { alwaysinline
static void counts(kp_acc acc, int *x) {
    TEN(TEN(*x += (int)kp_index(acc, KP_GRID_BLOCKS).x;))
}

static void meets(kp_acc acc, int *x) {
    TEN(TEN(*x += 1;))
    kp_sync_block(acc);
}

static void meets_often(kp_acc acc, int *x) {
    TEN(TEN(meets(acc, x);))
}

// HUGE: plan_inlining.large.c:[[#@LINE+1]]:{{.*}} kernel 'k' has over 2000000 instructions
KP_KERNEL void k(kp_acc acc, int *x) {
    TEN(TEN(counts(acc, x);))
    meets_often(acc, x);
#ifdef HUGE
    TEN(TEN(meets_often(acc, x);))
#endif
}
