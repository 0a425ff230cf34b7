; kportcc refuses what clang gets wrong. When clang no longer does, front/atomics.c goes.
; RUN: split-file %s %t
; RUN: clang -O1 -S -emit-llvm -w %t/plain.c -o - | FileCheck %s
; CHECK: atomicrmw add ptr %{{.*}}, i32 -1

; RUN: not kportcc --targets=x86-64 %t/k.c -o %t/k.kpb 2>&1 | FileCheck %s --check-prefix=REFUSED
; REFUSED: k.c:3:{{.*}} clang would round the right side

;--- plain.c
void take(_Atomic int *a) { *a += -1.5f; }

;--- k.c
#include <kport/kernel.h>
KP_KERNEL void take(kp_acc acc, _Atomic int *a) {
    *a += -1.5f;
}
