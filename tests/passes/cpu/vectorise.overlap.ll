; The tests that send a loop over elements the plain way, where its iterations meet in memory.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s

; `restrict` needs none.
; CHECK-LABEL: @kp_simple_restricted(
; CHECK-NOT: ptrtoint
; CHECK: vector.loop:
define void @kp_simple_restricted(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Rows are compared before the loop. If they overlap, the vectors get no iterations.
; CHECK-LABEL: @kp_simple_ranges(
; CHECK-DAG: ptrtoint ptr %to
; CHECK-DAG: ptrtoint ptr %from
; CHECK: icmp ule i64
; CHECK: [[COUNT:%.+]] = select i1 %{{.+}}, i64 %{{.+}}, i64 0
; CHECK-NEXT: icmp ne i64 [[COUNT]], 0
; CHECK-NEXT: label %vector.loop, label %vector.rest
; CHECK-NOT: watch
define void @kp_simple_ranges(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A load that data steers tests its own addresses, before anything is written.
; CHECK-LABEL: @kp_simple_watches(
; CHECK: vector.loop:
; CHECK-NOT: store
; CHECK: watch.far.not:
; CHECK: label %vector.rest, label %watch
; CHECK: %y.all = insertelement
; CHECK: store <16 x i32> %y.all
define void @kp_simple_watches(ptr %to, ptr noalias %from, ptr %table, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = zext i32 %x to i64
  %y.at = getelementptr inbounds i32, ptr %table, i64 %j
  %y = load i32, ptr %y.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; For such a store, the address is worked out and tested at the start of the iteration. The probe itself reads nothing.
; CHECK-LABEL: @kp_simple_probes(
; CHECK: vector.loop:
; CHECK-NOT: store
; CHECK: label %vector.rest, label %watch
; CHECK: %y.all = load <16 x i32>
; CHECK: store i32
; CHECK: loop:
; CHECK-COUNT-2: = load i32
; CHECK-NOT: load
; CHECK: ret void
define void @kp_simple_probes(ptr %to, ptr noalias %from, ptr %values, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %y.at = getelementptr inbounds i32, ptr %values, i64 %i
  %y = load i32, ptr %y.at
  %j = zext i32 %x to i64
  %to.at = getelementptr inbounds i32, ptr %to, i64 %j
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Where data steers both, the start of the higher array is a border.
; CHECK-LABEL: @kp_simple_border(
; CHECK: [[IS_LOWER:%.+]] = icmp ult i64
; CHECK: select i1 [[IS_LOWER]]
; CHECK: vector.loop:
; CHECK-COUNT-2: label %vector.rest, label %watch
; CHECK: store i32
define void @kp_simple_border(ptr %to, ptr noalias %from, ptr %table, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = zext i32 %x to i64
  %y.at = getelementptr inbounds i32, ptr %table, i64 %j
  %y = load i32, ptr %y.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %j
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Atomics of one integer kind need no order if their results are ignored.
; CHECK-LABEL: @kp_simple_counts_twice(
; CHECK-NOT: ptrtoint
; CHECK: vector.loop:
define void @kp_simple_counts_twice(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = zext i32 %x to i64
  %bin = getelementptr inbounds i32, ptr %to, i64 %j
  call i32 @kp_detail_atomic_add_u32(ptr %bin, i32 1, i32 0)
  call i32 @kp_detail_atomic_add_u32(ptr %to, i32 1, i32 0)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

declare i32 @kp_detail_atomic_add_u32(ptr, i32, i32) nounwind willreturn memory(argmem: readwrite)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
