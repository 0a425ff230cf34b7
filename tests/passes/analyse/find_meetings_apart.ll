; RUN: split-file %s %t
; RUN: kport-opt --facts --passes=find_meetings_apart %t/k.cu | FileCheck %t/k.cu --match-full-lines
; RUN: kport-opt --facts --passes=find_meetings_apart -x cuda --kernel=k %t/exits.ll | FileCheck %t/exits.ll
; RUN: not kport-opt --passes=find_meetings_apart %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.cu
// CHECK: kernel both_arms,rank=3,apart_line=[[#@LINE+3]],threads,is_apart_in_rows
__global__ void both_arms(int *x) {
    if (threadIdx.x % 2)
        x[0] = __shfl_sync(~0U, x[1], 0);
    else
        x[2] = __shfl_sync(~0U, x[3], 1) + 1;
}

// CHECK: kernel by_rows,rank=3,apart_line=[[#@LINE+3]],threads
__global__ void by_rows(int *x) {
    if (threadIdx.y % 2)
        x[0] = __shfl_sync(~0U, x[1], 0);
    else
        x[2] = __shfl_sync(~0U, x[3], 1) + 1;
}

// CHECK: kernel by_warps,rank=3,threads
__global__ void by_warps(int *x) {
    if (threadIdx.x / 32)
        x[0] = __shfl_sync(~0U, x[1], 0);
    else
        x[2] = __shfl_sync(~0U, x[3], 1) + 1;
}

// CHECK: kernel other_masks,rank=3,threads
__global__ void other_masks(int *x) {
    if (threadIdx.x % 2)
        x[0] = __shfl_sync(0xaaaaaaaa, x[1], 1);
    else
        x[2] = __shfl_sync(0x55555555, x[3], 0) + 1;
}

;--- exits.ll
; Only the exit that a lane has taken tells where it meets the others.
; CHECK: kernel k,{{.*}}is_apart_in_rows
define void @k(ptr %acc, ptr %x, i64 %n) {
start:
  %lane = call i64 @kp_warp_lane(ptr %acc)
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %more ]
  store volatile i64 %i, ptr %x
  %last = icmp eq i64 %i, %n
  br i1 %last, label %end, label %more
more:
  store volatile i64 0, ptr %x
  %next = add i64 %i, 1
  %mine = icmp eq i64 %i, %lane
  br i1 %mine, label %end, label %loop
end:
  %way = phi i64 [ 3, %loop ], [ 8, %more ]
  %c = icmp ult i64 %way, %n
  br i1 %c, label %one, label %other
one:
  call void @kp_detail_sync_warp(ptr %acc, i64 -1)
  store i8 1, ptr %x
  br label %out
other:
  call void @kp_detail_sync_warp(ptr %acc, i64 -1)
  store i16 1, ptr %x
  br label %out
out:
  ret void
}

define void @kp_detail_sync_warp(ptr %acc, i64 %lanes) {
  call void @kp_detail_uses_warp()
  ret void
}

declare i64 @kp_warp_lane(ptr)
declare void @kp_detail_uses_warp()

;--- address.ll
; CHECK: find_meetings_apart expects are_pointers_resolved
define ptr @k() {
  ret ptr @k
}
