; RUN: split-file --leading-lines %s %t
; RUN: not kport-opt --facts --passes=refuse_unportable %t/k.c 2>&1 | FileCheck %t/k.c --implicit-check-not=error:
; RUN: not kport-opt --facts --passes=refuse_unportable %t/k.cpp 2>&1 | FileCheck %t/k.cpp --implicit-check-not=error:
; RUN: not kport-opt --passes=refuse_unportable %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.c
#include <kport/kernel.h>

int on_the_host, elsewhere(void);
static const int table[2] = {1, 2};

static int deeper(int n) {
    // CHECK: k.c:[[#@LINE+1]]:{{.*}} error: a GPU cannot run this recursion into 'deeper'
    return n ? deeper(n - 1) : table[n];
}

KP_KERNEL void k(kp_acc acc, int *x) {
    long double *wide = (long double *)x;
    x[0] = deeper(x[0]);
    // CHECK: k.c:[[#@LINE+1]]:{{.*}} error: 'on_the_host' lives on the host
    x[1] = on_the_host;
    // CHECK: k.c:[[#@LINE+1]]:{{.*}} error: a kernel cannot call 'elsewhere', which this source does not define
    x[2] = elsewhere();
    wide[0] = wide[1];
    // CHECK: k.c:[[#@LINE+1]]:{{.*}} error: a GPU has no long double
    wide[2] += wide[3];
    // CHECK: k.c:[[#@LINE+1]]:{{.*}} error: a GPU cannot call through a function pointer
    (*(void (**)(void))x)();
}

int for_the_host(void) {
    return on_the_host + elsewhere();
}

;--- k.cpp
#include <kport/kernel.h>

inline int *space(int *own, bool is_large) {
    // CHECK: k.cpp:[[#@LINE+1]]:{{.*}} error: a kernel has no heap, so no `new`
    return is_large ? new int : own;
}

KP_KERNEL void never_gets_there(kp_acc acc, int *x) {
    *space(x, false) = 1;
}

KP_KERNEL void gets_there(kp_acc acc, int *x) {
    // CHECK-NEXT: k.cpp:[[#@LINE+1]]:{{.*}} note: called from here
    *space(x, *x) = 1;
}

;--- address.ll
; CHECK: refuse_unportable expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}
