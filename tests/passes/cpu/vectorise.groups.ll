; The loads of a group move up to the first, and its stores down to the last.
; RUN: kport-opt --passes=vectorise --vectors=always --targets=x86-64-v4 %s | FileCheck %s

; The second load reads what the first store wrote, so the two groups may not pass each other.
; CHECK-LABEL: @kp_split_crossing(
; CHECK: vector.loop:
; CHECK: load <
; CHECK: @llvm.masked.store
; CHECK: load <
; CHECK: vector.rest:
define void @kp_split_crossing(ptr noalias %p, ptr noalias %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds [3 x i32], ptr %p, i64 %i
  %y.at = getelementptr inbounds i8, ptr %x.at, i64 4
  %z.at = getelementptr inbounds i8, ptr %x.at, i64 8
  store i32 7, ptr %y.at
  %x = load i32, ptr %x.at
  store i32 %x, ptr %z.at
  %y = load i32, ptr %y.at
  %to.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; They pass an access to another array only after a test, and the plain loop stays for when it fails.
; CHECK-LABEL: @kp_split_two_arrays(
; CHECK: %allowed = select
; CHECK: store <32 x i32>
; CHECK: store i32 %x
define void @kp_split_two_arrays(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds [2 x i32], ptr %to, i64 %i
  %y.at = getelementptr inbounds i8, ptr %x.at, i64 4
  store i32 7, ptr %x.at
  %from.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %from.at
  store i32 %x, ptr %y.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"kport.threads", i32 32}
