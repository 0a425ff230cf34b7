; An index that may not overflow is worked out in 64 bits.
; RUN: kport-opt --passes=widen_indices %s | FileCheck %s

; CHECK-LABEL: @kp_split_k(
; CHECK: [[START:%.+]] = sext i32 %start to i64
; CHECK: [[SURE:%.+]] = add i64 %i, [[START]]
; CHECK: %sure.at = getelementptr inbounds i32, ptr %to, i64 [[SURE]]
; One that may wrap stays, and so does one that the data choose.
; CHECK: %wraps.wide = sext i32 %wraps to i64
; CHECK: %chosen.wide = sext i32 %chosen to i64
define void @kp_split_k(ptr %to, i32 %start, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %low = trunc nuw nsw i64 %i to i32
  %sure = add nsw i32 %low, %start
  %sure.wide = sext i32 %sure to i64
  %sure.at = getelementptr inbounds i32, ptr %to, i64 %sure.wide
  %x = load i32, ptr %sure.at
  %wraps = add i32 %low, %start
  %wraps.wide = sext i32 %wraps to i64
  %wraps.at = getelementptr inbounds i32, ptr %to, i64 %wraps.wide
  store i32 1, ptr %wraps.at
  %chosen = add nsw i32 %x, %low
  %chosen.wide = sext i32 %chosen to i64
  %chosen.at = getelementptr inbounds i32, ptr %to, i64 %chosen.wide
  store i32 2, ptr %chosen.at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"kport.threads", i32 32}
