; RUN: split-file %s %t
; RUN: kport-opt --facts --passes=choose_warp_sizes %t/k.c | FileCheck %t/k.c
; RUN: kport-opt --facts --passes=choose_warp_sizes -x cuda --kernel=votes,warp --kernel=plain %t/cuda.ll | FileCheck %t/cuda.ll
; RUN: not kport-opt --passes=choose_warp_sizes %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.c
#include <kport/kernel.h>

// CHECK: kernel fixed_lane,rank=1,warp_sizes=96,
KP_KERNEL void fixed_lane(kp_acc acc, int *x) {
    *x = kp_warp_shuffle(acc, *x, 5);
}

// CHECK: kernel marked,rank=1,warp_sizes=8,
KP_KERNEL KP_WARP_SIZE(8) void marked(kp_acc acc, int *x) {
    *x = kp_warp_shuffle(acc, *x, 5);
}

// CHECK: kernel first_lane,rank=1,warp,
KP_KERNEL void first_lane(kp_acc acc, int *x) {
    *x = kp_warp_shuffle(acc, *x, 0);
}

// CHECK: kernel asks_size,rank=1,warp,
KP_KERNEL void asks_size(kp_acc acc, int *x) {
    *x = kp_warp_shuffle(acc, *x, kp_warp_size(acc) - 1);
}

// CHECK: kernel from_vote,rank=1,warp,
KP_KERNEL void from_vote(kp_acc acc, int *x) {
    *x = kp_warp_shuffle(acc, *x, __builtin_ctzll(kp_warp_ballot(acc, *x)));
}

// CHECK: kernel after_vote,rank=1,warp_sizes=96,
KP_KERNEL void after_vote(kp_acc acc, int *x) {
    *x = kp_warp_shuffle(acc, *x, __builtin_ctzll(kp_warp_ballot(acc, *x)) + 1);
}

;--- cuda.ll
; CHECK: kernel votes,rank=1,warp_sizes=96,
; CHECK: kernel plain,rank=1,thread_axes

;--- address.ll
; CHECK: choose_warp_sizes expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}
