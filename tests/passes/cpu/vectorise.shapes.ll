; What stays a scalar since it has a stride, and which strides are guesses that the code tests.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s

; What is the same in every lane is worked out once.
; CHECK-LABEL: @kp_simple_uniform(
; CHECK: %x.first = load i32, ptr %from
; CHECK: %y.first = mul i32 %x.first, 3
; CHECK: store <16 x i32>
define void @kp_simple_uniform(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %from
  %y = mul i32 %x, 3
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A sum keeps a stride whatever it adds.
; CHECK-LABEL: @kp_simple_shifted(
; CHECK: vector.loop:
; CHECK-NOT: guess
; CHECK: %j.first = add i64 %done, %n
; CHECK: %x.all = load <16 x i32>
define void @kp_simple_shifted(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = add i64 %i, %n
  %x.at = getelementptr inbounds i32, ptr %from, i64 %j
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; An int may wrap between two lanes.
; CHECK-LABEL: @kp_simple_through_an_int(
; CHECK: sub i32 2147483647,
; CHECK: br i1 %{{.+}}, label %guess, label %guess.not
; CHECK: guess:
; CHECK-NEXT: load <16 x i32>
; CHECK: guess.not:
; CHECK: each_lane:
; CHECK: load i32
define void @kp_simple_through_an_int(ptr noalias %to, ptr noalias %from, i32 %offset, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %low = trunc i64 %i to i32
  %int = add i32 %low, %offset
  %j = sext i32 %int to i64
  %x.at = getelementptr inbounds i32, ptr %from, i64 %j
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; It cannot if the first lane is a multiple of the width.
; CHECK-LABEL: @kp_simple_aligned_int(
; CHECK: vector.loop:
; CHECK-NOT: guess
; CHECK: %x.all = load <16 x i32>
define void @kp_simple_aligned_int(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %int = trunc i64 %i to i32
  %j = sext i32 %int to i64
  %x.at = getelementptr inbounds i32, ptr %from, i64 %j
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; Lanes mostly lie in one row, so a quotient is likely the same in all.
; CHECK-LABEL: @kp_simple_quotient(
; CHECK: %row.first = udiv i64
; CHECK: label %guess
; CHECK: load i32, ptr %x.at.first
define void @kp_simple_quotient(ptr noalias %to, ptr noalias %from, i64 %length, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = udiv i64 %i, %length
  %x.at = getelementptr inbounds i32, ptr %from, i64 %row
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; And a remainder likely counts up.
; CHECK-LABEL: @kp_simple_remainder(
; CHECK: %column.first = urem i64
; CHECK: label %guess
; CHECK: load <16 x i32>, ptr %x.at.first
define void @kp_simple_remainder(ptr noalias %to, ptr noalias %from, i64 %length, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %column = urem i64 %i, %length
  %x.at = getelementptr inbounds i32, ptr %from, i64 %column
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; So does an index that is clamped.
; CHECK-LABEL: @kp_simple_clamped(
; CHECK: %j.first = call i64 @llvm.smin.i64
; CHECK: br i1 %{{.+}}, label %guess, label %guess.not
; CHECK: load <16 x i32>, ptr %x.at.first
define void @kp_simple_clamped(ptr noalias %to, ptr noalias %from, i64 %last, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = call i64 @llvm.smin.i64(i64 %i, i64 %last)
  %x.at = getelementptr inbounds i32, ptr %from, i64 %j
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; A square has no stride.
; CHECK-LABEL: @kp_simple_squared(
; CHECK: %j.all = mul <{{[0-9]+}} x i64>
; CHECK-NOT: guess
; CHECK: vector.rest:
define void @kp_simple_squared(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = mul i64 %i, %i
  %x.at = getelementptr inbounds i32, ptr %from, i64 %j
  %x = load i32, ptr %x.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
