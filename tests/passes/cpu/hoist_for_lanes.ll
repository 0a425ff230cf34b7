; Loads that steer a loop of kport's vectoriser leave it.
; RUN: kport-opt --passes=hoist_for_lanes %s | FileCheck %s
; RUN: kport-opt --passes=hoist_for_lanes --vectors=never %s | FileCheck %s --check-prefix=NEVER
; RUN: kport-opt --passes=hoist_for_lanes,vectorise --vectors=always %s | FileCheck %s --check-prefix=THEN

; NEVER-NOT: .plain

; `s->to[i] = 1`. The plain copy runs if the row may cover `s->to`.
; CHECK-LABEL: @kp_simple_array(
; THEN-LABEL: @kp_simple_array(
; CHECK: [[TO:%.+]] = load ptr, ptr %s
; CHECK: icmp ule i64
; CHECK: br i1 %{{.+}}, label %loop, label %loop.plain
; CHECK: loop:
; CHECK-NOT: load
; CHECK: getelementptr inbounds i32, ptr [[TO]], i64 %i
; CHECK: loop.plain:
; CHECK: load ptr, ptr %s
; THEN: store <16 x i32>
; THEN-LABEL: @kp_simple_inner_bound(
define void @kp_simple_array(ptr %s, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = load ptr, ptr %s
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The bound of an inner loop leaves that loop, where the outer one could not be freed of it.
; CHECK-LABEL: @kp_simple_inner_bound(
; CHECK-NOT: loop.plain
; CHECK: [[BOUND:%.+]] = load i64, ptr %bound.at
; CHECK: label %inner, label %inner.plain
; CHECK: icmp ult i64 %k.next, [[BOUND]]
define void @kp_simple_inner_bound(ptr %s, ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %bound.at = getelementptr inbounds i64, ptr %s, i64 %i
  br label %inner
inner:
  %k = phi i64 [ 0, %loop ], [ %k.next, %inner ]
  %to.at = getelementptr inbounds i32, ptr %to, i64 %k
  store i32 1, ptr %to.at
  %k.next = add nuw nsw i64 %k, 1
  %bound = load i64, ptr %bound.at
  %goes_on = icmp ult i64 %k.next, %bound
  br i1 %goes_on, label %inner, label %after
after:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; It may not be there to read.
; CHECK-LABEL: @kp_simple_under_a_branch(
; CHECK-NOT: .plain
define void @kp_simple_under_a_branch(ptr %s, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %to = load ptr, ptr %s
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The loop changes it.
; CHECK-LABEL: @kp_simple_sets_it(
; CHECK-NOT: .plain
define void @kp_simple_sets_it(ptr %s, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = load ptr, ptr %s
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  store ptr %from, ptr %s
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Nothing tells where it writes.
; CHECK-LABEL: @kp_simple_scatters(
; CHECK-NOT: .plain
define void @kp_simple_scatters(ptr %s, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = zext i32 %x to i64
  %to = load ptr, ptr %s
  %to.at = getelementptr inbounds i32, ptr %to, i64 %j
  store i32 1, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; This load steers nothing.
; CHECK-LABEL: @kp_simple_only_a_value(
; CHECK-NOT: .plain
define void @kp_simple_only_a_value(ptr %s, ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %s
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; This loop is not for the vectoriser.
; CHECK-LABEL: @kp_simple_unmarked(
; CHECK-NOT: .plain
; CHECK: ret void
define void @kp_simple_unmarked(ptr %s, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = load ptr, ptr %s
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !2
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
!2 = distinct !{!2}
