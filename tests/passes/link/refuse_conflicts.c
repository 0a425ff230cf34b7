// RUN: split-file %s %t && cd %t
// RUN: not kport-opt --facts --passes=refuse_conflicts first.c conflicts.c 2>&1 | FileCheck %s
// CHECK-DAG: conflicts.c:1:{{.*}} 'twice' is defined in both first.c and conflicts.c
// CHECK-DAG: conflicts.c:2:{{.*}} 'table' has 12 bytes here, and 8 where it is defined
// CHECK-DAG: conflicts.c:3:{{.*}} 'helper' is a function in one source, and a variable in another
// CHECK-DAG: first.c:3:{{.*}} first.c defines it here

// A static name, an open array and an unused declaration conflict with nothing.
// RUN: kport-opt --facts --passes=refuse_conflicts first.c agrees.c

//--- first.c
#include <kport/kernel.h>
const int twice = 1;
const int table[2] = {1, 2};
void helper(void) {}
KP_KERNEL void k(kp_acc acc) {}
//--- conflicts.c
const int twice = 2;
extern const int table[3];
extern int helper;
int sum(void) {
    return table[0] + helper;
}
//--- agrees.c
static const int twice = 2;
extern const int table[];
extern int helper;
int sum(void) {
    return table[0] + twice;
}
