; A test in each iteration counts against the vectors.
; RUN: kport-opt --passes=vectorise %s | FileCheck %s

; CHECK: not vectorised: to test whether its arrays overlap costs too much; mark the pointers restrict
; CHECK-NOT: vector.loop
define void @kp_simple_k(ptr %to, ptr noalias %from, ptr %table, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %j = zext i32 %x to i64
  %y.at = getelementptr inbounds float, ptr %table, i64 %j
  %y = load float, ptr %y.at
  %a = fdiv float %y, 3.0
  %to.at = getelementptr inbounds float, ptr %to, i64 %j
  store float %a, ptr %to.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 false}
