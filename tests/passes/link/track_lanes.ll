; RUN: split-file %s %t
; RUN: kport-opt --passes='track_lanes,function(mem2reg)' --kernel=parted --kernel=alike --kernel=leaves --kernel=looping %t/k.ll | FileCheck %t/k.ll
; RUN: not kport-opt --passes=track_lanes --kernel=k %t/address.ll 2>&1 | FileCheck %t/address.ll

;--- k.ll
define void @helper(ptr %acc) {
  %lanes = call i64 @kp_detail_converged_lanes(ptr %acc, i32 1)
  call void @use(i64 %lanes)
  ret void
}

; The lanes vote at the branch, and after it they are those of the start again.
; CHECK-LABEL: define void @parted
; CHECK:      [[ALL:%.*]] = call i64 @kp_detail_first_mask(
; CHECK:      [[COMES:%.*]] = zext i1 %c to i32
; CHECK:      [[SOME:%.*]] = call i64 @kp_detail_lanes_that_come(ptr %{{.*}}, i64 [[ALL]], i32 [[COMES]])
; CHECK-NEXT: br i1 %c
; CHECK:      call void @use(i64 [[SOME]])
; CHECK:      call void @use(i64 [[ALL]])
define void @parted(ptr %acc, ptr %x) {
  %c = load i1, ptr %x
  br i1 %c, label %some, label %all
some:
  call void @helper(ptr %acc)
  br label %all
all:
  call void @helper(ptr %acc)
  ret void
}

; CHECK-LABEL: define void @alike
; CHECK-NOT: kp_detail_lanes_that_come
define void @alike(ptr %acc, i1 %c) {
  br i1 %c, label %some, label %all
some:
  call void @helper(ptr %acc)
  br label %all
all:
  call void @helper(ptr %acc)
  ret void
}

; A lane that meets nobody again need not vote.
; CHECK-LABEL: define void @leaves
; CHECK-NOT: kp_detail_lanes_that_come
define void @leaves(ptr %acc, ptr %x) {
  %c = load i1, ptr %x
  br i1 %c, label %some, label %end
some:
  call void @helper(ptr %acc)
  br label %end
end:
  ret void
}

; CHECK-LABEL: define void @looping
; CHECK: [[ALL:%.*]] = call i64 @kp_detail_first_mask(
; CHECK: [[LEFT:%.*]] = phi i64
; CHECK: call void @use(i64 [[LEFT]])
; CHECK: call i64 @kp_detail_lanes_that_come(ptr %{{.*}}, i64 [[LEFT]],
; CHECK: call void @use(i64 [[ALL]])
define void @looping(ptr %acc, ptr %x) {
  br label %loop
loop:
  call void @helper(ptr %acc)
  %c = load i1, ptr %x
  br i1 %c, label %loop, label %end
end:
  call void @helper(ptr %acc)
  ret void
}

declare i64 @kp_detail_converged_lanes(ptr, i32)
declare i64 @kp_detail_first_mask(ptr)
declare i64 @kp_detail_lanes_that_come(ptr, i64, i32)
declare void @use(i64)

;--- address.ll
; CHECK: track_lanes expects are_pointers_resolved
define ptr @k() {
  call i64 @kp_detail_converged_lanes(ptr null, i32 1)
  ret ptr @k
}

declare i64 @kp_detail_converged_lanes(ptr, i32)
