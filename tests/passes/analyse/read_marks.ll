; RUN: split-file %s %t
; RUN: kport-opt --facts --passes=read_marks %t/right.c | FileCheck %t/right.c --match-full-lines
; RUN: not kport-opt --facts --passes=read_marks %t/wrong.c 2>&1 | FileCheck %t/wrong.c
; RUN: not kport-opt --passes=forget_source,read_marks %t/late.ll 2>&1 | FileCheck %t/late.ll

;--- right.c
#include <kport/kernel.h>

enum { SIDE = 16 };

// CHECK: kernel marked,rank=1,warp_sizes=40,max_block=256,schedule={{[1-9]}},chunk=7
KP_KERNEL KP_MAX_BLOCK(SIDE * SIDE) KP_WARP_SIZE(8, 32) KP_SCHEDULE(KP_SCHEDULE_DYNAMIC, 7) void marked(kp_acc acc) {}

// CHECK: kernel plain,rank=1
KP_KERNEL void plain(kp_acc acc) {}

;--- wrong.c
#include <kport/kernel.h>

// CHECK-DAG: KP_MAX_BLOCK takes a positive number, not 0
KP_KERNEL KP_MAX_BLOCK(0) void block(kp_acc acc) {}
// CHECK-DAG: KP_WARP_SIZE takes powers of two from 1 to 64, not 24
KP_KERNEL KP_WARP_SIZE(24) void warp(kp_acc acc) {}
// CHECK-DAG: KP_SCHEDULE takes a KP_SCHEDULE_* kind, and a chunk
KP_KERNEL KP_SCHEDULE(KP_SCHEDULE_DYNAMIC, -1) void chunk(kp_acc acc) {}

;--- late.ll
; CHECK: read_marks expects is_as_written
