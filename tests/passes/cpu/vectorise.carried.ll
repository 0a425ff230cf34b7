; What one iteration hands to the next.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s

; A pointer that steps by a constant has a stride.
; CHECK-LABEL: @kp_simple_walks(
; CHECK: %at.first = getelementptr i8, ptr %to
; CHECK: store <16 x i32> %x.all, ptr %at.first
define void @kp_simple_walks(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = phi ptr [ %to, %entry ], [ %onwards, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  store i32 %x, ptr %at
  %onwards = getelementptr i32, ptr %at, i64 1
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Floats are added in the order of the plain loop, which goes on from their sum.
; CHECK-LABEL: @kp_simple_sums_floats(
; CHECK: %square.all = fmul <16 x float>
; CHECK: [[FIRST:%.+]] = extractelement <16 x float> %square.all, i64 0
; CHECK-NEXT: [[SUM:%.+]] = fadd float %{{.+}}, [[FIRST]]
; CHECK-NEXT: [[SECOND:%.+]] = extractelement <16 x float> %square.all, i64 1
; CHECK-NEXT: fadd float [[SUM]], [[SECOND]]
; CHECK: extractelement <16 x float> %square.all, i64 15
; CHECK-NEXT: [[LAST:%.+]] = fadd float
; CHECK: vector.rest:
; CHECK: phi float {{.*}}[ [[LAST]], %vector.done ]
define float @kp_simple_sums_floats(ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %added, %loop ]
  %x.at = getelementptr inbounds float, ptr %from, i64 %i
  %x = load float, ptr %x.at
  %square = fmul float %x, %x
  %added = fadd float %sum, %square
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret float %added
}

; An update under a branch becomes a select for each lane.
; CHECK-LABEL: @kp_simple_updates_if(
; CHECK: vector.loop:
; CHECK-COUNT-16: select i1
; CHECK: vector.done:
define i32 @kp_simple_updates_if(ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %value = phi i32 [ 1, %entry ], [ %kept, %join ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %then, label %join
then:
  %tripled = mul i32 %value, 3
  br label %join
join:
  %kept = phi i32 [ %tripled, %then ], [ %value, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret i32 %kept
}

; Each lane sums from zero there, and the lanes are then added to the total.
; CHECK-LABEL: @kp_simple_sums_in_an_inner_loop(
; CHECK: inner.loop:
; CHECK: %part.all{{.*}} = phi <[[LANES:[0-9]+]] x i32> [ zeroinitializer, %vector.loop ]
; CHECK: inner.loop.end:
; CHECK: extractelement <[[LANES]] x i32>
; CHECK-NEXT: add i32
define i32 @kp_simple_sums_in_an_inner_loop(ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %sum = phi i32 [ 0, %entry ], [ %added, %after ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  br label %inner
inner:
  %k = phi i32 [ %x, %loop ], [ %half, %inner ]
  %part = phi i32 [ %sum, %loop ], [ %added, %inner ]
  %added = add i32 %part, %k
  %half = lshr i32 %k, 1
  %goes_on = icmp ne i32 %half, 0
  br i1 %goes_on, label %inner, label %after
after:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret i32 %added
}

; What is used after the loop comes from the last lane.
; CHECK-LABEL: @kp_simple_last_value(
; CHECK: [[LAST:%.+]] = extractelement <16 x i32> %x.all, i64 15
; CHECK: end:
; CHECK-NEXT: phi i32 {{.*}}[ [[LAST]], %vector.done ]
define i32 @kp_simple_last_value(ptr noalias %to, ptr noalias %from, i64 %n) {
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
  ret i32 %x
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
