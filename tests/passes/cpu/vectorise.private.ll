; An iteration's own arrays get a copy for each lane.
; RUN: kport-opt --passes=vectorise --vectors=always %s | FileCheck %s

; With accesses of one size, the same element of each copy lies in a row. There is room for a vector after the last.
; CHECK-LABEL: @kp_simple_interleaved(
; CHECK: %own.copies = alloca [512 x i8]
; CHECK-NOT: %own = alloca
; CHECK: vector.loop:
; CHECK: store <16 x i32> %x.all
; CHECK: %y.all = insertelement
define void @kp_simple_interleaved(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  %own = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  call void @llvm.lifetime.start.p0(ptr %own)
  store i32 %x, ptr %own
  %low = and i32 %x, 3
  %j = zext i32 %low to i64
  %y.at = getelementptr inbounds i32, ptr %own, i64 %j
  %y = load i32, ptr %y.at
  call void @llvm.lifetime.end.p0(ptr %own)
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; With two sizes, each copy stays whole.
; CHECK-LABEL: @kp_simple_side_by_side(
; CHECK: %own.copies = alloca [1024 x i8]
; CHECK: vector.loop:
; CHECK-COUNT-16: store i32
; CHECK: load i8
define void @kp_simple_side_by_side(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  %own = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  call void @llvm.lifetime.start.p0(ptr %own)
  store i32 %x, ptr %own
  %low = and i32 %x, 3
  %j = zext i32 %low to i64
  %y.at = getelementptr inbounds i8, ptr %own, i64 %j
  %y = load i8, ptr %y.at
  call void @llvm.lifetime.end.p0(ptr %own)
  %to.at = getelementptr inbounds i8, ptr %to, i64 %i
  store i8 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; An array that outlives the iteration is not copied.
; CHECK-LABEL: @kp_simple_lasts(
; CHECK-NOT: .copies
; CHECK: %own = alloca
; CHECK: vector.loop:
define void @kp_simple_lasts(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  %own = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %low = and i32 %x, 3
  %j = zext i32 %low to i64
  %own.at = getelementptr inbounds i32, ptr %own, i64 %j
  store i32 %x, ptr %own.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  %y = load i32, ptr %own
  store i32 %y, ptr %to
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
